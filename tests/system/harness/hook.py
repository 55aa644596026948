"""A web server on loopback that takes alerts."""
import http.server
import json
import threading

from .wine import wait_for

SECRET = "s3cr3t"
TARGET = f"/hook/{SECRET}?sp=%2Frun&sig={SECRET}"


class Hook(http.server.ThreadingHTTPServer):
    """Answers with `status`, and like many servers repeats the URL when it does."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = self.server.status
            self.server.paths.append(self.path)
            if status == 200:
                self.server.alerts.append(body)
            self.send_response(status, self.path)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(self.path.encode())

        def log_message(self, *_):
            pass

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.status, self.alerts, self.paths, self.read = 200, [], [], 0
        self.url = f"http://127.0.0.1:{self.server_port}{TARGET}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
            self.url = f"https://localhost:{self.server_port}{TARGET}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def expect(self, words):
        """The next alert that has those words."""
        self.read = wait_for(lambda: next((i + 1 for i in range(self.read, len(self.alerts))
                                           if words in self.alerts[i]["message"]), None), words, 30)
        return self.alerts[self.read - 1]
