"""A web server on a loopback port, whose answers a test sets."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def rss(*titles):
    items = "".join(f"<item><guid>{each}</guid><title>{each}</title></item>" for each in titles)
    return f'<rss version="2.0"><channel><title>Harbour</title>{items}</channel></rss>'.encode()


class Site(ThreadingHTTPServer):
    """`pages` maps a path to (status, headers, body). A body of None never comes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        if "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            status, body = 304, b""
        self.server.requests.append((status, self.headers))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if body is None:
            self.server.closing.wait()
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass
