import re

import httpx
import pytest

from tests.support.workers import eventually
from worker.errors import SettingsError
from worker.model import Event
from worker.view.access import Access
from worker.view.server import PageServer

TOKEN = "correct-horse-battery"
PATHS = ["api/feeds", "api/snapshot", "api/feeds/news/stories", "page/pulse", "page/window", "page/matches"]


def get(site, path, **headers):
    return httpx.get(site.address + path, headers=headers, trust_env=False, verify=False, timeout=60)


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "127.0.0.1@evil", "192.0.2.1", ""]
)
def test_another_sites_name_is_refused(site, host):
    assert {get(site, path, Host=host).status_code for path in ["", *PATHS]} == {403}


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


def test_everything_of_a_feed_needs_the_token(server, feed):
    feed.publish()
    with PageServer(server.url, "news", token=TOKEN) as site:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Wirecluster-Ticket": "0"}):
            assert {get(site, path, **headers).status_code for path in PATHS} == {401}
        assert get(site, "api/feeds?token=错").status_code == 401
        assert {get(site, path, Authorization=f"Bearer {TOKEN}").status_code for path in PATHS} == {200}
        assert get(site, f"api/feeds?token={TOKEN}").status_code == 200
        assert get(site, "healthz").status_code == 200


@pytest.mark.parametrize(
    ("path", "status"), [("api/state", 404), ("api/feeds/", 404), ("page/window?feed=a}:state", 400)]
)
def test_a_wrong_request_gets_its_reason(site, path, status):
    reply = get(site, path)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])


def test_asking_for_many_feeds_does_not_use_up_redis_connections(site, client, monkeypatch):
    monkeypatch.setattr("worker.view.feeds.MAX_OPEN_FEEDS", 5)
    assert {get(site, f"page/pulse?feed=f{number}").status_code for number in range(30)} == {200}
    eventually(lambda: len(client.client_list()) <= 6, seconds=30)


def test_the_policy_allows_only_the_pages_own_script(site):
    policy = dict(each.split(" ", 1) for each in get(site, "").headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert re.fullmatch(r"'sha256-\S+'", policy["script-src"])


def test_an_unreadable_update_hides_nothing_else(site, client, feed):
    client.xadd(feed.keys.updates, {"json": b"\xff"}, id="1-1")
    feed.publish(story_events=[Event("breaking", [], ["s1"])])
    assert [each["story"] for each in get(site, "page/pulse").json()["ticker"]] == ["s1"]


def test_a_window_is_sent_as_changes_only_to_a_version_that_is_still_kept(site, feed):
    versions = []
    for _ in range(5):
        feed.publish()
        versions.append(get(site, "page/window").json()["version"])
    replies = [get(site, f"page/window?base={each}") for each in versions]
    assert [each.json()["whole"] for each in replies] == [True, True, False, False, False]
    assert ["flood" in each.text for each in replies] == [True, True, False, False, False]
