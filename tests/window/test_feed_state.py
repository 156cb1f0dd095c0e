"""The feed's state, with the clock moved by hand, against simple models."""

import json
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.checker import Checker
from tests.support.engines import FirstWordEngine
from worker.engine.protocol import Received, Remembered
from worker.model import Document
from worker.window.changes import Saved
from worker.window.feed_state import FeedState
from worker.window.ledger import Ledger
from worker.window.schedule import WindowRule

START = 1_800_000_000


def at(seconds):
    return datetime.fromtimestamp(START + seconds, UTC).isoformat()


class Bench:
    """Does what the service and Redis do, one step at a time. Input is trimmed as commits ask."""

    def __init__(self, rule, **bounds):
        self.rule, self.bounds = rule, bounds
        self.now = START
        self.sent, self.trimmed = [], 0
        self.saved, self.checker = Saved(), Checker()
        self.rejections, self.titles, self.outcomes = [], set(), 0
        self.restart()

    def restart(self):
        saved = self.saved
        documents = dict(saved.documents)
        for id_, record in saved.records.items():
            if record.position is not None:
                assert record.position >= self.trimmed, "a live document was trimmed"
                documents[id_] = self.sent[record.position]
        loaded = Saved(saved.checkpoint, saved.records, documents, saved.shown, saved.snapshot, saved.memory)
        self.feed = FeedState("news", self.rule, "", loaded, self.now, Ledger(**self.bounds))
        self.engine, self.result = FirstWordEngine(), None
        self.engine.restore(Remembered(saved.memory))

    def read(self):
        for number in range(self.feed.checkpoint.position, len(self.sent)):
            self.feed.take(f"{number + 1}-0", self.sent[number], [], self.now)
        self.feed.release(self.now)

    def announce(self):
        ledger = self.feed.ledger
        self.engine.read(
            {
                record.digest: Received(ledger.documents[id_], record.time)
                for id_, record in ledger.live.items()
            }
        )
        self.feed.announce(self.engine.assign([record.digest for record in ledger.live.values()]), self.now)

    def begin(self):
        if self.feed.plan is None:
            self.announce()
            self.result = self.engine.recluster(self.feed.begin_window(self.now), self.now)

    def finish(self):
        if self.feed.plan is not None:
            self.feed.publish(self.result.window, self.result.memory, self.now)
            self.commit()

    def commit(self):
        changes, saved = self.feed.changes(), self.saved
        for name in ("records", "documents", "shown"):
            merged = getattr(saved, name) | getattr(changes, name)
            setattr(saved, name, {id_: value for id_, value in merged.items() if value is not None})
        saved.checkpoint, saved.memory = changes.checkpoint, changes.memory or saved.memory
        self.trimmed = max(self.trimmed, int(changes.keep_from.split("-")[0]) - 1)
        self.rejections += changes.rejections
        self.outcomes += changes.tally.outcomes.total()
        for _, update in changes.updates:
            self.checker.apply(json.loads(update))
        if changes.snapshot:
            saved.snapshot = changes.snapshot
            self.checker.compare(msgspec.to_builtins(changes.snapshot))
            titles = {each.title for each in changes.snapshot.documents}
            assert len(titles) <= self.rule.size
            assert not titles & {
                each.title for each in self.sent if (each.embargo or "") > at(self.now - START)
            }
            self.titles |= titles
        return changes

    def settle(self):
        """Publishes only what the schedule asks for, so a forgotten change stays unpublished."""
        self.read()
        self.finish()
        while self.feed.schedule.due(self.now + self.rule.max_wait, more_coming=False):
            self.begin()
            self.finish()
        self.commit()
        return [each.title for each in self.saved.snapshot.documents] if self.saved.snapshot else []


@st.composite
def histories(draw, steps):
    """Ids in capitals carry shuffled version numbers, and may be sent again. The others carry none."""
    numbers = iter(draw(st.permutations(range(40))))
    history, numbered = [], []
    for step in draw(
        st.lists(st.sampled_from(["send"] * 6 + ["repeat", "tick", *steps]), min_size=8, max_size=40)
    ):
        if step == "send":
            id_, number = draw(st.sampled_from("ABCabc")), next(numbers)
            status = draw(st.sampled_from(["usable"] * 4 + ["withheld", "canceled"]))
            embargo = draw(st.sampled_from([None, None, None, at(-5), at(10), at(20), at(10**6)]))
            version = number if id_.isupper() else None
            history.append(Document(id_, f"topic{number % 3} {number}", "", version, status, embargo))
            numbered += history[-1:] * id_.isupper()
        elif step != "repeat":
            history.append(step)
        elif numbered:
            history.append(draw(st.sampled_from(numbered)))
    return history


def winners(sent):
    best = {}
    for each in sent:
        if each.id not in best or each.version is None or each.version > best[each.id].version:
            best.pop(each.id, None)
            best[each.id] = each
    return best


def public(document, now):
    return document.status == "usable" and (document.embargo or "") <= at(now - START)


@settings(max_examples=300)
@given(
    histories(["read", "read", "announce", "begin", "finish", "commit", "restart"]),
    st.sampled_from([1, 2, 6]),
)
def test_any_interleaving_ends_as_the_model_predicts(history, size):
    bench = Bench(WindowRule(size, 1))
    for step in history:
        if isinstance(step, Document):
            bench.sent.append(step)
        elif step == "tick":
            bench.now += 10
        else:
            getattr(bench, step)()
    titles = set(bench.settle())
    expected = {each.title for each in winners(bench.sent).values() if public(each, bench.now)}
    assert titles <= expected <= bench.titles
    assert titles == expected or size < 6
    assert bench.checker.view == bench.checker.window
    assert bench.outcomes + len(bench.feed.ledger.embargoed) == len(bench.sent)


@settings(max_examples=200)
@given(histories(["restart"]))
def test_the_window_is_the_newest_live_documents(history):
    bench, window, held = Bench(WindowRule(3, 1)), [], []
    for step in history:
        if step == "restart":
            bench.restart()
        elif step == "tick":
            bench.now += 10
        else:
            before = winners(bench.sent)
            bench.sent.append(step)
            if winners(bench.sent) != before:
                window, held = ([each for each in group if each.id != step.id] for group in (window, held))
                held.append(step)
        entering = sorted(
            (each for each in held if public(each, bench.now)), key=lambda each: each.embargo or ""
        )
        window, held = (window + entering)[-3:], [each for each in held if each not in entering]
        assert bench.settle() == [each.title for each in window]


def stories(numbers):
    return [Document(f"d{number}", f"topic {number}") for number in numbers]


def test_a_step_as_large_as_the_window_gives_disjoint_windows():
    bench = Bench(WindowRule(3, 3))
    bench.sent += stories(range(9))
    bench.read()
    for first in (0, 3, 6):
        bench.begin()
        bench.finish()
        assert list(bench.checker.window) == [f"d{number}" for number in range(first, first + 3)]


def test_when_a_window_is_due():
    bench = Bench(WindowRule(4, 2, max_wait=10, max_age=100))
    due = bench.feed.schedule.due
    bench.sent += stories([0])
    bench.read()
    assert not due(START + 9.9, False) and due(START + 10, True)
    bench.sent += stories([1])
    bench.read()
    assert due(START, False) and not due(START, True)
    bench.settle()
    assert not due(START + 99, False) and due(START + 105, False)
    bench.sent.append(Document("d0", status="withheld"))
    bench.read()
    assert due(START + 5, True)  # early enough to be out within the wait


def test_a_document_withdrawn_between_its_arrival_and_its_window_is_removed():
    bench = Bench(WindowRule())
    bench.sent += stories([0])
    bench.read()
    bench.announce()
    bench.commit()
    bench.sent.append(Document("d0", status="canceled"))
    bench.restart()
    assert bench.settle() == []
    assert bench.checker.last_window["removed"] == [{"id": "d0", "reason": "withdrawn"}]


def test_a_correction_is_in_the_assignments_and_a_repeat_changes_nothing():
    bench = Bench(WindowRule())
    bench.sent += stories(range(3))
    bench.settle()
    bench.sent += stories(range(3))
    bench.settle()
    assert bench.checker.seq == 2
    bench.sent.append(Document("d1", "topic corrected"))
    bench.settle()
    assert [each["id"] for each in bench.checker.last_window["assignments"]] == ["d1"]


@pytest.mark.parametrize("restarts", [False, True])
def test_remembered_state_is_bounded_and_traffic_does_not_push_out_a_withdrawal(restarts):
    bench = Bench(WindowRule(5, 5), remembered=10, max_embargoed=2)
    bench.sent.append(Document("killed", version=2, status="canceled"))
    bench.sent += [Document(f"e{number}", "sealed", embargo=at(10**6)) for number in range(3)]
    for first in range(0, 100, 5):
        bench.sent += stories(range(first, first + 5))
        bench.read()
        bench.begin()
        assert len(bench.commit().records) <= 8  # a commit does not grow with the history
        bench.settle()
        if restarts:
            bench.restart()
    bench.sent.append(Document("killed", "late", version=1))
    assert "late" not in bench.settle()
    assert (len(bench.saved.records), len(bench.saved.documents)) == (5 + 10 + 1 + 2, 2)
    assert [each.kind for each in bench.rejections] == ["too_many_embargoes"]
