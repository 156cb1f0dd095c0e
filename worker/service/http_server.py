"""Serves an ASGI application from a thread. The worker's metrics and the page both use it."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from worker.errors import SettingsError

_FAREWELL_SECONDS = 1  # for requests in flight; a page's event stream would never end by itself


def parse_address(text: str, option: str) -> tuple[str, int]:
    """Reads the HOST:PORT that `option` was given. With no host it is loopback."""
    host, colon, port = text.rpartition(":")
    if not colon or not port.isdecimal() or int(port) > 65535:
        raise SettingsError(f"{option} must be HOST:PORT, not {text!r}")
    return host.strip("[]") or "127.0.0.1", int(port)


@contextmanager
def serving(app: ASGIApp, address: tuple[str, int], option: str) -> Iterator[int]:
    """Yields the port. Requests are not logged, since an address can hold a token."""
    host, port = address
    try:
        listener = socket.create_server(address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SettingsError(
            f"cannot listen on {host}:{port} ({error.strerror}): choose another {option}"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits 40 ms for an ACK
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_FAREWELL_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()
