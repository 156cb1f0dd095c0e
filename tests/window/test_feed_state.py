"""The feed's state, with the clock moved by hand, against simple models."""

import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.bench import START, Bench, at
from worker.model import Document
from worker.window import publisher
from worker.window.schedule import Now, WindowRule


@st.composite
def histories(draw, steps):
    """Each entry for an id outranks the last and says all there is to say, so the last one decides."""
    history, sent = [], []
    kinds = st.sampled_from(["send"] * 6 + ["repeat", "tick", *steps])
    for number, step in enumerate(draw(st.lists(kinds, min_size=8, max_size=40))):
        if step == "send":
            status = draw(st.sampled_from(["usable"] * 4 + ["withheld", "canceled"]))
            embargo = draw(st.sampled_from([at(-5)] * 4 + [at(10), at(20), at(10**6)]))
            title = f"topic{number % 3} story{number % 2} {number}"
            sent.append(Document(draw(st.sampled_from("abcdef")), title, "", number, status, embargo))
            history.append(sent[-1])
        elif step != "repeat":
            history.append(step)
        elif sent:
            history.append(draw(st.sampled_from(sent)))
    return history


def winners(sent):
    return {each.id: each for each in sorted(sent, key=lambda each: each.version)}


def public(document, now):
    return document.status == "usable" and document.embargo <= at(now.wall - START)


@settings(max_examples=400)
@given(
    histories(["read", "read", "announce", "begin", "finish", "commit", "restart"]),
    st.sampled_from([1, 2, 6]),
)
def test_any_interleaving_ends_as_the_model_predicts(history, size):
    bench, sent = Bench(WindowRule(size, 1)), []
    for step in history:
        if isinstance(step, Document):
            bench.send(step)
            sent.append(step)
        elif (changes := getattr(bench, step)()) and step == "finish":
            read = winners(sent[: changes.checkpoint.position]).values()
            assert not bench.checker.view.keys() & {each.id for each in read if not public(each, bench.now)}
    titles = set(bench.settle())
    expected = {each.title for each in winners(sent).values() if public(each, bench.now)}
    assert titles <= expected <= {each.title for filing in bench.filings for each in filing.documents}
    assert titles == expected or size < 6
    assert bench.checker.view == bench.checker.window
    assert {winners(sent)[id_].title for id_ in bench.checker.history} == expected
    assert {title for story in bench.engine.stories.values() for title in story.values()} == expected
    rows = [row for account in bench.saved.accounts.values() for row in account.rows]
    assert bench.outcomes.total() + sum(row.uncounted and row.state != "live" for row in rows) == len(sent)


@settings(max_examples=200)
@given(histories(["restart"]))
def test_the_window_is_the_newest_live_documents(history):
    bench, sent, window, held = Bench(WindowRule(3, 1)), [], [], []
    for step in history:
        if isinstance(step, Document):
            bench.send(step)
            if step not in sent:
                sent.append(step)
                window, held = ([each for each in group if each.id != step.id] for group in (window, held))
                held.append(step)
        else:
            getattr(bench, step)()
        entering = sorted((each for each in held if public(each, bench.now)), key=lambda each: each.embargo)
        window, held = (window + entering)[-3:], [each for each in held if each not in entering]
        assert bench.settle() == [each.title for each in window]


def documents(numbers):
    return [Document(f"d{number}", f"topic story {number}") for number in numbers]


def settled(count, rule):
    bench = Bench(rule)
    bench.send(*documents(range(count)))
    bench.settle()
    return bench


def test_a_step_as_large_as_the_window_gives_disjoint_windows():
    bench = Bench(WindowRule(3, 3))
    bench.send(*documents(range(9)))
    bench.read()
    for first in (0, 3, 6):
        bench.begin()
        bench.finish()
        assert list(bench.checker.window) == [f"d{number}" for number in range(first, first + 3)]


def test_when_a_window_is_due():
    bench = Bench(WindowRule(4, 2, max_wait=10, max_age=100))

    def due(seconds, more_coming):
        return bench.feed.due(Now(START + seconds, seconds), more_coming)

    bench.send(*documents([0]))
    bench.read()
    assert not due(9.9, False) and due(10, True)
    bench.send(*documents([1]))
    bench.read()
    assert due(0, False) and not due(0, True)
    bench.settle()
    assert not due(99, False) and due(105, False)
    bench.send(Document("d0", status="withheld"))
    bench.read()
    assert due(2.5, True)  # early enough to be out within five seconds


def test_a_clock_that_is_stepped_back_delays_no_withdrawal():
    bench = settled(2, WindowRule())
    bench.send(Document("d0", status="canceled"))
    bench.read()
    assert bench.feed.due(Now(START - 3600, 2.5), more_coming=True)


def test_the_engine_may_ask_for_a_window_at_a_later_time():
    bench = settled(2, WindowRule())
    bench.begin()
    bench.outcome = msgspec.structs.replace(bench.outcome, renew_at=START + 600)
    bench.finish()
    bench.restart()
    assert bench.feed.settled() and bench.feed.seconds_to_wait(bench.now, can_cluster=True) == 600


def test_a_document_withdrawn_between_its_arrival_and_its_window_is_removed():
    bench = Bench(WindowRule())
    bench.send(*documents([0]))
    bench.read()
    bench.announce()
    bench.commit()
    bench.send(Document("d0", status="canceled"))
    bench.restart()
    assert bench.settle() == []
    assert bench.checker.last_window["removed"] == [{"id": "d0", "reason": "withdrawn"}]


@pytest.mark.parametrize("notice", [{"status": "canceled"}, {"embargo": at(100)}])
@pytest.mark.parametrize("stuck", [False, True])
def test_a_withdrawal_during_a_window_leaves_no_trace_and_the_engine_hears_of_it(notice, stuck):
    bench = Bench(WindowRule())
    bench.send(Document("d9", "topic story secret"), *documents([0, 1]), Document("d8", "topic story secret"))
    bench.settle()
    bench.begin()
    bench.send(Document("d8", **notice), Document("d9", **notice))
    bench.read()
    if stuck:
        bench.tick(4)
        bench.read()
        bench.commit()
    else:
        bench.finish()
    snapshot = bench.saved.snapshot
    assert "secret" not in json.dumps(bench.updates[-1]) + msgspec.json.encode(snapshot).decode()
    assert sorted(snapshot.withdrawn) == sorted(bench.filings[-1].withdrawn) == ["d8", "d9"]
    assert (snapshot.stories[0].size, snapshot.clusters[0].size) == (2, 2)
    bench.restart()
    bench.settle()
    assert (sorted(bench.withdrawn), bench.saved.withdrawals) == (["d8", "d9"], {})
    assert bench.checker.removed == {"d8": 1, "d9": 1}


def test_a_kill_of_an_expired_document_is_told_and_one_of_an_unknown_id_is_not():
    bench = settled(5, WindowRule(2, 2))
    bench.restart()
    bench.send(Document("d0", status="canceled"), Document("never sent", status="canceled"))
    bench.settle()
    assert bench.updates[-1]["removed"] == [{"id": "d0", "reason": "withdrawn"}]
    assert (bench.saved.snapshot.withdrawn, bench.saved.snapshot.stories[0].size) == (["d0"], 4)


@pytest.mark.parametrize("stuck", [False, True])
def test_copies_follow_when_their_original_goes(stuck):
    bench = Bench(WindowRule())
    bench.send(*(Document(id_, "topic same") for id_ in "abc"))
    bench.settle()
    bench.send(Document("a", status="canceled"))
    bench.read()
    bench.feed.flush(bench.now) if stuck else bench.settle()
    bench.commit()
    assert {id_: original for id_, (_, original) in bench.checker.kin.items()} == {"b": None, "c": "b"}


def test_a_correction_is_in_the_assignments_and_a_repeat_changes_nothing():
    bench = settled(3, WindowRule())
    bench.send(*documents(range(3)))
    bench.settle()
    assert bench.checker.seq == 2
    bench.send(Document("d1", "topic story corrected"))
    bench.settle()
    assert [each["id"] for each in bench.checker.last_window["assignments"]] == ["d1"]
    assert [each.title for each in bench.filings[-1].documents] == ["topic story corrected"]


def test_a_backlog_is_read_for_its_withdrawals_once_clustering_is_stuck():
    bench = settled(2, WindowRule(2, 2))
    bench.send(*documents(range(2, 6)))
    bench.read()
    assert not bench.feed.wants_input(bench.now)
    bench.tick(4)
    assert bench.feed.wants_input(bench.now)
    bench.send(*documents(range(6, 2000)))
    bench.read()
    assert len(bench.feed.unread()) < 1100


def test_a_commit_and_the_loaded_state_do_not_grow_with_the_history():
    bench = settled(100, WindowRule(5, 5))
    bench.send(*documents(range(100, 102)))
    bench.read()
    bench.begin()
    changes = bench.finish()
    assert (len(changes.accounts), len(changes.placed), len(bench.saved.accounts)) == (4, 4, 5)


@pytest.fixture
def lagging(monkeypatch):
    """A window of 2,500, whose snapshot is one window behind."""
    monkeypatch.setattr(publisher, "_ALWAYS_WRITTEN_DOCUMENTS", 2000)
    bench = settled(2500, WindowRule(2500))
    bench.send(Document("x", "other one x"), Document("y", "other one y"))
    bench.settle()
    assert bench.saved.snapshot.seq < bench.checker.seq
    return bench


@pytest.mark.parametrize(("busy", "seconds"), [(False, 5), (True, 15)])
def test_a_large_snapshot_lags_only_so_long(lagging, busy, seconds):
    seq = lagging.checker.seq
    if busy:
        lagging.send(Document("z", "late"))
        lagging.read()
        lagging.announce()
    for step, written in ((seconds - 0.5, False), (0.5, True)):
        lagging.tick(step)
        lagging.read()
        lagging.commit()
        assert (lagging.saved.snapshot.seq == seq) == written


def test_a_large_snapshot_never_lags_behind_a_withdrawal(lagging):
    lagging.send(Document("d7", status="canceled"))
    assert "topic story 7" not in lagging.settle()


def test_a_takeover_restores_the_last_window_from_a_lagging_snapshot(lagging):
    lagging.restart()
    assert {each.id: each.cluster for each in lagging.remembered.documents} == lagging.checker.window
    assert lagging.settle()[-1] == "other one y"
    assert lagging.updates[-1]["assignments"] == lagging.updates[-1]["stories"] == []
