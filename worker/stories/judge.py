"""The log odds that two groups are one story: a small neural network over their evidence.

No one threshold of similarity serves both headlines and long articles, or both rare events and crowded
ones. The weights in judge.json are written by `make refit`.
"""

import functools
from importlib.resources import files

import msgspec
import numpy as np

from worker.numeric.kernels import Floats

_SURE = 0.6  # a similarity above which a pair joins anyway, since the network may err on news unlike its own


def by_similarity(features: Floats, threshold: float) -> Floats:
    """(m,) log odds from the first feature alone."""
    return np.asarray(4 * np.log(features[:, 0] / np.float32(threshold)))


class Judge:
    """A linear model, corrected by one hidden layer."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights

    def __call__(self, features: Floats) -> Floats:
        """(m,) log odds, from (m, f) features."""
        weights = self.weights
        scaled = (features - weights["mean"]) / weights["spread"]
        hidden = np.tanh(scaled @ weights["inputs"] + weights["biases"])
        odds = scaled @ weights["direct"] + hidden @ weights["outputs"] + weights["bias"]
        return np.asarray(np.maximum(odds, by_similarity(features, _SURE)))


@functools.cache
def fitted_judge() -> Judge:
    stored = msgspec.json.decode(files("worker.stories").joinpath("judge.json").read_bytes())
    return Judge({name: np.array(values, np.float32) for name, values in stored.items()})
