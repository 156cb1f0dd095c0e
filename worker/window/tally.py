"""What happened between two commits, for metrics and logs."""

from collections import Counter
from dataclasses import dataclass, field

from worker.model import Window

# Each input entry ends as exactly one of these.
OUTCOMES = ("clustered", "rejected", "unchanged", "superseded", "withdrawal", "notice")


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    rejections: Counter[str] = field(default_factory=Counter)  # by kind
    lost: int = 0
    lost_rejections: int = 0  # trimmed from the rejected stream
    held: int = 0  # documents that began to wait for a notice
    kept_out: int = 0  # texts that came for a canceled id
    announced: list[float] = field(default_factory=list)  # the arrival time of each document
    clustered: list[float] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)
