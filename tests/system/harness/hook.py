"""A web server on loopback that takes alerts."""
import contextlib
import http.server
import json
import threading
import time
from collections import namedtuple

from .wine import wait_for

SECRET = "s3cr3t"
TARGET = f"/hook/{SECRET}?sp=%2Frun&sig={SECRET}"
HANG, TRICKLE = "hang", "trickle"

Request = namedtuple("Request", "time method path headers body status")


class Hook(http.server.ThreadingHTTPServer):
    """Answers with `status`, and like many servers repeats the URL when it does."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            hook, status = self.server, self.server.status
            hook.requests.append(Request(time.monotonic(), self.command, self.path, self.headers, body, status))
            hook.paths.append(self.path)
            if status in (HANG, TRICKLE):
                self.stall(status)
                return
            if status in (200, 202) and body.startswith("{"):
                hook.alerts.append(json.loads(body))
            self.send_response(status, self.path)
            for name, value in ({"Location": "/elsewhere"} | hook.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(f"{hook.words}{self.path}".encode())

        do_GET = do_POST

        def stall(self, how):
            with contextlib.suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX: " * (how == TRICKLE))
                for _ in range(120):
                    if self.server.is_closed.wait(0.5):
                        break
                    self.wfile.write(b"x" * (how == TRICKLE))

        def log_message(self, *_):
            pass

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.status, self.alerts, self.paths, self.read = 200, [], [], 0
        self.requests, self.headers, self.words, self.is_closed = [], {}, "", threading.Event()
        self.address = f"http://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
            self.address = f"https://localhost:{self.server_port}"
        self.url = self.address + TARGET
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.is_closed.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A sender that is killed leaves half a request."""

    def expect(self, words, timeout=30):
        """The next alert that has those words."""
        self.read = wait_for(lambda: next((i + 1 for i in range(self.read, len(self.alerts))
                                           if words in self.alerts[i]["message"]), None), words, timeout)
        return self.alerts[self.read - 1]
