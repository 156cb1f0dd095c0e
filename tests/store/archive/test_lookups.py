import itertools
import re
import shlex
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tests.support.archive import placement, story
from tests.support.programs import ROOT
from worker.client import lookups
from worker.errors import SettingsError
from worker.model import Event
from worker.store.archive.period import start_of
from worker.store.archive.queries import Archive
from worker.store.connection.connect import connect


def members(name, hours_ago=0, count=2, title=None):
    return [placement(f"{name}-{n}", name, title, hours_ago) for n in range(count)]


def test_the_order_is_by_heat_now_however_long_ago_each_was_filed(archive, file):
    groups = [members("large", 24, 20), members("small", 0, 2), members("middle", 6, 6)]
    file(documents=itertools.chain(*groups), stories=map(story, groups))
    found = archive.top().stories
    assert [(each.id, round(each.heat, 2)) for each in found] == [
        ("middle", 3),
        ("small", 2),
        ("large", 1.25),
    ]


def test_a_recent_story_is_found_behind_many_hotter_ones(archive, file):
    groups = [members(f"s{n}", 2, 3) for n in range(600)] + [members("recent")]
    file(documents=itertools.chain(*groups), stories=map(story, groups))
    assert [each.id for each in archive.top("1h").stories] == ["recent"]
    first = archive.top(limit=400)
    rest = archive.top(after=first.next)
    assert len({each.id for each in first.stories + rest.stories}) == first.total == 601
    assert (len(rest.stories), rest.next) == (201, None)


def test_counts_are_of_documents_that_match_in_the_period(archive, file):
    documents = [
        *members("s", 0, 3, "國民黨改選"),
        placement("x", "s", "其他"),
        placement("y", "s", "国民党", 30),
    ]
    file(documents=documents, stories=[story(documents, ["國民黨", "紐西蘭", "a*[b]"])])
    assert [archive.search("国民党", since).total for since in (None, "8h")] == [4, 3]
    assert [each.matches for each in archive.top(match="国民党").stories] == [4]
    assert [archive.top(match=words).total for words in ("新西兰 國民", "a*[b]", "a?[b]", "s")] == [
        1,
        1,
        0,
        0,
    ]


def test_since_is_a_length_or_a_moment():
    moment = datetime(2027, 1, 2, tzinfo=UTC)
    for since in (moment, "2027-01-02T00:00Z", "2027-01-02T08:00+08:00", "2027-01-02T08:00:00 08:00"):
        assert start_of(since) == "2027-01-02T00:00:00Z"
    assert start_of("2d") < start_of(timedelta(hours=9)) < start_of("8H") < start_of("90m")
    assert start_of("99999w") == start_of(None) == ""
    for wrong in ("8", "-8h", "soon", "9" * 400 + "d"):
        with pytest.raises(SettingsError, match="since must be"):
            start_of(wrong)


@pytest.mark.parametrize("read", range(7))
def test_a_commit_between_any_two_reads_is_no_error(server, file, read):
    class Interrupted:
        """A connection on which a merge and a withdrawal land just before one of the reads."""

        def __init__(self, connection, name):
            self.connection, self.reads = connection, itertools.count()
            old, heir = members(f"{name}old", count=3), members(f"{name}heir")
            file(documents=old + heir, stories=[story(old), story(heir)])
            self.commit = {
                "events": [Event("merged", [old[0].story], [heir[0].story])],
                "stories": [replace(story(heir), size=4)],
                "withdrawn": [old[0].id],
            }

        def ask(self, *arguments, **keywords):
            if next(self.reads) == read:
                file(**self.commit)
            return self.connection.ask(*arguments, **keywords)

        def __getattr__(self, name):
            return getattr(self.connection, name)

    with connect(server.url) as connection:
        archives = {name: Archive(Interrupted(connection, name), "news") for name in "abcde"}
        found = archives["a"].story("aold")
        assert (found.id, len(found.documents)) in {("aold", 3), ("aheir", 4)}
        assert archives["b"].document("bold-1").story in {"bold", "bheir"}
        assert "cheir" in [each.id for each in archives["c"].top().stories]
        assert "dheir" in [each.id for each in archives["d"].top(match="title").stories]
        assert len(archives["e"].search("eold").documents) in {2, 3}


def test_python_has_the_same_lookups_as_the_documented_reader(server, client, file):
    rule = re.search(
        "^ACL SETUSER wirecluster-reader (.*)", (ROOT / "docs/redis.md").read_text(), re.MULTILINE
    )[1]
    client.execute_command("ACL", "SETUSER", "reader", *shlex.split(rule))
    url = server.url.replace("//", "//reader:PASSWORD@")
    documents = members("s")
    file(documents=documents, stories=[story(documents, ["word"])])
    assert [each.id for each in lookups.top(url, since="8h", match="word")] == ["s"]
    assert [each.id for each in lookups.search("title", url, limit=1)] == ["s-1"]
    assert lookups.story("s-0", url).size == 2
    assert lookups.document("s-0", url).story == "s"
    assert lookups.story("none", url) is lookups.document("none", url) is None
    with pytest.raises(SettingsError, match="no feed"):
        lookups.top(url, "other")
