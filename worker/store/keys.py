"""The name of every key. The braces are a Cluster hash tag, which keeps a feed's keys on one server."""

import re

from worker.errors import SettingsError

GROUP = "wirecluster"  # the consumer group that mirrors the worker's place in the input
INPUT_PATTERN = "wirecluster:{*}:in"

_NAME = re.compile(r"\w[\w.:-]{0,99}")
_INPUT = re.compile(rf"wirecluster:\{{({_NAME.pattern})\}}:in")


class Keys:
    """The keys of one feed."""

    def __init__(self, feed: str) -> None:
        if not _NAME.fullmatch(feed):
            raise SettingsError(
                f"a feed's name is 1 to 100 letters, digits, '_', '.', ':' or '-', not {feed[:120]!r}"
            )
        self.feed = feed
        self.prefix = f"wirecluster:{{{feed}}}:"

        self.input = self.prefix + "in"
        self.updates = self.prefix + "updates"
        self.snapshot = self.prefix + "snapshot"
        self.metrics = self.prefix + "metrics"
        self.rejected = self.prefix + "rejected"

        # Private to the workers.
        self.state = self.prefix + "state"
        self.lease = self.prefix + "lease"
        self.workers = self.prefix + "workers"
        self.clock = self.prefix + "clock"  # exists only inside the lease's script
        self.past = self.prefix + "past"  # the ledger's ids that have left the window

        # Private to senders, and to `notify`.
        self.senders = self.prefix + "senders"  # each sender's last batch
        self.seen = self.prefix + "seen:1"  # the pollers' marks; the number is that of their format
        self.notify = self.prefix + "notify"  # a hash, with each webhook's place in the updates

        # Written by the workers, and open to readers. store/archive/stored.py says what they hold.
        self.bundles = self.prefix + "archive:bundles"
        self.seals = self.prefix + "archive:seals"
        self.documents = self.prefix + "archive:documents"
        self.stories = self.prefix + "archive:stories"
        self.topics = self.prefix + "archive:topics"
        self.by_heat = self.prefix + "archive:by-heat"
        self.by_time = self.prefix + "archive:by-time"
        self.keywords = self.prefix + "archive:keywords"
        self.archive = {  # each of them, with its type
            **dict.fromkeys((self.bundles, self.seals, self.documents, self.stories, self.topics), "hash"),
            **dict.fromkeys((self.by_heat, self.by_time, self.keywords), "zset"),
        }


def feed_of(input_key: bytes) -> str | None:
    """The feed whose input stream has this name, if any."""
    match = _INPUT.fullmatch(input_key.decode(errors="replace"))
    return match[1] if match else None
