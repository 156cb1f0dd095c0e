"""The archive over HTTP. Links and redirects are relative, so that they hold behind a proxy on a sub-path."""

import hashlib
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote, urlencode

import msgspec
from msgspec.structs import replace
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from worker.errors import SettingsError
from worker.store.archive.answers import DocumentList, StoryList
from worker.store.archive.queries import Archive, UnknownFeed
from worker.view.api.atom import atom_feed
from worker.view.api.openapi import description
from worker.view.api.parameters import DocumentFilter, StoryFilter

_Filter = TypeVar("_Filter", DocumentFilter, StoryFilter)


class _AnyId(PathConvertor):
    regex = r"[\s\S]+"  # Starlette's own stops at a line break


register_url_convertor("any", _AnyId())


def _on_feed(path: str, answer: Callable[[Request, Archive], Response]) -> Route:
    def endpoint(request: Request) -> Response:
        feed = request.path_params["feed"]
        try:
            return answer(request, Archive(request.app.state.feeds.connection(feed), feed))
        except UnknownFeed as error:
            raise HTTPException(HTTPStatus.NOT_FOUND, str(error)) from error

    return Route("/api/feeds/{feed}/" + path, endpoint)


def _filter(request: Request, kind: type[_Filter]) -> _Filter:
    try:
        return msgspec.convert(dict(request.query_params), kind, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(f"a parameter is wrong: {str(error).replace('$.', '')}") from error


def _answer(request: Request, body: bytes, media_type: str = "application/json") -> Response:
    """The tag is weak, since the body may be compressed on its way."""
    tag = f'"{hashlib.blake2b(body, digest_size=12).hexdigest()}"'
    headers = {"ETag": f"W/{tag}", "Cache-Control": "private, no-cache"}
    if tag in (known := request.headers.get("If-None-Match", "")) or known == "*":
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    return Response(body, headers=headers, media_type=media_type)


def _listing(request: Request, name: str, found: StoryList | DocumentList) -> Response:
    if found.next:
        asked = {key: value for key, value in request.query_params.items() if key != "token"}
        found = replace(found, next=f"{name}?{urlencode(asked | {'after': found.next})}")
    return _answer(request, msgspec.json.encode(found))


def _top(request: Request, archive: Archive) -> StoryList:
    asked = _filter(request, StoryFilter)
    return archive.top(asked.since, asked.match, asked.limit, asked.after, asked.lone)


def stories(request: Request, archive: Archive) -> Response:
    return _listing(request, "stories", _top(request, archive))


def atom(request: Request, archive: Archive) -> Response:
    body = atom_feed(
        request.path_params["feed"], request.query_params.get("match", ""), _top(request, archive).stories
    )
    return _answer(request, body, "application/atom+xml")


def story(request: Request, archive: Archive) -> Response:
    id_ = request.path_params["id"]
    found = archive.story(id_)
    if found is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "the archive has no story with this id")
    if found.id != id_:
        target = f"../stories/{quote(found.id, safe='')}?{request.scope['query_string'].decode('latin-1')}"
        return RedirectResponse(target.rstrip("?"), HTTPStatus.MOVED_PERMANENTLY)
    return _answer(request, msgspec.json.encode(found))


def documents(request: Request, archive: Archive) -> Response:
    if "id" in request.query_params:  # for an id such as "..", which a client would take out of a path
        return document(request, archive)
    asked = _filter(request, DocumentFilter)
    return _listing(request, "documents", archive.search(asked.match, asked.since, asked.limit, asked.after))


def document(request: Request, archive: Archive) -> Response:
    found = archive.document(request.path_params.get("id") or request.query_params["id"])
    if found is None:
        # The same words whether it is unknown, withdrawn or under embargo.
        raise HTTPException(HTTPStatus.NOT_FOUND, "the archive has no document with this id")
    return _answer(request, msgspec.json.encode(found))


def openapi(request: Request) -> Response:
    return _answer(request, description())


ROUTES = [
    Route("/api/openapi.json", openapi),
    _on_feed("stories", stories),
    _on_feed("stories.atom", atom),
    _on_feed("stories/{id:any}", story),
    _on_feed("documents", documents),
    _on_feed("documents/{id:any}", document),
]
