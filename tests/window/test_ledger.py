"""The rules of docs/withdrawals.md: row by row, and at random against a model."""

import random
from datetime import UTC

import pytest

from tests.support.bench import Bench, at
from tests.support.histories import FUTURE, PAST, history
from worker.model import Document
from worker.window.accounts import digest
from worker.window.ledger import MAX_HELD_TEXTS
from worker.window.publishable import publishable
from worker.window.schedule import WindowRule
from worker.window.versions import higher
from worker.wires.record import document_from_record
from worker.wires.refusal import Refusal


def sent(title=None, version=None, **fields):
    fields |= {"title": title, "version": version}
    return {"id": "1"} | {name: value for name, value in fields.items() if value is not None}


def kill(version=None, **fields):
    return sent(None, version, status="canceled", **fields)


def withhold(version=None, **fields):
    return sent(None, version, status="withheld", **fields)


def in_batch(entries):
    documents = []
    for each in entries:
        try:
            documents.append(document_from_record(each))
        except Refusal as refusal:
            documents += filter(None, [refusal.notice])
    return [each.title for each in publishable(documents, 2e9)[0]]


def in_feed(entries):
    bench = Bench(WindowRule())
    for each in entries:
        bench.send(each)
        titles = bench.settle()
        bench.restart()
    return titles


CASES = [
    # Versions
    ([sent("one", 1), sent("two", 1)], "two"),
    ([sent("one", 5), sent("two"), sent("old", 4)], "two"),
    ([sent("one", 1), sent("one", 3), sent("old", 2)], "one"),
    ([sent("old", "1.9"), sent("new", "1.10"), sent("old", "1.9")], "new"),
    # Kills
    ([kill(), sent("one")], ""),
    ([kill(), sent("one", 7, status="usable")], ""),
    ([sent("one"), sent("two"), kill(), sent("one")], ""),
    ([sent("one", published="2030-01-02"), kill(), sent("one", published="2030/1/2")], ""),
    ([sent("one", 1), kill(), sent("two", 2)], ""),
    ([kill(2), sent("one", 2)], ""),
    ([sent("one"), kill(), withhold(), sent("one", status="usable")], ""),
    ([sent("one", 1), kill(2), sent("three", 3), kill(2)], "three"),
    ([sent("one"), kill(2), sent("three", 3), sent("one")], "three"),
    ([sent("one", 2), kill("2a")], ""),
    ([sent("one", 3), kill("2a")], ""),
    ([sent("one", 3), kill("final"), sent("two", 4)], ""),
    ([sent("one", "1.9"), kill("1.10")], ""),
    ([sent("one"), sent("one", status="usable", pubstatus="canceled")], ""),
    # Withheld
    ([sent("one", 1), withhold(), sent("one", 1)], ""),
    ([sent("one"), withhold(), sent("two")], ""),
    ([sent("one", 1), withhold(), sent("two", 2)], "two"),
    ([sent("one", 1), withhold(), sent("one", 1, status="usable")], "one"),
    ([sent("one", 1), withhold(2), sent("one", 1, status="usable")], ""),
    ([sent("one"), withhold(), sent(status="usable")], "one"),
    ([sent("one"), sent("one", status="private")], ""),
    ([sent("one"), sent("one", status="nixed"), sent("one")], ""),
    ([sent("one", status="B7"), sent("one")], "one"),
    ([sent("one", status="deleted"), sent("one")], ""),
    ([sent("one", status="draft"), sent("one", status="publish")], "one"),
    # Embargoes
    ([sent("one", 1), sent("one", 2, embargo=FUTURE)], ""),
    ([sent("one", 1, embargo=FUTURE), sent("two", 2, status="usable")], ""),
    ([sent("two", 2), sent("one", 1, embargo=FUTURE)], ""),
    ([sent("one", 1, embargo=FUTURE), sent("two", 2, embargo=PAST), sent("one", 1, embargo=FUTURE)], "two"),
    ([sent("one"), sent(embargo=FUTURE)], ""),
    ([sent(embargo=FUTURE), sent("one")], ""),
    ([sent("one", embargo=PAST), sent(embargo=FUTURE), sent("one", embargo=PAST)], ""),
    ([sent("one", embargo=PAST), sent(embargo=FUTURE), sent(embargo=PAST)], "one"),
    ([sent("one"), sent(embargo="after lunch"), sent("one", status="usable")], ""),
    ([sent("one"), sent(embargo="after lunch"), sent(status="usable")], "one"),
    ([sent("one", 1, status="embargoed"), sent("two", 2)], ""),
    ([sent("one", status="embargoed"), sent(embargo=PAST)], "one"),
    ([sent("one", embargo=FUTURE), withhold(), sent(status="usable")], ""),
    # Sources
    ([sent("ours", 5, source="A"), sent("theirs", 1, source="B")], "ours theirs"),
    ([sent("ours", source="A"), sent("theirs", source="B"), kill(source=" b")], "ours"),
    ([sent("ours", source="A"), sent("theirs", source="B"), kill(id="1@@b")], "ours"),
    ([sent("ours", source="A"), sent("theirs", source="B"), kill()], ""),
    ([kill(), sent("ours", source="A"), sent("theirs", source="B")], ""),
    ([sent("ours", source="A"), kill(source="A Ltd")], ""),
    ([sent("ours", source="A"), kill(source="B"), sent("theirs", source="B")], "ours"),
    ([sent("ours", source="A"), sent("mended")], "mended"),
    ([sent("ours", source="A"), sent("theirs", source="B"), sent("whose")], "ours theirs"),
    ([sent("old", id="urn:1", source="A"), sent("new", id="urn:1", source="A, B")], "new"),
    ([{"title": "same", "source": name} for name in "ABCDEA"], "same same same same same"),
]


@pytest.mark.parametrize("route", [in_batch, in_feed])
@pytest.mark.parametrize(("entries", "titles"), CASES)
def test_the_rules(route, entries, titles):
    assert route(entries) == titles.split()


@pytest.mark.parametrize(("route", "count"), [(in_batch, 5000), (in_feed, 500)])
def test_any_history_of_an_id_ends_as_the_model_says(route, count):
    chance, published = random.Random(1), 0
    for _ in range(count):
        entries, title = history(chance, "a")
        assert route(entries) == ([title] if title else []), entries
        published += bool(title)
    assert 0.25 < published / count < 0.75


@pytest.mark.parametrize(
    "rising",
    [
        [0, 2, 2.5, "2.10", 10],
        ["1", "1a", "1b", "v2", "2.0.1"],
        ["A", "b", "z", "aa"],
        ["rev2", "rev10"],
        ["2030-01-02T08:00:00+08:00", "2030-01-02T01:00:00Z", "2030-01-03"],
    ],
)
def test_versions_rank(rising):
    for place, version in enumerate(rising):
        assert [higher(version, other) for other in rising] == [other < place for other in range(len(rising))]


@pytest.mark.parametrize("pair", [("draft", "final"), (3, "b"), (3, "2030-01-02"), (3, "??"), (3, None)])
def test_versions_that_cannot_be_ranked(pair):
    assert not higher(*pair) and not higher(*reversed(pair))


@pytest.mark.parametrize(
    ("later", "titles"),
    [
        ([], "first"),
        ([kill()], ""),
        ([kill(1)], ""),
        ([withhold()], ""),
        ([sent(embargo=FUTURE)], ""),
        ([sent(embargo="after lunch")], ""),
        ([sent("mended")], "mended"),
    ],
)
def test_resend_undoes_nothing_that_came_later(later, titles):
    bench = Bench(WindowRule())
    bench.send(sent("first", 2, status="usable", embargo="2001-01-01T00:00"), *later)
    assert bench.settle() == []
    bench.timezone = UTC
    bench.resend()
    assert bench.settle() == titles.split()


def test_a_notice_about_nothing_is_rejected():
    bench = Bench(WindowRule())
    bench.send(sent(status="usable", unknown_name="the text"), sent(id="2", embargo=PAST))
    bench.settle()
    assert [each.kind for each in bench.rejections] == ["no_text"] * 2


def test_an_embargo_takes_effect_however_many_others_there_are():
    bench = Bench(WindowRule())
    bench.send(sent("noticed"), sent("sent again", id="2"))
    assert len(bench.settle()) == 2
    bench.send(*(sent("sealed", id=f"e{number}", embargo=FUTURE) for number in range(MAX_HELD_TEXTS)))
    bench.send(sent(embargo=at(100)), sent("sent again", id="2", embargo=at(100)))
    assert bench.settle() == []
    assert [each.kind for each in bench.rejections] == ["too_many_embargoes"]
    bench.tick(100)
    bench.resend()
    assert sorted(bench.settle()) == ["noticed", "sent again"]


def test_a_text_waits_a_month_for_its_notice_and_the_hold_outlasts_it():
    bench = Bench(WindowRule())
    bench.send(sent("one", status="withheld"))
    bench.settle()
    assert (bench.saved.checkpoint.latest_holds, list(bench.saved.documents)) == ({"1": None}, ["1"])
    bench.tick(31 * 86400)
    bench.settle()
    assert bench.saved.accounts == bench.saved.documents == {}
    bench.send(sent("one"))
    assert bench.settle() == []


def test_only_what_is_read_of_a_text_is_kept():
    (document,), _ = publishable([Document("a", "title", "word " * 400_000)], 0)
    assert len(document.text) < 30_000


def test_stored_digests_never_change():
    assert digest(Document("a1", "央行", "text", 3, source="wire")) == "110d67d1aaa4da8c35793364"
