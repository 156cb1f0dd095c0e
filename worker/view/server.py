"""Runs the web application with uvicorn, in a thread of the calling process."""

import socket
import threading
from collections.abc import Iterable
from typing import Self

import uvicorn

from worker.errors import SettingsError
from worker.view.access import Access
from worker.view.app import application
from worker.view.feeds import Feeds

_STOP_SECONDS = 2


class PageServer:
    """Listens from the moment it is made, and serves while it is used as a context manager."""

    def __init__(
        self,
        url: str,
        feed: str,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        hosts: Iterable[str] = (),
    ) -> None:
        self.feeds = Feeds(url, feed)
        app = application(self.feeds, Access(host, token, hosts))
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise SettingsError(f"cannot listen on {host}:{port}: {error.strerror}") from error
        # Without this, a small answer on a kept connection waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self.address = f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,  # there is a request each second, and an address can hold the token
            server_header=False,
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join()
        self.feeds.close()
