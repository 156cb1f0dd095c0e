"""`/metrics`, `/healthz` and `/readyz`. None of them serves document text."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest

from worker.errors import SettingsError

Check = Callable[[], str | None]  # says what is wrong, if anything


@contextmanager
def serving(address: tuple[str, int], registry: CollectorRegistry, checks: dict[str, Check]) -> Iterator[int]:
    """Yields the port."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._reply(200, generate_latest(registry), CONTENT_TYPE_PLAIN_0_0_4)
            elif path in checks:
                problem = checks[path]()
                self._reply(503 if problem else 200, f"{problem or 'ok'}\n".encode())
            else:
                self._reply(404, b"try /metrics, /healthz or /readyz\n")

        def _reply(self, status: int, body: bytes, content_type: str = "text/plain; charset=utf-8") -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            """Scrapes and probes are not news."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        server_bind = TCPServer.server_bind  # HTTPServer's own waits for a reverse DNS look-up

        def handle_error(self, request: object, client_address: object) -> None:
            """A client that hangs up must not put a traceback among the JSON logs."""

    try:
        server = Server(address, Handler)
    except OSError as error:
        raise SettingsError(
            f"cannot serve metrics on {address[0]}:{address[1]} ({error.strerror}): choose another --metrics"
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
