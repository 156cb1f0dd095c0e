"""The log odds that two groups are one story: a weighted sum of their evidence, and the feed's leniency.

The same evidence tells events apart on every feed, but feeds differ in how much a story holds. One that
follows a few running stories wants a lenient judge, and a general wire a strict one. `make refit` writes
the weights in judge.json.
"""

import functools
from importlib.resources import files

import msgspec
import numpy as np

from worker.numeric.kernels import Floats, leaf
from worker.stories.crowding import MEASURES
from worker.stories.evidence import FEATURES

_SURE = 0.6  # a similarity above which a pair joins anyway, since the weights may err on unusual news
_WIDTH = len(FEATURES)


class Weights(msgspec.Struct):
    features: dict[str, float]
    strictest: float  # the log odds that are added on the strictest of feeds
    leniency: float  # and how much more on the most lenient
    # How far a feed is from the one to the other is a logistic function of its crowding.
    crowding: dict[str, float]
    offset: float


class Judge:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        slopes = [*map(weights.features.__getitem__, FEATURES), *map(weights.crowding.__getitem__, MEASURES)]
        self._slopes = np.array(slopes, np.float32)

    def __call__(self, evidence: Floats) -> Floats:
        """(m,) log odds, from m rows of evidence."""
        odds, weights = np.empty(len(evidence), np.float32), self.weights
        _judge(evidence, self._slopes, weights.offset, weights.strictest, weights.leniency, odds)
        return odds


@leaf
def _judge(
    evidence: Floats, slopes: Floats, offset: float, strictest: float, leniency: float, odds: Floats
) -> None:
    for pair in range(len(odds)):
        total, crowding = strictest, offset
        for column in range(_WIDTH):
            total += slopes[column] * evidence[pair, column]
        for column in range(_WIDTH, len(slopes)):
            crowding += slopes[column] * evidence[pair, column]
        total += leniency / (1 + np.exp(-crowding))
        odds[pair] = max(total, 3 * (evidence[pair, 0] - np.log(_SURE)))


@functools.cache
def fitted_judge() -> Judge:
    stored = files("worker.stories").joinpath("judge.json").read_bytes()
    return Judge(msgspec.json.decode(stored, type=Weights))
