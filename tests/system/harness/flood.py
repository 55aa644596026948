"""Senders that keep a list of messages going at a server, and retry as mail servers do."""
import queue
import re
import smtplib
import threading
import time

from .postfix import connect

SIZE = 100_000
BODY = (b"x" * 998 + b"\r\n") * (SIZE // 1000)


class Flood:
    """Sends `count` messages over four connections, at up to `rate` bytes a second."""

    def __init__(self, port, count, rate, tls=False):
        self.port, self.tls, self.pause = port, tls, 4 * SIZE / rate
        self.waiting = queue.SimpleQueue()
        for number in range(count):
            self.waiting.put(number)
        self.acknowledged, self.replies = set(), set()
        self.stopping = False
        self.threads = [threading.Thread(target=self._send, daemon=True) for _ in range(4)]
        for thread in self.threads:
            thread.start()

    def _send(self):
        client = None
        while not self.stopping:
            time.sleep(self.pause)
            try:
                number = self.waiting.get_nowait()
            except queue.Empty:
                continue
            try:
                # Wine can leave a killed process's socket open.
                client = client or connect(self.port, tls=self.tls, timeout=3)
                client.sendmail("a@other.test", "b@mx.test", b"Subject: %d.\r\n\r\n%sEnd.\r\n" % (number, BODY))
                self.acknowledged.add(number)
            except OSError as error:
                if isinstance(error, smtplib.SMTPResponseException):
                    self.replies.add(f"{error.smtp_code} {error.smtp_error.decode()}")
                elif isinstance(error, smtplib.SMTPRecipientsRefused):
                    self.replies.update(f"{code} {text.decode()}" for code, text in error.recipients.values())
                self.waiting.put(number)
                client = client and client.close()
        if client:
            client.close()

    def stop(self):
        self.stopping = True
        for thread in self.threads:
            thread.join()


def take_stored(postfix):
    """Empties the queue, as delivery would, and gives the numbers of the messages that were whole."""
    numbers = set()
    for file in postfix.stored():
        content = file.read_bytes()
        if content.count(b"x" * 998) == SIZE // 1000 and b"End." in content:
            numbers.add(int(re.search(rb"Subject: (\d+)\.", content)[1]))
        file.unlink()
    return numbers
