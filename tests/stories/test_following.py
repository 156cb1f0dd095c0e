"""Stories are found, and keep their ids and their documents through whatever happens to a feed."""

import random
from collections import Counter
from itertools import islice

import pytest
from msgspec.structs import replace

import worker
from tests.support import endless
from tests.support.newsroom import Newsroom, at, report, reports, strangers
from worker.model import Document


def partition(window):
    groups = {}
    for each in window.documents:
        groups.setdefault(each.story, set()).add(each.id)
    return {frozenset(each) for each in groups.values()}


def test_events_are_stories_and_the_rest_stand_alone_in_any_order():
    events = [reports("quake", range(14)), reports("strike", range(3)), reports("trial", range(2))]
    documents = [*(each for event in events for each in event), *(lone := strangers(80))]
    expected = {frozenset(each.id for each in group) for group in (*events, *([each] for each in lone))}
    for seed in range(3):
        random.Random(seed).shuffle(documents)
        window = worker.cluster(documents)
        assert partition(window) == expected
        assert [(each.size, each.breaking) for each in window.stories] == [
            (14, False),
            (3, False),
            (2, False),
        ]


def test_a_story_begins_with_its_second_report_on_arrival():
    room = Newsroom()
    room.publish(strangers(50))
    (story,) = room.send([report("quake", 0)])
    assert not room.publish().stories
    assert room.send([report("quake", 1)]) == [story]
    assert [(each.id, each.size, each.first) for each in room.publish().stories] == [(story, 2, "quake-0")]
    assert room.kinds() == ["created"]


@pytest.mark.parametrize("earlier", [1, 4])
def test_a_follow_up_joins_days_after_the_last_report_has_left_and_a_restart(earlier):
    room = Newsroom(window=40)
    room.publish([*strangers(30), *reports("quake", range(earlier), published=at(0))])
    story = room.story_of["quake-0"]
    room.publish(strangers(40), hours=48)
    room.restart()
    room.publish(strangers(40), hours=48)
    assert room.send([report("quake", 9, published=at(96))]) == [story]
    assert [(each.id, each.size, each.first_published) for each in room.publish().stories] == [
        (story, earlier + 1, at(0))
    ]


def test_an_id_announced_before_a_crash_is_kept():
    room = Newsroom()
    room.publish(strangers(20))
    announced = room.send([*reports("quake", range(2)), *strangers(1)])
    room.restart()
    assert [each.story for each in room.publish().documents[-3:]] == announced


def test_an_emptied_feed_gives_no_id_again():
    documents, first, second = strangers(30), Newsroom(), Newsroom()
    second.now += 1
    assert set(first.send(documents)).isdisjoint(second.send(documents))


def test_a_silent_story_closes_after_thirty_days_and_leaves_no_record():
    room = Newsroom(window=20)
    room.publish([*strangers(10), *reports("quake", range(3))])
    story = room.story_of["quake-0"]
    room.publish(strangers(20), hours=29 * 24)
    assert story not in room.ended
    room.publish(strangers(20), hours=2 * 24)
    assert story in room.ended and story not in str(room.records)
    assert room.send([report("quake", 5)]) != [story]


def test_memory_is_bounded_while_an_endless_story_keeps_its_size_and_first_report():
    room = Newsroom(window=20, room=60)
    for number in range(0, 80, 2):
        room.publish([*reports("war", (number, number + 1)), *strangers(8)], hours=1)
        assert len(room.records) <= 62
    assert (room.story("war-79").size, room.story("war-79").first) == (80, "war-0")
    assert len(room.engine._stories._cabinet.rows) < 80
    room.withdraw("war-0")
    room.publish()
    assert room.story("war-79").size == 79 and room.story("war-79").first != "war-0"


def test_a_correction_stays_in_its_story_unless_it_tells_another():
    room = Newsroom()
    room.publish(
        [*strangers(30), *reports("quake", range(3)), *reports("strike", range(3)), report("odd", 0)]
    )
    before = dict(room.story_of)
    mended = [replace(each, title=each.title + " again") for each in (report("quake", 1), report("odd", 0))]
    room.publish([*mended, report("strike", 7, id="quake-2")], hours=1)
    assert room.story_of == before | {"quake-2": before["strike-0"]}
    assert (room.story("quake-0").size, room.story("strike-0").size) == (2, 4)


@pytest.mark.parametrize("left", [False, True])
def test_a_withdrawal_leaves_nothing_in_any_label_or_record(left):
    room = Newsroom(window=40)
    told = [report("quake", number, source=f"Desk {number}", published=at(number - 5)) for number in range(3)]
    room.publish([*strangers(30), *told])
    if left:
        room.publish(strangers(40))
    (gone,) = (each for each in told if each.id == room.story("quake-0").representative)
    room.withdraw(gone.id)
    room.publish()
    story = room.story(next(each.id for each in told if each is not gone))
    assert story.size == 2 and len(story.sources) == 2
    for trace in (gone.id, gone.title.split()[-1], gone.source):
        assert trace not in repr(story) + str(room.records)


def test_two_stories_merge_when_later_reports_show_them_to_be_one():
    room = Newsroom(window=45)
    halves = [reports(each, range(3)) for each in ("crash", "rescue")]
    room.publish([*halves[0], *halves[1], *strangers(39)])
    assert room.story_of["crash-0"] != room.story_of["rescue-0"]
    for number in range(10, 30, 2):
        pairs = zip(
            reports("crash", (number, number + 1)), reports("rescue", (number, number + 1)), strict=True
        )
        room.publish([replace(a, title=f"{a.title} {b.title}", text=f"{a.text} {b.text}") for a, b in pairs])
    assert room.story_of["crash-0"] == room.story_of["rescue-0"]  # both have left, and followed the event
    assert room.story("crash-0").size == 26


def test_a_story_splits_when_the_report_that_bridged_it_is_withdrawn():
    room = Newsroom()
    a, b = report("crash", 0), report("strike", 0)
    room.publish(
        [*strangers(40), replace(a, id="both", title=f"{a.title} {b.title}", text=f"{a.text} {b.text}")]
    )
    room.publish([report("crash", 1)])
    room.publish([replace(b, text=f"{b.text} {a.text[:60]}")])
    assert room.story("both").size == 3
    room.withdraw("both")
    room.publish([*reports("crash", (2, 3)), report("strike", 1)])
    assert (room.story("crash-1").size, room.story("strike-0").size) == (3, 2)
    assert "split" in room.kinds()


@pytest.mark.parametrize("seed", range(12))
def test_a_subscriber_can_count_every_story_whatever_happens(seed):
    rng, room, sent = random.Random(seed), Newsroom(window=25), []
    for number in range(150):
        action = rng.choices(
            ["report", "stranger", "correct", "withdraw", "publish", "restart"], [8, 5, 2, 2, 4, 0.5]
        )[0]
        event = f"event{rng.randrange(6)}"
        if action in ("report", "stranger") or not sent:
            document = report(event, number) if action == "report" else strangers(1)[0]
            room.send([document])
            sent.append(document.id)
        elif action == "correct":
            room.send([report(event, number, id=rng.choice(sent))])
        elif action == "withdraw":
            room.withdraw(sent.pop(rng.randrange(len(sent))))
        elif action == "restart":
            room.restart()
        if action == "publish" or len(room.provisional) > 15:
            room.publish(hours=rng.random())
            sizes = Counter(room.story_of.values())
            told = {id_: each.size for id_, each in room.stories.items() if each.size > 1}
            assert told == {id_: size for id_, size in sizes.items() if size > 1}
            for each in room.stories.values():
                assert each.size < 2 or {
                    room.story_of[id_] for id_ in (each.first, each.latest, each.representative)
                } == {each.id}
            assert {name[2:] for name in room.records if name.startswith("d:")} == set(room.story_of)


def test_short_reports_that_share_only_their_topics_words_are_not_one_story():
    window = worker.cluster(map(endless.document, range(1200)))
    assert len(window.stories) > 100 and max(each.size for each in window.stories) < 50  # a topic has 100


@pytest.mark.parametrize("seed", range(4))
def test_an_id_that_was_merged_while_an_arrival_had_it_stays_ended_after_a_restart(seed):
    room, wire = Newsroom(), (Document(**endless.document(1000 * seed + number)) for number in range(1000))
    merged = 0
    for _ in range(12):
        room.publish(list(islice(wire, 10)), late=list(islice(wire, 30)))
        merged += sum(each.story in room.ended for each in room.provisional.values())
        room.restart()
    assert merged, "no arrival's story was merged, so nothing was tried"
