"""The page itself, and what only the page asks for. The rest of what it shows comes from the API."""

import functools
import time

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from worker.store.connection.connect import Connection
from worker.store.keys import Keys
from worker.store.subscriber import Subscriber
from worker.text.matching import Query
from worker.view.assets import page_html, policy
from worker.view.feeds import Feeds
from worker.view.health import health
from worker.view.journal import Journal
from worker.view.windows import RecentWindows, window_version

_WATCHED_FEEDS = 16  # whose windows and journals are kept; any more are only slower


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def page_routes(feeds: Feeds) -> list[Route]:
    """Each takes `?feed=NAME`, or else answers for the server's own feed."""
    journal = functools.lru_cache(_WATCHED_FEEDS)(Journal)
    windows = functools.lru_cache(_WATCHED_FEEDS)(RecentWindows)
    html, allowed = page_html(), policy(live=True)

    def opened(request: Request) -> tuple[Connection, str]:
        feed = request.query_params.get("feed", feeds.default)
        return feeds.connection(feed), feed

    def page(_: Request) -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": f"{allowed}; frame-ancestors 'none'"})

    def pulse(request: Request) -> Response:
        """What has happened `after` a position. It is small, as every open page asks for it each second."""
        (connection, feed), now = opened(request), time.time()
        news = journal(feed).since(connection, request.query_params.get("after", ""))
        version, state = window_version(connection, Keys(feed)), health(connection, Keys(feed), now)
        return _json({"feed": feed, "now": now, "version": version, "health": state._asdict(), **news})

    def window(request: Request) -> Response:
        connection, feed = opened(request)
        return _json(windows(feed).since(connection, request.query_params.get("base", "")))

    def matches(request: Request) -> Response:
        connection, feed = opened(request)
        return _json(windows(feed).matching(connection, Query(request.query_params.get("match", ""))))

    def snapshot(request: Request) -> Response:
        return _json(msgspec.Raw(Subscriber(*opened(request)).snapshot_json()))

    return [
        Route("/", page),
        Route("/page/pulse", pulse),
        Route("/page/window", window),
        Route("/page/matches", matches),
        Route("/api/snapshot", snapshot),
        Route("/api/feeds", lambda _: _json(feeds.names())),
    ]
