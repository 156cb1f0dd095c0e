"""Serves the page and the API from a thread of the calling process."""

import contextlib
from collections.abc import Iterable
from typing import Self

from worker.service.http_server import serving
from worker.view.access import Access
from worker.view.app import application
from worker.view.feeds import Feeds


class PageServer(contextlib.ExitStack):
    """A context manager, inside which it serves at `address`."""

    def __init__(
        self,
        url: str,
        feed: str,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        hosts: Iterable[str] = (),
    ) -> None:
        super().__init__()
        self.feeds = Feeds(url, feed)
        self.host, self.port = host, port
        self._app = application(self.feeds, Access(host, token, hosts))

    def __enter__(self) -> Self:
        self.callback(self.feeds.close)
        self.port = self.enter_context(serving(self._app, (self.host, self.port), "--listen"))
        return self

    @property
    def address(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}/"
