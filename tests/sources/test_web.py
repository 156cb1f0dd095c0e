import gzip
import os
import socketserver
import threading

import pytest

from tests.support.reading import read_sources
from tests.support.web import rss
from worker.sources import web
from worker.wires.refusal import MAX_FEED_BYTES


class NoProxy(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.recv(100)
        self.request.sendall(b"What?")


def test_a_feed_behind_a_redirect_with_a_password(site):
    site.pages["/old"] = (301, {"Location": "/new"}, None)
    site.pages["/new"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(rss("a", "b")))
    assert read_sources(site.url.replace("//", "//desk:word@") + "/old").ids == ["a", "b"]
    headers = site.requests[-1][1]
    assert headers["User-Agent"].startswith("wirecluster/") and headers["Authorization"]


def test_two_sites_that_number_their_items_alike_lose_none(site):
    site.pages["/a"] = site.pages["/b"] = (200, {}, rss("1", "urn:story:7"))
    a, b = f"{site.url}/a", f"{site.url}/b"
    assert read_sources(a).ids == ["1", "urn:story:7"]
    assert read_sources(a, f"{b}?key=secret").ids == [f"{a}#1", "urn:story:7", f"{b}#1", "urn:story:7"]


def test_the_servers_charset_is_used(site):
    content = rss("Новости").decode().encode("koi8-r")
    site.pages["/"] = (200, {"Content-Type": "text/xml; charset=koi8-r"}, content)
    assert read_sources(site.url).ids == ["Новости"]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((503, {}, b""), "503"),
        ((200, {}, b"<!doctype html><html><title>Log in</title>"), "not a feed"),
        ((200, {"Content-Length": "9999"}, rss("a")), "cannot fetch"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * (MAX_FEED_BYTES + 1), 1)), "larger than"),
        ((302, {"Location": "/"}, b""), "redirects"),
        ((302, {"Location": "gopher://127.0.0.1/"}, b""), "cannot fetch"),
    ],
    ids=range(6),
)
def test_failures_name_the_cause_but_no_secret(site, page, cause):
    site.pages["/"] = page
    result = read_sources(site.url.replace("//", "//desk:secret@") + "/?key=secret")
    (message,) = result.messages
    assert result.documents == [] and cause in message and "secret" not in message


def test_a_server_that_goes_silent(site, monkeypatch):
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.1)
    site.pages["/"] = (200, {}, None)
    assert "silent" in read_sources(site.url).messages[0]


def test_a_public_server_cannot_redirect_to_a_private_one(site, monkeypatch):
    assert not web.is_public("127.0.0.1")
    monkeypatch.setattr(web, "is_public", lambda host: host == "127.0.0.1")
    site.pages["/"] = (302, {"Location": f"http://localhost:{site.server_port}/inside"}, b"")
    assert "private address" in read_sources(site.url).messages[0]
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("all_proxy", "socks5://desk:word@{site}", "cannot fetch"),  # it answers, but not as a proxy
        ("all_proxy", "socks4://desk:word@{site}", "all_proxy"),
        ("SSL_CERT_FILE", "{folder}/missing.pem", "SSL_CERT_FILE"),
    ],
)
def test_a_wrong_environment_is_named(site, tmp_path, monkeypatch, name, value, cause):
    for each in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(each)
    with socketserver.TCPServer(("127.0.0.1", 0), NoProxy) as proxy:
        proxy.timeout = 0.5
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv(name, value.format(site=f"127.0.0.1:{proxy.server_address[1]}", folder=tmp_path))
        (message,) = read_sources(site.url).messages
    assert cause in message and "word" not in message and site.requests == []
