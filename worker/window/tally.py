"""What happened between two commits, for metrics and logs."""

from collections import Counter
from dataclasses import dataclass, field

from worker.model import Metrics


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    rejections: Counter[str] = field(default_factory=Counter)  # by kind
    lost: int = 0
    announced: list[float] = field(default_factory=list)  # the arrival time of each document
    clustered: list[float] = field(default_factory=list)
    windows: list[Metrics] = field(default_factory=list)
