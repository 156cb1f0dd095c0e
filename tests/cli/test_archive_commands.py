import json
import os

import pytest
from markdown_it import MarkdownIt

from tests.support.archive import file, placement, story, topic
from tests.support.programs import wirecluster
from worker.model import Event
from worker.store.keys import Keys

ODD_TITLE = "\x1b[2J**loud** [x](http://a.example) <b> @all www.b.example\n# \\ &amp; `"


@pytest.fixture
def run(server):
    link = "https://example.org/a_(1)"
    cut = [
        placement("a1", "cut", "央行降準", 10, source="雲洲社", url=link),
        placement("a2", "cut", "銀行股大漲", 1, source="嵐江日報"),
        placement("a3", "cut", "銀行股大漲", 0.5, source="晚報", duplicate_of="a2"),
    ]
    odd = [placement(f"b{n}", "odd", ODD_TITLE, 2, "c2", source=ODD_TITLE, url="ftp://x") for n in range(2)]
    old = [placement(f"c{n}", "old", "Old news", 30) for n in range(2)]
    file(
        server.url,
        documents=[*cut, *odd, *old, placement("lone", "alone", "央行行长访欧")],
        stories=[story(cut, ["存款"], breaking=True), story(odd), story(old)],
        events=[Event("merged", ["was"], ["cut"])],
        topics=[topic("c1", "財經"), topic("c2", ODD_TITLE)],
    )
    return lambda *words, **keywords: wirecluster(*words, "--redis", server.url, **keywords)


def test_top_lists_the_hottest_of_a_period(run):
    text = run("top", "--since", "8h").stdout
    assert "news: 2 stories since" in text
    assert "1. [BREAKING] 央行降準\n     cut · 3 documents from 3 sources · first" in text
    assert "Old news" not in text
    assert "\x1b" not in text
    stories = json.loads(run("top", "--json").stdout)
    assert [each["id"] for each in stories] == ["cut", "odd", "old"]
    assert stories[0]["heat"] > stories[1]["heat"] > stories[2]["heat"]


def test_top_matches_titles_keywords_and_lone_documents(run):
    def found(words):
        return [
            (each["id"], each["matches"])
            for each in json.loads(run("top", "--json", "--match", words).stdout)
        ]

    assert found("央行") == [("cut", 1), ("alone", 1)]
    assert found("存款") == [("cut", 0)]


def test_top_says_what_it_leaves_out(run):
    assert "The latest story is from" in run("top", "--since", "1m").stdout
    assert "3 stories in all" in run("top", "--json", "--limit", "1").stderr
    assert "no feed 'nwes'" in run("top", "--feed", "nwes").stderr


def test_the_briefing_has_no_markup_but_its_own(run):
    text = run("top", "--since", "8h", "--markdown").stdout
    assert "3 reports from 3 sources, 2 of them new. First reported [" in text
    assert "New story: 2 reports" in text
    assert text.count("銀行股大漲") == 1
    html = MarkdownIt().render(text)
    assert html.count("<h2>") == 3
    assert html.count("<strong>") == 2
    assert html.count("<a ") == html.count('href="https://example.org/a_%281%29"') == 3
    assert "**loud** [x](http://a.example) &lt;b&gt; @all www.b.example # \\ &amp;amp; `" in html


def test_story_takes_any_id_and_folds_reprints(run):
    text = run("story", "a3", env=os.environ | {"TZ": "Asia/Taipei"}).stdout
    assert "(UTC+08:00)" in text
    assert text.count("銀行股大漲") == 1
    assert ">        reprinted" in text
    assert "cut (was has merged into it)" in run("story", "was").stdout
    assert [each["id"] for each in json.loads(run("story", "cut", "--json").stdout)["documents"]] == [
        "a1",
        "a2",
        "a3",
    ]
    assert "\x1b" not in run("story", "odd").stdout
    missing = run("story", "nothing")
    assert (missing.returncode, "no story or document 'nothing'" in missing.stderr) == (2, True)


def test_delete_asks_and_removes_only_its_feed(run, server, client):
    keys = Keys("news")
    file(server.url, "news2", documents=[placement("a", "s")])
    others = set(client.keys("*{news2}*"))
    client.xadd(keys.input, {"title": "x"})
    client.set(keys.lease, "host:1:token")
    assert "host:1 is running" in run("delete", "--feed", "news", "--yes").stderr
    client.delete(keys.lease)
    for answer in ("n\n", ""):
        refused = run("delete", "--feed", "news", input=answer)
        assert (refused.returncode, "8 archived documents" in refused.stderr) == (1, True)
    assert client.exists(keys.input)
    assert run("delete", "--feed", "news", input="y\n").returncode == 0
    assert set(client.keys()) == others
    assert "no feed" in run("delete", "--feed", "news", "--yes").stderr
