import random
import time

import msgspec
import pytest
import zstandard
from msgspec.structs import replace

from tests.support.archive import commit, filing, placement, story, topic
from worker.errors import SettingsError, StoreError
from worker.model import Event
from worker.store.archive.size import archive_size
from worker.store.archive.stored import StoredStory
from worker.store.archive.writer import ArchiveLimits
from worker.store.connection.connect import connect
from worker.store.keys import Keys

KEYS = Keys("news")
DAY = 86_400


def ids(items):
    return [each.id for each in items]


def everything(client):
    """Every byte of the archive, with the bundles opened."""
    words = []
    for key, kind in KEYS.archive.items():
        if kind == "zset":
            words += client.zrange(key, 0, -1)
            continue
        for name, value in client.hgetall(key).items():
            words += (name, zstandard.decompress(value) if key == KEYS.bundles and name.isdigit() else value)
    return b"\n".join(words)


def pair(name, **fields):
    return [placement(f"{name}1", name, hours_ago=2, **fields), placement(f"{name}2", name, **fields)]


def test_a_story_has_its_timeline_across_windows(archive, file):
    late = placement("b", "s", "Follow-up", hours_ago=1, source="Daily", url="https://example.org/b")
    file(documents=[late])
    assert archive.story("s").size == 1
    assert archive.top().stories == []

    early = placement("a", "s", hours_ago=3, source="Agency", published="this morning")
    copy = placement("c", "s", duplicate_of="b")
    whole = story([late, early, copy], ["quake"], breaking=True)
    file(documents=[copy, early], stories=[whole], topics=[topic("c1", "disasters")])
    file(stories=[replace(whole, breaking=False, cluster=None)], topics=[topic("c2", "sport")])

    found = archive.timeline("b")
    assert ids(found.documents) == ["a", "b", "c"]
    assert (found.first_source, found.url, found.headline) == ("Agency", late.url, "Follow-up")
    assert (found.breaking, found.broke, found.cluster, found.topic) == (
        False,
        copy.time,
        None,
        ["disasters"],
    )
    assert found.trend[-4:] == [1, 0, 1, 1]
    assert archive.document("a").published == "this morning"
    assert archive.document("c").duplicate_of == "b"


def test_a_story_can_break_again(archive, file):
    documents = [placement(f"d{hours}", "s", hours_ago=hours) for hours in (31, 30, 29, 1)]
    broke = []
    for count, events in ((2, [Event("breaking", [], ["s"])]), (3, []), (4, [Event("breaking", [], ["s"])])):
        file(documents=documents[:count], stories=[story(documents[:count], breaking=True)], events=events)
        broke.append(archive.story("s").broke)
    assert broke == [documents[1].time, documents[1].time, documents[3].time]


def test_old_news_keeps_its_order_though_its_heat_is_next_to_nothing(archive, file):
    groups, now = [pair(name, time="2014-03-10T10:00:00Z") for name in "ab"], placement("x", "x").time
    stories = [
        replace(story(each), heat=n * 2.0**-1000, heat_at=now) for each, n in zip(groups, (5, 3), strict=True)
    ]
    file(documents=groups[0] + groups[1], stories=stories)
    assert [(each.id, each.heat) for each in archive.top().stories] == [("a", 5), ("b", 3)]


def test_a_merged_id_leads_to_its_heir_through_a_chain(archive, file):
    a, b, c = pair("a"), pair("b"), pair("c")
    file(documents=a + b + c, stories=[story(a, breaking=True), story(b), story(c)])
    file(events=[Event("merged", ["a", "b"], ["b"])], stories=[replace(story(b), size=4)])
    file(events=[Event("merged", ["b", "only-announced"], ["c"])], stories=[replace(story(c), size=6)])

    heir = archive.story("a")
    assert (heir.id, len(heir.documents), heir.broke) == ("c", 6, a[1].time)
    merged = [(each.id, each.size, each.headline) for each in heir.merged_from]
    assert merged == [("a", 2, "Title a1"), ("b", 4, "Title b1"), ("only-announced", 0, None)]
    assert archive.document("a1").story == archive.story("only-announced").id == "c"
    assert ids(archive.top().stories) == ids(archive.top(match="a1").stories) == ["c"]


def test_splits_and_corrections_reach_it(archive, file, client):
    documents = [placement(name, "s", f"Wrongly {name}") for name in "abcd"]
    file(documents=documents, stories=[story(documents)])
    assert archive.search("wrongly").total == 4
    kept = [replace(each, title="Rightly") for each in documents[:2]]
    moved = [replace(each, title="Other", story="t") for each in documents[2:]]
    file(
        documents=kept + moved,
        stories=[story(kept), story(moved)],
        events=[Event("split", ["s"], ["s", "t"])],
    )

    assert ids(archive.story("s").documents) == ["a", "b"]
    assert (ids(archive.story("t").documents), archive.story("t").split_from) == (["c", "d"], "s")
    assert archive.search("wrongly").total == 0
    assert b"Wrongly" not in everything(client)


@pytest.mark.parametrize("stale", [False, True], ids=["engine silent", "engine unaware"])
def test_a_withdrawal_erases_a_document_from_every_label(archive, file, client, stale):
    killed = placement("SECRET", "s", "SECRET quake", 5, source="SECRET wire", url="https://SECRET.example/")
    others = [placement("b", "s", "Quake toll", 2, source="Daily"), placement("c", "t", "Quake aid")]
    old = story([killed, others[0]], ["SECRETLY", "quake"])
    file(documents=[killed, *others], stories=[old], topics=[topic("c1", "SECRETIVE", "quake")])
    whole = story([killed, *others], ["SECRETLY", "quake"])
    file(events=[Event("merged", ["t"], ["s"])], stories=[whole], topics=[topic("c2", "SECRET", "sport")])
    assert archive.top(match="secret").total == 1

    file(withdrawn=["SECRET", "never-sent"], stories=[whole] * stale)
    assert b"SECRET" not in everything(client)
    assert archive.document("SECRET") is None
    assert archive.top(match="secret").total == archive.search("secret").total == 0
    found = archive.story("s")
    assert (found.size, found.first, found.headline, found.sources) == (2, "b", "Quake aid", ["Daily"])
    assert found.keywords == found.topic == ["quake"]

    file(withdrawn=["b"])
    assert (archive.top().total, archive.story("t").size) == (0, 1)
    file(withdrawn=["c"])
    assert archive.story("s") is archive.story("t") is None
    assert not client.exists(KEYS.stories, KEYS.documents, KEYS.by_heat, KEYS.by_time)


def test_a_reprint_stops_naming_a_withdrawn_original(archive, file):
    file(documents=[placement("a", "s"), placement("b", "s", duplicate_of="a")])
    file(withdrawn=["a"])
    assert archive.document("b").duplicate_of is None


def test_age_counts_from_filing_so_old_news_stays_and_a_wrong_date_does_nothing(archive, file):
    now, old = time.time(), pair("old", time="2014-03-10T10:00:00Z")
    file(
        documents=[*old, placement("odd", "odd", time="2099-01-01T00:00:00Z")], stories=[story(old)], now=now
    )
    file(documents=[placement("new", "new")], now=now + 29 * DAY)
    assert [(each.id, each.heat) for each in archive.top().stories] == [("old", 2)]
    file(now=now + 31 * DAY)
    assert (archive.top().total, ids(archive.search().documents)) == (0, ["new"])


def test_a_headline_does_not_outlive_its_document(archive, file, client):
    now, first, second = time.time(), placement("a", "s", "SECRET"), placement("b", "s")
    file(documents=[first], now=now)
    file(documents=[second], stories=[story([first, second])], now=now + 20 * DAY)
    file(now=now + 31 * DAY)
    assert (archive.story("s").size, archive.story("s").headline) == (2, "Title b")
    assert b"SECRET" not in everything(client)


def test_nothing_grows_once_the_bound_is_reached(server, client):
    sizes, limits = [], ArchiveLimits(documents=96)
    with connect(server.url) as connection:
        socket = connection.pinned_socket(KEYS)
        for step in range(300):
            new, daily = pair(f"s{step}"), placement(f"d{step}", f"m{step}")
            stories = [story(new), replace(story([daily, daily]), id="daily")]
            merger = Event("merged", [daily.story], ["daily"])
            filings = [
                filing([*new, daily]),
                filing([], stories, [merger], topics=[topic(f"c{step}", "word")]),
            ]
            commit(socket, KEYS, filings, limits)
            counts = {"hash": client.hlen, "zset": client.zcard}
            sizes.append(sum(counts[kind](key) for key, kind in KEYS.archive.items()))
        size = archive_size(connection, KEYS)
    assert max(sizes[200:]) <= max(sizes[:100])
    assert (size.documents, size.stories) == (96, 33)
    assert size.bytes > 5000


def test_refiling_what_is_there_writes_nothing(file):
    documents = pair("s")
    parts = {"documents": documents, "stories": [story(documents)], "topics": [topic("c1", "word")]}
    assert file(**parts)
    assert file(**parts) == []


def test_the_order_of_a_storys_fields_is_that_of_format_1():
    assert " ".join(StoredStory.__struct_fields__) == (
        "id cluster size headline keywords first latest first_published last_published sources heat "
        "breaking heat_at representative"
    )


def test_a_later_format_and_bad_limits_are_refused(file, client):
    client.hset(KEYS.bundles, "head", msgspec.msgpack.encode([2, 0, 0, 0]))
    with pytest.raises(StoreError, match="later release"):
        file()
    with pytest.raises(SettingsError, match="--archive-days"):
        ArchiveLimits(days=0)


@pytest.mark.parametrize("seed", range(6))
def test_any_history_gives_what_a_plain_model_does(server, archive, seed):
    rng, model, heirs = random.Random(seed), {}, {}

    def members(name):
        return [each for each in model.values() if each.story == name]

    with connect(server.url) as connection:
        socket, filings = connection.pinned_socket(KEYS), []
        for step in range(60):
            names = sorted({each.story for each in model.values()})
            events = []
            if len(names) > 1 and rng.random() < 0.4:
                old, heir = rng.sample(names, 2)
                events.append(Event("merged", [old, heir], [heir]))
                model |= {each.id: replace(each, story=heir) for each in members(old)}
                heirs = {name: heir if to == old else to for name, to in heirs.items()} | {old: heir}
                names.remove(old)
            documents = [
                placement(f"d{n}", rng.choice([*names, f"s{step}"]), f"v{step}", rng.randrange(50))
                for n in rng.sample(range(150), 6)
            ]
            model |= {each.id: each for each in documents}
            withdrawn = [f"d{rng.randrange(150)}" for _ in range(2)]
            model = {name: each for name, each in model.items() if name not in withdrawn}
            live = {each.story for each in model.values()}
            stories = [story(members(name)) for name in live if len(members(name)) > 1]
            filings.append(filing(documents, stories, events, withdrawn))
            if rng.random() < 0.6 or step == 59:
                commit(socket, KEYS, filings)
                filings = []
                assert archive.search().total == len(model)

    found = {each.id: (each.title, each.story) for each in archive.search(limit=999).documents}
    assert found == {name: (each.title, each.story) for name, each in model.items()}
    assert sorted(ids(archive.top(limit=999).stories)) == sorted(ids(stories))
    for name in live:
        assert sorted(ids(archive.story(name).documents)) == sorted(ids(members(name)))
    for name, heir in heirs.items():
        assert getattr(archive.story(name), "id", None) == (heir if heir in live else None)
