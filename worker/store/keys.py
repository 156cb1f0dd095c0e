"""Every key's name. The braces are a Cluster hash tag, which keeps a feed's keys on one server."""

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


def feed_of(input_key: bytes) -> str | None:
    """The feed whose input stream has this name, if any."""
    match = _INPUT.fullmatch(input_key.decode(errors="replace"))
    return match[1] if match else None
