"""Serves the page and what it polls for. Each request reads Redis afresh, so nothing here goes stale."""

import re
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

import msgspec

from worker.errors import SettingsError, StoreError
from worker.store.connection.connect import connect
from worker.store.keys import Keys
from worker.store.subscriber import Subscriber
from worker.view.access import Access
from worker.view.assets import POLICY, assets, document

MAX_OPEN_FEEDS = 100

_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_TYPES = {"js": "text/javascript", "css": "text/css"}
_HEAD = '<link rel="stylesheet" href="static/page.css">'
_SCRIPT = '<script type="module" src="static/main.js"></script>'
_ENTRY = re.compile(r"[0-9]{1,19}-[0-9]{1,19}")
_COOKIE_SECONDS = 365 * 24 * 3600  # a wall screen has no keyboard to type the token again


class Reply(NamedTuple):
    status: HTTPStatus
    body: str | bytes = ""
    type: str = "text/plain"
    headers: Mapping[str, str] = {}


class PageServer(socketserver.ThreadingTCPServer):
    """Listens from the moment it is made. As a context manager, it serves in a thread of its own."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64  # a browser asks for all of the page's modules at once

    def __init__(
        self,
        url: str,
        feed: str,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        hosts: Iterable[str] = (),
    ) -> None:
        self.feed = Keys(feed).feed
        self.access = Access(host, token, hosts)
        self.redis = connect(url)
        self._url = url
        self._opened: set[str] = set()
        self._opening = threading.Lock()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise SettingsError(f"cannot listen on {host}:{port}: {error.strerror}") from error
        self.port = self.server_address[1]
        self.address = f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        self.redis.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # that is only a browser that has gone away
            super().handle_error(request, client_address)

    def answer(self, path: str, query: Mapping[str, str]) -> Reply:
        feed = Keys(query.get("feed", self.feed)).feed
        if path == "/":
            return Reply(HTTPStatus.OK, document(_HEAD, _SCRIPT, {"feed": feed}), "text/html")
        folder, _, name = path.rpartition("/")
        if folder == "/static" and name in assets() and (kind := _TYPES.get(name.rpartition(".")[2])):
            return Reply(HTTPStatus.OK, assets()[name], kind)
        if folder == "/api" and (json := self._read(name, feed, query)):
            return Reply(HTTPStatus.OK, json, "application/json")
        return Reply(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _subscriber(self, feed: str) -> Subscriber:
        """Each feed has its own sockets to Redis, and a request can name any, so their number is bounded."""
        with self._opening:
            if feed not in self._opened and len(self._opened) >= MAX_OPEN_FEEDS:
                self.redis.close()
                self.redis, self._opened = connect(self._url), set()
            self._opened.add(feed)
            return Subscriber(self.redis, feed)

    def _read(self, name: str, feed: str, query: Mapping[str, str]) -> bytes | None:
        if name == "feeds":
            with self.redis.explained():
                return msgspec.json.encode(self.redis.feeds())
        subscriber = self._subscriber(feed)
        if name == "snapshot":
            return subscriber.snapshot_json()
        if name == "pulse":
            pulse = {"version": subscriber.version(), "owned": subscriber.owned(), "now": time.time()}
            return msgspec.json.encode(pulse)
        if name == "history":
            since, until = query.get("since", ""), query.get("until", "")
            if not (_ENTRY.fullmatch(since) and _ENTRY.fullmatch(until)):
                raise SettingsError("since and until must be the ids of updates")
            return msgspec.json.encode(subscriber.history(since, until))
        return None


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 30

    def do_GET(self) -> None:
        try:
            reply = self._reply()
        except SettingsError as error:
            reply = Reply(HTTPStatus.BAD_REQUEST, str(error))
        except StoreError as error:
            reply = Reply(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        content = {"Content-Type": f"{reply.type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in {**_HEADERS, **content, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def _reply(self) -> Reply:
        path, _, encoded = self.path.partition("?")
        query = dict(parse_qsl(encoded))
        access = self.server.access
        if not access.knows_host(self.headers.get("Host", "")):
            return Reply(HTTPStatus.FORBIDDEN, "The page is not served under this name: see --allow-host.")
        if path == "/healthz":
            return Reply(HTTPStatus.OK, "ok")
        # Browsers share cookies among a host's ports, so each port's has its own name.
        name = f"wirecluster-{self.server.port}"
        cookie = re.search(rf"(?:^|; *){name}=(\w+)", self.headers.get("Cookie", ""))
        token = query.pop("token", "")
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        # A "+" in a pasted token arrives as a space.
        given = (token, token.replace(" ", "+"), bearer)
        if not any(access.admits(each, cookie[1] if cookie else "") for each in given):
            advice = "Add ?token=… to the address, with the page's token.\n请在网址后加上 ?token=令牌。"
            return Reply(HTTPStatus.UNAUTHORIZED, advice, headers={"WWW-Authenticate": "Bearer"})
        if token and path == "/":
            # The token leaves the address bar, where anyone who passes the screen could read it.
            kept = f"{name}={access.cookie}; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
            place = f"./?{urlencode(query)}".removesuffix("?")
            return Reply(HTTPStatus.SEE_OTHER, headers={"Location": place, "Set-Cookie": kept})
        return self.server.answer(path, query)

    def version_string(self) -> str:
        return "wirecluster"

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged: there is one each second, and an address can hold the token."""
