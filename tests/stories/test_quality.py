"""Stories on real news. The floors are a little under what `make bench ONLY=stories` measures."""

import pytest

import worker
from tests.support.data import STORY_WINDOW, corpus, dated_documents, in_time_order
from tests.support.replay import replay
from worker.evaluation.story_scores import b_cubed


def test_b_cubed_of_a_worked_example():
    # Precisions 1, 1, 1/2 and 1/2; recalls 2/3, 2/3, 1/3 and 1.
    assert b_cubed(list("aaab"), list("xxyy")) == pytest.approx(2 * 3 / 4 * 2 / 3 / (3 / 4 + 2 / 3))


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("zh-timelines", 0.89),
        ("zh-small", 0.87),
        ("en-triples", 0.71),
        ("en-lookalikes", 0.89),
        ("en-stories", 0.78),
    ],
)
def test_labelled_events_are_found(name, floor):
    rows = in_time_order(name)[:STORY_WINDOW]
    window = worker.cluster(dated_documents(rows))
    assert b_cubed([row["label"] for row in rows], [each.story for each in window.documents]) > floor


def test_a_large_event_is_one_story_on_a_general_wire():
    """No fit has seen these events."""
    wire, by_event = in_time_order("zh-portals")[3000:4800], {}
    for row in corpus("zh-events"):
        by_event.setdefault(row["label"], []).append(row | {"id": f"event-{row['id']}"})
    told = [row for event in sorted(by_event)[:4] for row in by_event[event][:60]]
    timed = [row | {"published": wire[7 * number]["published"]} for number, row in enumerate(told)]
    story_of = {each.id: each.story for each in worker.cluster(dated_documents(wire + timed)).documents}
    assert b_cubed([row["label"] for row in told], [story_of[row["id"]] for row in told]) > 0.8


def test_a_general_wire_is_mostly_lone_documents_and_its_themes_do_not_snowball():
    *_, (_, window) = replay(dated_documents(in_time_order("zhtw-leads")[:4000]))
    in_stories = {each.id for each in window.stories}
    assert 0.4 < sum(each.story not in in_stories for each in window.documents) / 2000 < 0.7
    assert max(each.size for each in window.stories) < 150
