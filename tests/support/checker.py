"""Judges a feed by its public keys alone. It imports nothing from the product."""

import json
from collections import Counter

from tests.support.workers import eventually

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


class Checker:
    """Follows the updates as a subscriber would, asserting each promise as it goes."""

    def __init__(self):
        self.seq = 0
        self.after = "0-0"
        self.view = {}  # after every update
        self.window = {}  # after the window updates only
        self.at_window = ({}, {})  # both, as of the last window update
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
        if update["type"] == "arrival":
            assert set(update) == {"schema", "feed", "seq", "type", "time", "assignments", "update_id"}
            assert not any(id_ in self.view for id_ in assignments), "announced twice"
            self.announced.update(list(assignments))
            self.view |= assignments
            return
        for each in update["removed"]:
            assert each["id"] in self.view and each["id"] not in assignments
            del self.view[each["id"]]
            self.window.pop(each["id"], None)
            self.removed[each["id"]] += 1
        self.entered.update(id_ for id_ in assignments if id_ not in self.window)
        self.view |= assignments
        self.window |= assignments
        self.last_window, self.at_window = update, (dict(self.view), dict(self.window))

    def compare(self, snapshot):
        documents = {each["id"]: each["cluster"] for each in snapshot["documents"]}
        provisional = {each["id"]: each["cluster"] for each in snapshot["provisional"]}
        assert (documents | provisional, documents) == self.at_window, "the updates do not add up"
        for name in ("seq", "time", "clusters"):
            assert snapshot[name] == self.last_window[name]

    def follow(self, client, feed="news"):
        """Reads what is new, and holds it against the snapshot of the same instant."""
        pipeline = client.pipeline(transaction=True)
        pipeline.xrange(key("updates", feed), f"({self.after}").get(key("snapshot", feed))
        entries, stored = pipeline.execute()
        window_id = None
        for id_, fields in entries:
            self.apply(json.loads(fields[b"json"]))
            self.after = id_.decode()
            if self.last_window and self.last_window["seq"] == self.seq:
                window_id = self.after
        if window_id:
            self.compare(json.loads(stored))
            assert json.loads(stored)["update_id"] == window_id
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
