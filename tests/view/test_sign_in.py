"""The token, as a reader meets it: in the form, in a link, through tunnels and behind a proxy."""

import contextlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.page import BONDS, RATES, Newsroom, headlines, open_live, row, titles
from tests.support.programs import program, succeed
from worker.model import Event
from worker.view.server import PageServer

TOKEN = "sixteen+letters&more#令牌"


@contextlib.contextmanager
def proxy(site, prefix="/", tls=None):
    """Passes what is under `prefix` on to the page. Yields its port, and the headers of what it was asked."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.headers)
            if not self.path.startswith(prefix):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            address = site.address + self.path.removeprefix(prefix)
            reply = upstream.request(self.command, address, headers=dict(self.headers), content=body)
            self.send_response(reply.status_code)
            for name, value in reply.headers.items():
                if name not in ("content-encoding", "content-length"):
                    self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(reply.content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with httpx.Client(trust_env=False) as upstream, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *_: None  # a browser may hang up
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_port, asked
        server.shutdown()


def sign_in(page, token=TOKEN):
    page.get_by_label("The page's token").fill(token)
    page.keyboard.press("Enter")


@pytest.fixture
def guarded(server, feed):
    feed.publish()
    with PageServer(server.url, "news", token=TOKEN) as site:
        yield site


def test_the_form_says_when_a_token_is_wrong_and_keeps_the_address(page, server, guarded):
    Newsroom(server.url, "sport").publish(s1=("c1", ["cup final", "cup won"]), s2=None, s3=None)
    address = f"{guarded.address}?feed=sport"
    page.goto(address)
    sign_in(page, "a wrong one")
    expect(page.get_by_role("dialog")).to_contain_text("That token is wrong")
    sign_in(page)
    expect(headlines(page)).to_have_text(["cup final"])
    assert page.url == address
    page.reload()
    expect(headlines(page)).to_have_text(["cup final"])


def test_a_token_in_a_link_signs_in_and_leaves_the_address(page, server, feed):
    feed.publish()
    with PageServer(server.url, "news", token="sixteen+letters/or=more") as site:
        open_live(page, f"{site.address}?token=sixteen+letters/or=more")
        assert page.url == f"{site.address}?feed=news"


def test_a_changed_token_clears_an_open_tab(page, server, feed):
    feed.publish(story_events=[Event("breaking", [], ["s1"])])
    with PageServer(server.url, "news", token=TOKEN) as site:
        page.goto(f"{site.address}?story=s1&q=bond")
        sign_in(page)
        expect(titles(page)).to_have_count(3)
        expect(page.locator("#ticker li")).to_have_count(1)
    with PageServer(server.url, "news", port=site.port, token="another sixteen letters"):
        expect(page.get_by_role("dialog")).to_contain_text("The token has changed")
        left = page.locator("body").evaluate(
            "(body) => [...body.children].slice(0, -1).map((e) => e.textContent)"
        )
        assert not [word for word in ("央行", "flood", BONDS[0]) if word in "".join(left) + page.title()]
        sign_in(page, "another sixteen letters")
        expect(titles(page)).to_have_count(3)
        expect(page.locator("#ticker li")).to_have_count(1)


def test_pages_on_two_ports_of_a_host_neither_share_nor_spoil_a_sign_in(page, server, guarded):
    with (
        PageServer(server.url, "news", token="another sixteen letters") as second,
        proxy(guarded) as (one, _),
        proxy(second) as (two, asked),
    ):
        page.goto(f"http://127.0.0.1:{one}/")
        sign_in(page)
        expect(headlines(page)).to_have_count(3)
        page.goto(f"http://127.0.0.1:{two}/")
        expect(page.get_by_role("dialog")).to_be_visible()
        assert not {"Cookie", "Authorization", "Wirecluster-Ticket"} & {
            name for each in asked for name in each
        }
        sign_in(page, "another sixteen letters")
        expect(headlines(page)).to_have_count(3)
        open_live(page, f"http://127.0.0.1:{one}/")


def test_it_works_behind_a_tls_proxy_on_a_sub_path(new_page, guarded, feed, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    succeed(program("openssl"), *request.split(), "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    page = new_page(ignore_https_errors=True)
    with proxy(guarded, "/desk/wire/", tls) as (port, _):
        page.goto(f"https://127.0.0.1:{port}/desk/wire/")
        sign_in(page)
        row(page, BONDS[0]).click()
        feed.publish(s1=("c1", RATES + BONDS), s2=None, story_events=[Event("merged", ["s1", "s2"], ["s1"])])
        expect(page).to_have_url(f"https://127.0.0.1:{port}/desk/wire/?feed=news&story=s1")
        page.reload()
        expect(titles(page)).to_have_count(5)
