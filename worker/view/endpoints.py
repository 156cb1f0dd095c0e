"""The page itself, and what it asks for beside the API."""

import time

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from worker.store.subscriber import Subscriber
from worker.view.assets import page_html, policy


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def _subscriber(request: Request) -> Subscriber:
    feeds = request.app.state.feeds
    feed = request.query_params.get("feed", feeds.default)
    return Subscriber(feeds.connection(feed), feed)


def _page(request: Request) -> Response:
    allowed = policy("'self'")
    html = page_html({"feed": request.query_params.get("feed", request.app.state.feeds.default)})
    return HTMLResponse(
        html.replace("connect-src 'none'", "connect-src 'self'"),
        headers={"Content-Security-Policy": f"{allowed}; frame-ancestors 'none'"},
    )


def _pulse(request: Request) -> Response:
    subscriber = _subscriber(request)
    return _json({"version": subscriber.version(), "owned": subscriber.owned(), "now": time.time()})


def _history(request: Request) -> Response:
    return _json(_subscriber(request).history(request.query_params["since"], request.query_params["until"]))


PAGE_ROUTES = [
    Route("/", _page),
    Route("/api/feeds", lambda request: _json(request.app.state.feeds.names())),
    Route("/api/snapshot", lambda request: _json(msgspec.Raw(_subscriber(request).snapshot_json()))),
    Route("/api/pulse", _pulse),
    Route("/api/history", _history),
]
