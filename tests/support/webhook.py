"""A webhook on loopback."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    """A webhook. It gives each of `answers`, as (status, body), and then `usual`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook/s3cret?key=s3cret"
        self.answers, self.usual = [], (200, b"ok")
        self.tried, self.accepted = [], []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = self.server.answers.pop(0) if self.server.answers else self.server.usual
        self.server.tried.append(message)
        if (status, body) == (200, b"ok"):
            self.server.accepted.append(message)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
