"""Fetches a feed politely: conditionally, within a time and a size, and heeding Retry-After."""

import ipaddress
import socket
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import NamedTuple

import httpx
import socksio

from worker.errors import InputError
from worker.wires.refusal import MAX_FEED_BYTES, too_large

SILENCE_SECONDS = 15.0
TOTAL_SECONDS = 60.0
_MAX_REDIRECTS = 5
_ACCEPT = "application/atom+xml, application/rss+xml, application/feed+json, */*;q=0.5"


class FetchError(InputError):
    def __init__(self, reason: str, retry_seconds: float = 0) -> None:
        super().__init__(reason)
        self.retry_seconds = retry_seconds


class Page(NamedTuple):
    body: bytes
    charset: str | None
    conditions: dict[str, str]  # the headers that ask for this page only if it has changed


def _retry_seconds(value: str) -> float:
    try:
        return float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


def is_public(host: str) -> bool:
    try:
        addresses = socket.getaddrinfo(host, None)
    except socket.gaierror:
        return True  # only a proxy can reach it, or nothing can
    return all(ipaddress.ip_address(address[4][0]).is_global for address in addresses)


def _read(response: httpx.Response, deadline: float) -> Page | None:
    if response.status_code == httpx.codes.NOT_MODIFIED:
        return None
    if not response.is_success:
        reason = f"the server answered {response.status_code} {response.reason_phrase}"
        raise FetchError(reason, _retry_seconds(response.headers.get("retry-after", "")))
    if response.headers.get("content-encoding", "").count(","):
        raise FetchError("the response is compressed more than once")
    body = bytearray()
    for block in response.iter_bytes():
        body += block
        if len(body) > MAX_FEED_BYTES:
            raise FetchError(str(too_large("the response", MAX_FEED_BYTES)))
        if time.monotonic() > deadline:
            raise FetchError(f"the response took more than {TOTAL_SECONDS:g} seconds")
    pairs = (("If-None-Match", "etag"), ("If-Modified-Since", "last-modified"))
    conditions = {
        ask: value for ask, name in pairs if (value := response.headers.get(name)) and value.isascii()
    }
    return Page(bytes(body), response.charset_encoding, conditions)


def _client(headers: Mapping[str, str]) -> httpx.Client:
    """httpx takes its proxy and its certificates from the environment, where either may be wrong."""
    try:
        return httpx.Client(headers=headers, timeout=SILENCE_SECONDS)
    except OSError as error:
        raise FetchError(f"cannot load the certificates in SSL_CERT_FILE or SSL_CERT_DIR: {error}") from error
    except (ValueError, httpx.InvalidURL) as error:  # its message would show the proxy's password
        raise FetchError(
            "all_proxy, https_proxy or http_proxy is not an http, https or socks5 URL"
        ) from error


def fetch(url: str, conditions: Mapping[str, str] | None = None) -> Page | None:
    """None if the page has not changed."""
    headers = {"User-Agent": f"wirecluster/{version('wirecluster')}", "Accept": _ACCEPT, **(conditions or {})}
    deadline = time.monotonic() + TOTAL_SECONDS
    try:
        with _client(headers) as client:
            request = client.build_request("GET", url)
            # By hand, because httpx would read a redirect's body without limit, and follow it anywhere.
            for _ in range(_MAX_REDIRECTS + 1):
                response = client.send(request, stream=True)
                if response.next_request is None:
                    return _read(response, deadline)
                response.close()
                start, request = request.url.host, response.next_request
                if request.url.host != start and is_public(start) and not is_public(request.url.host):
                    raise FetchError("a public server redirected to a private address")
    except httpx.TimeoutException as error:
        raise FetchError(f"the server was silent for {SILENCE_SECONDS:g} seconds") from error
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, socksio.SOCKSError) as error:
        raise FetchError(f"cannot fetch it: {error}") from error
    raise FetchError(f"more than {_MAX_REDIRECTS} redirects")
