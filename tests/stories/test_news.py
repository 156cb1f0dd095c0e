"""News time, heat, breaking and labels, with the clock moved by hand."""

import pytest
from msgspec.structs import replace

import worker
from tests.support.newsroom import HOUR, START, Newsroom, at, report, reports, strangers
from worker.model import Document
from worker.stories.news_time import published_time


@pytest.mark.parametrize(
    ("published", "hours"),
    [
        (at(-2), -2),
        ("2027-01-15T14:00:00+08:00", -2),
        ("2027-01-14", -32),
        *(
            (each, None)
            for each in (None, "", "yesterday", "1970-01-01T00:00:00Z", "0001-01-01", at(3), "2027-01-15")
        ),
    ],
)
def test_only_a_readable_and_plausible_time_is_the_senders(published, hours):
    assert published_time(published, START) == (hours and START + HOUR * hours)


def wire(room, hours, replayed=False):
    """A quiet wire: four unrelated documents an hour."""
    for hour in hours:
        room.publish(
            strangers(4, published=at(hour)), hours=0 if replayed else (START - room.now) / HOUR + hour
        )


def burst(event, hour, count=8, **fields):
    return [
        report(
            event,
            100 * int(hour + 1000) + n,
            **{"published": at(hour - n / 60), "source": f"Desk {n}"} | fields,
        )
        for n in range(count)
    ]


def breaks(room):
    return sum(each.type == "breaking" for each in room.events)


def test_a_burst_breaks_once_and_the_flag_ends_in_silence():
    room = Newsroom()
    wire(room, range(10))
    room.publish(burst("small", 9, 3))
    room.publish(burst("quake", 9))
    room.publish(burst("quake", 10), hours=1)
    assert [each.breaking for each in room.window.stories] == [True, False] and breaks(room) == 1
    room.now = room.outcome.renew_at
    room.restart()
    assert not any(each.breaking for each in room.publish().stories)


def test_old_news_on_a_live_feed_is_neither_breaking_nor_hot():
    room = Newsroom(window=300)
    wire(room, range(10))
    room.publish([*burst("old", -500, 30), *strangers(100, published=at(-501)), *burst("new", 9, 2)])
    assert [each.size for each in room.window.stories] == [2, 30] and not breaks(room)


@pytest.mark.parametrize("wrong", [None, at(24 * 30), "2099-01-01T00:00:00Z"])
def test_a_replay_gives_what_the_live_feed_gave_despite_one_wrong_date(wrong):
    live, replayed = Newsroom(), Newsroom()
    replayed.now += 3 * 365 * 24 * HOUR
    for room in (live, replayed):
        wire(room, range(10), room is replayed)
        room.publish(strangers(1, published=wrong if room is replayed and wrong else at(9)))
        room.publish([*burst("quake", 9), *burst("strike", 4, 3)])
    ours, theirs = (
        [(each.size, each.breaking, each.headline) for each in room.window.stories]
        for room in (live, replayed)
    )
    assert ours == theirs and [each[:2] for each in ours] == [(8, True), (3, False)]


def test_heat_comes_from_independent_reports_and_halves_in_six_hours():
    room = Newsroom()
    wire(room, range(5))
    copied = [replace(report("copied", 0), id=f"copy{n}", source=f"Desk {n}") for n in range(4)]
    room.publish([*burst("many", 4, 4), *burst("one", 4, 4, source="Desk 0"), *copied])
    many, one, copies = room.window.stories
    assert [each.first[:3] for each in (many, one, copies)] == ["man", "one", "cop"]
    assert room.publish(hours=6).stories[0].heat == pytest.approx(many.heat / 2, rel=0.01)


def test_a_daily_series_is_cooler_than_a_new_story_with_as_many_reports_today():
    room = Newsroom(window=200)
    for day in range(7):
        wire(room, range(24 * day, 24 * day + 24, 6))
        room.publish(burst("lottery", 24 * day + 18, 2))
    room.publish(burst("quake", 24 * 6 + 18, 2))
    quake, lottery = room.window.stories
    assert (quake.size, lottery.size) == (2, 14) and lottery.heat < quake.heat / 2


def test_a_daily_fixture_does_not_break_again_each_day():
    room, counts = Newsroom(window=200), set()
    for day in range(4):
        wire(room, range(24 * day, 24 * day + 24, 3))
        room.publish(burst("horoscope", 24 * day + 21, 12))
        counts.add(breaks(room))
    assert len(counts) == 1  # on its first day, nothing shows it to be a fixture


def test_reports_that_fill_in_a_form_never_break():
    room = Newsroom()
    wire(room, range(5))
    form = (
        "{0}股份（{1}）1月15日收盘涨{2}.{3}%，报收于{3}.{2}元，换手率{2}.{2}%，成交量{1}手，成交额{3}{2}万元"
    )
    names = [a + b for a in "云岚汐星" for b in "禾砂舒鸾帆"]
    room.publish(
        [
            Document(each, form.format(each, 600100 + 37 * n, n + 1, 90 - 3 * n))
            for n, each in enumerate(names)
        ]
    )
    assert room.window.stories and not breaks(room)


def test_the_headline_holds_while_reports_say_the_same_and_then_follows_the_news():
    room, headlines = Newsroom(), []
    wire(room, range(10))
    for number in range(12):
        room.publish([report("cup", number)], hours=0.1)
        headlines += [each.headline for each in room.window.stories]
    assert len(set(headlines)) <= 3
    final = [
        replace(each, title=f"{each.title} wins the final", text=f"{each.text} final trophy champions")
        for each in reports("cup", range(20, 24))
    ]
    assert "final" in room.publish(final, hours=72).stories[0].headline


def test_the_original_is_the_earliest_copy_by_news_time():
    original = report("quake", 0, published="2026-01-01T10:00:00Z")
    window = worker.cluster([replace(original, id="copy", published="2026-01-01T10:40:00Z"), original])
    assert [each.duplicate_of for each in window.documents] == [original.id, None]
    assert (window.stories[0].first, window.stories[0].latest) == (original.id, "copy")
