import httpx
import pytest

from tests.support.published import window
from tests.support.workers import eventually
from worker.errors import SettingsError
from worker.view.access import Access
from worker.view.server import PageServer

TOKEN = "correct-horse-battery"
PATHS = ["", "static/main.js", "api/feeds", "api/pulse", "api/snapshot", "api/history?since=0-0&until=9-9"]


def get(site, path, **headers):
    return httpx.get(site.address + path, headers=headers, trust_env=False, verify=False, timeout=60)


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "127.0.0.1@evil", "192.0.2.1", ""]
)
def test_another_sites_name_is_refused(site, host):
    assert {get(site, path, Host=host).status_code for path in PATHS} == {403}


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST.", "127.0.0.1", "[::1]:8464"])
def test_loopback_names_pass_on_any_port_as_a_tunnel_needs(site, host):
    assert get(site, "", Host=host).status_code == 200


def test_with_a_token_addresses_and_allowed_names_pass():
    access = Access("0.0.0.0", TOKEN, ["Wall.Example.org"])
    assert all(map(access.knows_host, ["192.0.2.1:8464", "wall.example.org", "[2001:db8::1]:80"]))
    assert not access.knows_host("other.example.org")


@pytest.mark.parametrize(("listen", "token"), [("0.0.0.0", None), ("::", None), ("", None), ("::", "short")])
def test_only_loopback_needs_no_token(listen, token):
    with pytest.raises(SettingsError, match="--token"):
        Access(listen, token, [])


def test_everything_but_the_health_check_needs_the_token(server):
    with PageServer(server.url, "news", token=TOKEN) as site:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"wirecluster-{site.port}=0"}):
            assert {get(site, path, **headers).status_code for path in PATHS} == {401}
        assert get(site, "?token=错").status_code == 401
        assert {get(site, path, Authorization=f"Bearer {TOKEN}").status_code for path in PATHS} == {200}
        assert get(site, "healthz").status_code == 200


def test_it_works_for_a_redis_user_that_can_only_read_what_is_published(server, client, feed):
    feed.window(window({"c1": ["rain"]}))
    keys = "%R~wirecluster:*:updates %R~wirecluster:*:snapshot"
    client.execute_command(f"ACL SETUSER wall on >secret {keys} +@read +ping")
    with PageServer(server.url.replace("//", "//wall:secret@"), "news") as site:
        assert {get(site, path).status_code for path in PATHS} == {200}
        assert get(site, "api/snapshot").content == client.get(feed.keys.snapshot)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("static/%2e%2e/server.py", 404),
        ("static/index.html", 404),
        ("api/state", 404),
        ("api/snapshot?feed=a}:state", 400),
        ("api/history?since=-&until=%2B", 400),
    ],
)
def test_a_wrong_request_gets_plain_text(site, path, status):
    reply = get(site, path)
    assert (reply.status_code, reply.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")


def test_asking_for_many_feeds_does_not_use_up_redis_connections(site, client, monkeypatch):
    monkeypatch.setattr("worker.view.server.MAX_OPEN_FEEDS", 5)
    assert {get(site, f"api/pulse?feed=f{number}").status_code for number in range(30)} == {200}
    eventually(lambda: len(client.client_list()) <= 6, seconds=30)


def test_the_policy_allows_only_the_pages_own_files(site):
    policy = get(site, "").headers["Content-Security-Policy"]
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))


def test_history_says_whether_it_continues_from_the_readers_last_window(site, feed):
    for _ in range(40):
        feed.window(window({"c1": ["rain"]}))

    def history(since):
        reply = get(site, f"api/history?since={since}&until={feed.clock}-39").json()
        return [each["seq"] for each in reply["windows"]], reply["continued"]

    assert history(f"{feed.clock}-37") == ([38, 39], True)
    assert history("0-0") == (list(range(10, 40)), False)
    assert history(f"{feed.clock}-50") == ([], False)
