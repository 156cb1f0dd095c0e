"""Judges a feed by its public keys alone. It imports nothing from the product."""

import json
import math
from collections import Counter
from datetime import datetime, timedelta

from tests.support.workers import eventually

_MOST_LAG = 50  # windows
TOPICS = {
    "flood": "river rain levee rescue boats villages evacuated",
    "rates": "bank inflation bonds yields lending currency",
    "final": "striker goal penalty coach stadium league",
    "orbit": "rocket launch satellite crew capsule booster",
}


def key(name, feed="news"):
    return f"wirecluster:{{{feed}}}:{name}"


def story(number):
    topic, words = list(TOPICS.items())[number % len(TOPICS)]
    own = " ".join(f"w{number * prime % 997}x" for prime in (3, 5, 7, 11, 13, 17))
    return {"id": f"d{number}", "title": f"{topic} report {number}", "text": f"{words} {own}"}


def send(client, numbers, feed="news"):
    """Adds a story for each number, and returns their ids."""
    pipeline = client.pipeline(transaction=False)
    for number in numbers:
        pipeline.xadd(key("in", feed), story(number))
    pipeline.execute()
    return [f"d{number}" for number in numbers]


def snapshot(client, feed="news"):
    return json.loads(client.get(key("snapshot", feed)) or "null")


def in_window(client, feed="news"):
    return [each["id"] for each in (snapshot(client, feed) or {"documents": []})["documents"]]


def updates(client, feed="news"):
    return [json.loads(fields[b"json"]) for _, fields in client.xrange(key("updates", feed))]


def rejected(client, feed="news"):
    return [fields for _, fields in client.xrange(key("rejected", feed))]


def is_told(story, told):
    """Whether it is the story of an update, only cooled since. Heat halves in six hours."""
    age = datetime.fromisoformat(story["heat_at"]) - datetime.fromisoformat(told["heat_at"])
    cooled = math.isclose(story["heat"], told["heat"] / 2 ** (age / timedelta(hours=6)), rel_tol=0.01)
    return cooled and story | {"heat": 0, "heat_at": 0} == told | {"heat": 0, "heat_at": 0}


class Checker:
    """Follows the updates as a subscriber would, asserting each promise as it goes."""

    def __init__(self):
        self.seq = 0
        self.after = "0-0"
        self.view = {}  # each document's topic, after every update
        self.window = {}  # after the window updates only
        self.kin = {}  # each document's story and original, after every update
        self.stories = {}  # of the last window
        self.history = {}  # each document's last story in a window, until it is withdrawn
        self.withdrawn = set()
        self.unsaved = {}  # by its seq, each window since the snapshot's, as a snapshot must show it
        self.last_window = None
        self.announced = Counter()
        self.entered = Counter()
        self.removed = Counter()

    def apply(self, update):
        assert update["seq"] == self.seq + 1, f"seq went from {self.seq} to {update['seq']}"
        self.seq += 1
        assignments = {each["id"]: each["cluster"] for each in update["assignments"]}
        assert len(assignments) == len(update["assignments"])
        clusters = {
            each["id"]
            for each in (update if update["type"] == "window" else self.last_window or {}).get("clusters", [])
        }
        assert set(assignments.values()) <= clusters | {None}
        self.kin |= {each["id"]: (each["story"], each["duplicate_of"]) for each in update["assignments"]}
        self.withdrawn.difference_update(assignments)
        if update["type"] == "arrival":
            assert set(update) == {"schema", "feed", "seq", "type", "time", "assignments", "update_id"}
            assert not any(id_ in self.view for id_ in assignments), "announced twice"
            self.announced.update(list(assignments))
            self.view |= assignments
            return
        self._remove(update["removed"], assignments)
        self.entered.update(id_ for id_ in assignments if id_ not in self.window)
        self.view |= assignments
        self.window |= assignments
        self._apply_stories(update)
        self.last_window = update
        self.unsaved[self.seq] = (update, dict(self.view), dict(self.window), dict(self.kin), self.stories)

    def _remove(self, removals, assignments):
        for each in removals:
            id_, withdrawn = each["id"], each["reason"] == "withdrawn"
            assert id_ in self.view or (withdrawn and id_ in self.history), "removed, but never had"
            assert id_ not in assignments
            for table in (self.view, self.window, self.kin):
                table.pop(id_, None)
            self.removed[id_] += 1
            if withdrawn:
                self.history.pop(id_, None)
                self.withdrawn.add(id_)

    def _apply_stories(self, update):
        for event in update["story_events"]:
            if event["type"] == "merged":
                heirs = dict.fromkeys(event["from"], event["to"][0])
                self.history |= {id_: heirs[story] for id_, story in self.history.items() if story in heirs}
        self.history |= {each["id"]: each["story"] for each in update["assignments"]}
        for each in update["stories"]:
            assert each != self.stories.get(each["id"]), "a story that has not changed"
        present = {self.kin[id_][0] for id_ in self.window}
        stories = self.stories | {each["id"]: each for each in update["stories"]}
        self.stories = {id_: each for id_, each in stories.items() if id_ in present}
        named = [each[name] for each in update["stories"] for name in ("first", "latest", "representative")]
        named += [id_ for each in update["clusters"] for id_ in each["representatives"]]
        assert self.withdrawn.isdisjoint(named), "a label names a withdrawn document"
        assert {self.kin[id_][1] for id_ in self.window} <= {None, *self.window}, "an original has left"

    def compare(self, snapshot):
        """Only the snapshot of a large window may lag, and not behind a withdrawal."""
        update, view, window, kin, stories = self.unsaved[snapshot["seq"]]
        self.unsaved = {seq: each for seq, each in self.unsaved.items() if seq >= snapshot["seq"]}
        for later, _, documents, *_ in list(self.unsaved.values())[1:]:
            assert len(documents) > 2000 and all(each["reason"] == "expired" for each in later["removed"])
        documents = {each["id"]: each["cluster"] for each in snapshot["documents"]}
        provisional = {each["id"]: each["cluster"] for each in snapshot["provisional"]}
        assert (documents | provisional, documents) == (view, window), "the updates do not add up"
        listed = [*snapshot["documents"], *snapshot["provisional"]]
        assert {each["id"]: (each.get("story"), each["duplicate_of"]) for each in listed} == kin
        assert all(is_told(each, stories[each["id"]]) for each in snapshot["stories"]), "a story was not told"
        sizes = Counter(each["story"] for each in snapshot["documents"] if "story" in each)
        told = {each["id"]: each["size"] for each in snapshot["stories"]}
        assert all(size <= told.get(id_, 1) for id_, size in sizes.items()) and told.keys() <= sizes.keys()
        assert view.keys().isdisjoint(snapshot["withdrawn"])
        for name in ("seq", "time", "clusters", "update_id", "epoch"):
            assert snapshot[name] == update[name]

    def follow(self, client, feed="news"):
        """Reads what is new, and holds it against the snapshot of the same instant."""
        pipeline = client.pipeline(transaction=True)
        pipeline.xrange(key("updates", feed), f"({self.after}").get(key("snapshot", feed))
        entries, stored = pipeline.execute()
        window = self.last_window
        for id_, fields in entries:
            update = json.loads(fields[b"json"])
            self.apply(update)
            self.after = id_.decode()
            assert update["update_id"] == self.after
            if len(self.unsaved) > _MOST_LAG:
                del self.unsaved[min(self.unsaved)]
        if self.last_window is not window:
            self.compare(json.loads(stored))
        return self


def check(client, ids, feed="news", seconds=90, checker=None):
    """Waits until each document, sent once, is clustered or rejected; then asserts that it was only once."""
    checker = checker or Checker()

    def accounted():
        checker.follow(client, feed)
        refused = Counter(fields.get(b"id", b"").decode() for fields in rejected(client, feed))
        done = all(id_ in checker.entered or id_ in refused for id_ in ids) and checker.view == checker.window
        return done and [refused]

    (refused,) = eventually(accounted, seconds)
    assert checker.entered + refused == Counter(ids)
    assert all(checker.announced[id_] == 1 for id_ in checker.entered)
    windows = [json.loads(fields[b"json"])["seq"] for _, fields in client.xrange(key("metrics", feed))]
    assert windows == sorted(set(windows))
    assert checker.last_window is None or checker.last_window["seq"] in windows
    return checker
