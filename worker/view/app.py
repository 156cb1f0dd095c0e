"""The web application: the page, the JSON API, and the access rules around both."""

from http import HTTPStatus

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from worker.errors import SettingsError, StoreError
from worker.view.access import Access
from worker.view.api.routes import ROUTES
from worker.view.endpoints import page_routes
from worker.view.feeds import Feeds

_PUBLIC = {"/", "/healthz", "/page/sign-in"}  # none of them holds anything of a feed
_MAX_TOKEN_BYTES = 65_536
_GZIP_LEVEL = 4  # the default, 9, takes five times as long on a window, to save a twentieth
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _error(status: int, reason: str) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
    return JSONResponse({"error": reason}, status, challenge)


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _error(error.status_code, error.detail)
    unavailable = isinstance(error, StoreError)
    return _error(HTTPStatus.SERVICE_UNAVAILABLE if unavailable else HTTPStatus.BAD_REQUEST, str(error))


class _Guard:
    """Refuses what the access rules do not allow, and gives every answer the protective headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_protected)

    def _refusal(self, request: Request) -> Response | None:
        if not self._access.knows_host(request.headers.get("Host", "")):
            return _error(HTTPStatus.FORBIDDEN, "the page is not served under this name: see --allow-host")
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        given = (bearer, request.query_params.get("token", ""), request.headers.get("Wirecluster-Ticket", ""))
        if request.scope["path"] in _PUBLIC or any(map(self._access.admits, given)):
            return None
        return _error(HTTPStatus.UNAUTHORIZED, "send the page's token as `Authorization: Bearer TOKEN`")


def application(feeds: Feeds, access: Access) -> Starlette:
    async def healthy(_: Request) -> Response:
        return PlainTextResponse("ok")

    async def sign_in(request: Request) -> Response:
        """Trades the token for a ticket. That is no cookie, which a browser would give to every port."""
        token = b""
        async for chunk in request.stream():
            if len(token := token + chunk) > _MAX_TOKEN_BYTES:
                break
        if not access.admits(token.decode(errors="replace")):
            return _error(HTTPStatus.UNAUTHORIZED, "that is not the page's token")
        return JSONResponse({"ticket": access.ticket})

    app = Starlette(
        routes=[
            Route("/healthz", healthy),
            Route("/page/sign-in", sign_in, methods=["POST"]),
            *ROUTES,
            *page_routes(feeds),
        ],
        middleware=[Middleware(_Guard, access), Middleware(GZipMiddleware, compresslevel=_GZIP_LEVEL)],
        exception_handlers=dict.fromkeys([HTTPException, SettingsError, StoreError], _explain),
    )
    app.router.redirect_slashes = False  # its redirects are absolute, and so wrong behind a proxy
    app.state.feeds = feeds
    return app
