"""One login floods a real server while 50 other senders write now and then."""

import contextlib
import random
import smtplib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.conda import conda_folder
from harness.connected import CONNECT, RECIPIENT, Haraka, run_script, send, serve, vb_objects
from harness.hook import Hook
from harness.postfix import LOGIN, Postfix, connect, through
from harness.servers import HOST
from harness.wine import windows_path
from test_mail_servers import ServerCase

OTHERS = 50
MESSAGE = "Subject: test\r\n\r\ntext\r\n"


def queue_thresholds(normal, medium, high):
    return {
        f"SubmissionQueue{name}Threshold": value
        for name, value in (("Normal", normal), ("Medium", medium), ("High", high))
    }


class FloodTest(ServerCase):
    def setUp(self):
        self.disk = self.volume(megabytes=400)
        self.hook = self.enterContext(Hook())

    def settings(self, spool):
        url = self.file("hook.txt", self.hook.url)
        return {
            "Rules": "General",
            "SubmissionQueueDirectory": spool,
            "ResourceMonitoringInterval": None,
            "AlertWebhookFile": windows_path(url),
        }

    def flood(self, port, spool: Path, open_session):
        """Returns the longest that the queue was, the flooder's replies, and the others' with their times."""
        over, sizes, floods = threading.Event(), [0], []

        def deliver():
            while not over.wait(0.5):
                files = list(spool.iterdir())
                sizes.append(len(files))
                # Postfix renames a file that it has just begun.
                with contextlib.suppress(FileNotFoundError):
                    if len(files) > 10:
                        min(files, key=lambda file: file.stat().st_mtime).unlink()

        def flood():
            while not over.is_set():
                # A new session after each refusal, since Postfix hangs up on a client with many errors.
                with contextlib.closing(open_session()) as session:
                    try:
                        while not over.is_set():
                            session.sendmail(f"{random.getrandbits(32)}@spam.test", RECIPIENT, MESSAGE)
                            floods.append(250)
                    except smtplib.SMTPSenderRefused as refusal:
                        floods.append(refusal.smtp_code)
                        time.sleep(0.1)

        def write(number):
            began = time.monotonic()
            return send(port, f"user{number}@other{number}.test", source=f"127.0.1.{number + 1}")[
                0
            ], time.monotonic() - began

        with ThreadPoolExecutor() as pool:
            jobs = [pool.submit(job) for job in (deliver, flood, flood)]
            try:
                others, deadline = [], time.monotonic() + 150
                # Each writes at least once more after the flooder has been refused.
                while len(others) < 2 * OTHERS or floods.count(452) < OTHERS:
                    self.assertLess(time.monotonic(), deadline, f"the flood was not stopped: {len(floods)} sent")
                    others.append(write(len(others) % OTHERS))
                    time.sleep(0.15)
                others += [write(number) for number in range(OTHERS)]
            finally:
                over.set()
            for job in jobs:
                job.result()
        return max(sizes), floods, others

    def assert_contained(self, service, longest, high, floods, others_passed):
        print(f"longest queue {longest} of {high}; {sum(others_passed)} of {len(others_passed)} others passed at once")
        self.assertLess(longest, high)
        self.assertEqual({code // 100 for code in floods}, {2, 4})
        self.assertGreaterEqual(sum(others_passed), 0.95 * len(others_passed))
        alert = self.hook.expect('The login "alice" brought')
        self.assertIn("Change that login's password", alert["message"])
        self.assertEqual(service.json("senders")["logins"][0]["name"], "alice")

    def test_postfix_through_the_milter(self):
        postfix = self.closing(Postfix(self.disk.path, relay_domains=HOST))
        settings, port = through("milter", postfix)
        service = self.console(self.settings(r"D:\incoming") | settings)
        service.until("milter.listening", "true")

        def log_in():
            session = connect(port, tls=True)
            session.login(*LOGIN)
            return session

        longest, floods, others = self.flood(port, postfix.spool / "incoming", log_in)
        self.assert_contained(service, longest, 4000, floods, [code == 250 and took < 9 for code, took in others])
        for file in postfix.stored():
            file.unlink()
        self.hook.expect("No sender floods the server any more")
        with log_in() as session:
            self.assertEqual(session.mail("alice@mx.test")[0], 250)

    def test_haraka_on_node_for_windows(self):
        node = conda_folder("node") / "node.exe"
        haraka = self.closing(Haraka(self.disk.path / "Haraka"))
        haraka.add_plugin()
        service = serve(self, self.settings(r"D:\Haraka\queue") | queue_thresholds(100, 200, 800))
        haraka.start_under_wine(self.wine, node)
        longest, floods, others = self.flood(25, haraka.folder / "queue", lambda: connect(25, source="127.0.0.8"))
        self.assert_contained(service, longest, 800, floods, [code == 250 and took < 9 for code, took in others])

    def test_the_hmailserver_script(self):
        service = serve(
            self,
            self.settings(r"D:\Queue")
            | queue_thresholds(75, 150, 550)
            | {"ResourceMonitoringInterval": "00:00:00.200", "SubmissionQueueHistoryDepth": 0},
        )
        # One host fires every event, since starting one takes longer than a flood allows.
        run_script(
            self.wine,
            self.wine.folder / "flood.vbs",
            (CONNECT / "hmailserver/BackPressure.vbs").read_text()
            + f"""
            {vb_objects()}
            Set files = CreateObject("Scripting.FileSystemObject")
            Set replies = files.CreateTextFile("D:\\log")
            For i = 0 To 599
                other = (i \\ 6) Mod {OTHERS}
                standInC.IPAddress = "198.51.100." & other
                standInC.Username = "alice"
                standInM.FromAddress = i & "@spam.test"
                If i Mod 6 = 0 Then standInC.Username = "" : standInM.FromAddress = "user@other" & other & ".test"
                Result.Value = 0
                BackPressureCheck standInC, standInM
                If Result.Value = 0 Then files.CreateTextFile("D:\\Queue\\" & i & ".eml").Close
                replies.WriteLine Result.Value
            Next
            replies.Close""",
        )
        codes = [{"0": 250, "3": 453}[value] for value in (self.disk.path / "log").read_text().split()]
        self.assertEqual(len(codes), 600)
        self.assert_contained(
            service,
            len(list((self.disk.path / "Queue").iterdir())),
            550,
            [code for i, code in enumerate(codes) if i % 6],
            [code == 250 for code in codes[::6]],
        )
