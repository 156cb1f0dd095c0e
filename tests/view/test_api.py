from urllib.parse import quote, urljoin

import feedparser
import httpx
import jsonschema
import pytest
from openapi_spec_validator import validate

from tests.support.archive import file, placement, story, topic
from worker.model import Event
from worker.view.server import PageServer

TOKEN = "a-token-of-twenty-letters"
ODD_IDS = ["a/b//c", "https://example.org/x?y=1#z", "line\nbreak\n", "百分%2F号 +", ".."]


@pytest.fixture
def api(server):
    stories = [
        [placement(f"{n}-{k}", f"s{n}", f"Story {n}", hours_ago=n, source=f"Source {k}") for k in range(2)]
        for n in range(7)
    ]
    odd = [placement(id_, f"odd{n}", "Odd story") for n, id_ in enumerate(ODD_IDS)]
    documents = [each for members in stories for each in members] + odd
    merger = Event("merged", ["old"], ["s0"])
    file(
        server.url,
        documents=documents,
        stories=map(story, stories),
        events=[merger],
        topics=[topic("c1", "x")],
    )
    with (
        PageServer(server.url, "news", token=TOKEN) as site,
        httpx.Client(base_url=urljoin(site.address, "/api/feeds/news/"), trust_env=False) as client,
    ):
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield client


def pages(api, url, name):
    while url:
        answer = api.get(url)
        yield [each["id"] for each in answer.json()[name]]
        url = answer.json()["next"] and urljoin(str(answer.url), answer.json()["next"])


def test_lists_come_in_pages(api):
    assert list(pages(api, "stories?since=4.5h&limit=2", "stories")) == [["s0", "s1"], ["s2", "s3"], ["s4"]]
    found = [each for page in pages(api, "documents?match=story&limit=4", "documents") for each in page]
    assert len(set(found)) == len(found) == api.get("documents?match=story").json()["total"] == 19
    assert api.get("stories?match=story").json()["total"] == 12
    assert api.get("stories?match=story&lone=false").json()["total"] == 7


def test_a_merged_id_redirects(api):
    answer = api.get("stories/old?x=1")
    assert (answer.status_code, answer.headers["Location"]) == (301, "../stories/s0?x=1")
    assert api.get("stories/old", follow_redirects=True).json()["id"] == "s0"


def test_an_id_may_hold_any_character(api):
    for id_ in ODD_IDS[:-1]:
        assert api.get(f"documents/{quote(id_, safe='')}").json()["id"] == id_
    assert api.get("documents/a/b//c").json()["story"] == "odd0"
    assert api.get("documents?id=..").json()["id"] == ".."


@pytest.mark.parametrize("path", ["stories?since=8h", "stories/s0", "documents/0-0", "stories.atom"])
def test_an_etag_holds_until_the_answer_changes(api, server, path):
    known = {"If-None-Match": api.get(path).headers["ETag"]}
    assert api.get(path, headers=known).status_code == 304
    file(server.url, withdrawn=["0-0"])
    assert api.get(path, headers=known).status_code == (404 if path == "documents/0-0" else 200)


def test_errors_name_their_cause(api, server):
    for path, status, cause in [
        ("stories?since=yesterday", 400, "8h"),
        ("stories?limit=0", 400, "limit"),
        ("documents?limit=many", 400, "limit"),
        ("stories?after=x", 400, "after"),
        ("stories?match=" + "x" * 600, 400, "500 characters"),
        ("stories/none", 404, "no story"),
        ("documents/none", 404, "no document"),
        ("../nwes/stories", 404, "no feed 'nwes'"),
        ("../a b/stories", 400, "a feed's name"),
    ]:
        answer = api.get(path)
        assert (answer.status_code, cause in answer.json()["error"]) == (status, True), path
    assert api.get("stories", headers={"Authorization": ""}).status_code == 401
    server.kill()
    assert api.get("stories").status_code == 503


def test_the_description_is_valid_and_true(api):
    described = api.get("../../openapi.json").json()
    validate(described)
    asked = {"stories": "stories?match=story", "stories/{id}": "stories/s0"}
    for path, url in (asked | {"documents": "documents", "documents/{id}": "documents/0-0"}).items():
        content = described["paths"]["/api/feeds/{feed}/" + path]["get"]["responses"]["200"]["content"]
        schema = content["application/json"]["schema"] | {"components": described["components"]}
        jsonschema.validate(api.get(url).json(), schema)


def test_the_atom_feed_keeps_text_as_text(api, server):
    title = "<b>R&D</b> ]]> \x0b up"
    linked = [placement(f"x{n}", "x", title, url="https://example.org/a b") for n in range(9)]
    unsafe = [placement(f"y{n}", "y", url="javascript:void(0)") for n in range(8)]
    file(server.url, documents=linked + unsafe, stories=[story(linked, breaking=True), story(unsafe)])
    answer = api.get(f"stories.atom?token={TOKEN}", headers={"Authorization": ""})
    feed = feedparser.parse(answer.content)
    assert (feed.bozo, feed.version, len(feed.entries)) == (False, "atom10", 9)
    first = feed.entries[0]
    assert (first.title, first.title_detail.type) == (title.replace("\x0b", " "), "text/plain")
    assert (first.links[0].href, first.tags[0].term) == ("https://example.org/a%20b", "breaking")
    assert b"javascript" not in answer.content
    assert TOKEN not in answer.text
