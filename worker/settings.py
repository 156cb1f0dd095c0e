"""Settings of the clustering itself, checked when they are made."""

from dataclasses import dataclass
from typing import Literal

from worker.errors import SettingsError

MAX_WINDOW = 200_000
MAX_CLUSTERS = 1_000

Segmenter = Literal["rjieba", "jieba"]


@dataclass(frozen=True)
class ClusterSettings:
    """What `run`, `cluster` and Python callers may choose. The words are given, not their files."""

    clusters: int | None = None  # None chooses the number automatically
    segmenter: Segmenter = "rjieba"  # both name the one dictionary and method that is used
    dictionary: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()
    encoder: str | None = None

    def __post_init__(self) -> None:
        if self.clusters is not None and not 1 <= self.clusters <= MAX_CLUSTERS:
            raise SettingsError(f"clusters must be auto, or from 1 to {MAX_CLUSTERS}, not {self.clusters}")
        if self.segmenter not in ("rjieba", "jieba"):
            raise SettingsError(f"segmenter must be rjieba or jieba, not {self.segmenter!r}")
