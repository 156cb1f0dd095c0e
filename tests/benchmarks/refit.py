"""Fits the stories' judge to the lessons, and writes worker/stories/judge.json: `make refit`.

First a logistic regression finds what tells events apart. Each lesson has its own intercept there, so no
weight can serve to recognise a corpus. Then each lesson is grouped at several intercepts, and the leniency is
fitted so that a feed's crowding picks an intercept at which B-cubed is high.
"""

import copy
import json
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from tests.benchmarks.lessons import Lesson, lessons
from tests.support.programs import ROOT
from worker.evaluation.story_scores import b_cubed
from worker.numeric.kernels import all_cores
from worker.stories.crowding import MEASURES
from worker.stories.evidence import FEATURES
from worker.stories.grouping import Grouping
from worker.stories.judge import Judge, Weights
from worker.stories.kinship import Kinship

EXAMPLES = 1200  # pairs from each lesson
# Penalties on the weights of standardised features, those of the measures of crowding, and the leniency.
DECAY, CROWDING_DECAY, LENIENCY_DECAY = 0.02, 3e-4, 1e-3
FREE = ("similarity", "smaller size", "larger size")  # of any penalty
SHIFTS = np.linspace(-1.5, 2.1, 7)  # the intercepts that are tried, about the mean one


class Study(NamedTuple):
    """A lesson with its documents linked, and a sample of the pairs that grouping meets in it."""

    lesson: Lesson
    kinship: Kinship
    features: np.ndarray
    answers: np.ndarray  # whether joining the pair raises B-cubed
    weights: np.ndarray  # more, the more that matters


def _fixed(slopes, intercept):
    """A judge that is as strict on every feed."""
    features = dict(zip(FEATURES, map(float, slopes), strict=True))
    return Judge(Weights(features, float(intercept), 0.0, dict.fromkeys(MEASURES, 0.0), 0.0))


def grouped(kinship, judge, met=None):
    """Each document's group. `met` gains each round's groups, pairs and evidence."""

    def odds(pairs, evidence):
        if met is not None:
            met.append((groups.copy(), pairs, evidence))
        return judge(evidence)

    grouping = Grouping(odds)
    vars(grouping.kinship).update(vars(kinship), shelves=copy.deepcopy(kinship.shelves))
    groups = grouping.kinship.shelves.groups[: kinship.count]
    grouping.settle(range(kinship.count))
    return groups


def _gains(events, groups, pairs):
    """How joining each pair would change the sum of the documents' precisions and recalls."""
    counts = csr_array((np.ones(len(events)), (groups, events)))
    sizes, squares, (a, b) = counts.sum(axis=1), (counts * counts).sum(axis=1), pairs.T
    shared = counts[a] * counts[b]
    joined = (squares[a] + squares[b] + 2 * shared.sum(axis=1)) / (sizes[a] + sizes[b])
    precision = joined - squares[a] / sizes[a] - squares[b] / sizes[b]
    return precision + 2 * shared @ (1 / np.maximum(np.bincount(events), 1))


def _examples(events, kinship):
    """The pairs are those of a grouping by similarity alone, which goes too far, to see what that costs."""
    met = []
    grouped(kinship, _fixed([3] + [0] * (len(FEATURES) - 1), -3 * np.log(0.16)), met)
    features = np.concatenate([evidence[:, : len(FEATURES)] for _, _, evidence in met])
    gains = np.concatenate([_gains(events, groups, pairs) for groups, pairs, _ in met])
    _, distinct = np.unique(features[:, :3].sum(axis=1), return_index=True)
    features, gains = features[distinct], gains[distinct]
    weights = np.abs(gains) ** 0.7 + 0.05
    chances = np.minimum(1, EXAMPLES * weights / weights.sum())
    taken = np.random.default_rng(0).random(len(gains)) < chances
    weights = (weights / chances)[taken]
    return features[taken], gains[taken] > 0, weights / max(weights.sum(), 1e-9)


def study(lesson):
    kinship = Kinship()
    kinship.add(*lesson.sketches, lesson.days)
    labelled = lesson.events.min() >= 0
    return Study(lesson, kinship, *(_examples(lesson.events, kinship) if labelled else np.zeros((3, 0))))


def _slopes(studies):
    """The features' weights, and the mean of the lessons' intercepts."""
    mixed = [each for each in studies if 0.03 < each.answers @ each.weights < 0.97]
    shares = np.array([each.lesson.weight for each in mixed]) / sum(each.lesson.weight for each in mixed)
    features = np.concatenate([each.features for each in mixed])
    answers = np.concatenate([each.answers for each in mixed])
    weights = np.concatenate([each.weights * share for each, share in zip(mixed, shares, strict=True)])
    owners = np.arange(len(mixed)).repeat([len(each.answers) for each in mixed])
    mean, width = weights @ features, len(FEATURES)
    spread = np.sqrt(weights @ (features - mean) ** 2)
    scaled, decays = (features - mean) / spread, DECAY * ~np.isin(FEATURES, FREE)

    def loss(flat):
        slopes, odds = flat[:width], scaled @ flat[:width] + flat[width:][owners]
        errors = weights * (expit(odds) - answers)
        total = weights @ (np.logaddexp(0, odds) - answers * odds) + decays @ slopes**2 / 2
        return total, np.concatenate([errors @ scaled + decays * slopes, np.bincount(owners, errors)])

    flat = minimize(loss, np.zeros(width + len(mixed)), jac=True, method="L-BFGS-B").x
    return flat[:width] / spread, shares @ flat[width:] - flat[:width] / spread @ mean


def score(each, judge):
    labelled = each.lesson.events >= 0
    return b_cubed(each.lesson.events[labelled], grouped(each.kinship, judge)[labelled])


def _leniency(studies, scores):
    """From each lesson's B-cubed at the SHIFTS: the least shift, its range, and the logistic's weights."""
    shares = np.array([each.lesson.weight for each in studies]) / sum(each.lesson.weight for each in studies)
    measures, curves = (
        np.array([each.kinship.crowding for each in studies]),
        PchipInterpolator(SHIFTS, scores.T),
    )
    mean = shares @ measures
    spread = np.sqrt(shares @ (measures - mean) ** 2)

    def loss(flat):
        (least, most, offset), slopes = flat[:3], flat[3:]
        shifts = least + (most - least) * expit((measures - mean) / spread @ slopes + offset)
        penalty = CROWDING_DECAY * slopes @ slopes + LENIENCY_DECAY * (most - least) ** 2
        return penalty / 2 - shares @ curves(shifts).diagonal()

    bounds = [(SHIFTS[0], SHIFTS[-1])] * 2 + [(None, None)] * (1 + len(MEASURES))
    least, most, offset, *slopes = minimize(
        loss, [-0.5, 1.5, 0] + [0] * len(MEASURES), bounds=bounds, tol=1e-9
    ).x
    return least, most - least, slopes / spread, offset - slopes / spread @ mean


@all_cores()
def taught(studies):
    """A judge that has seen only these lessons."""
    slopes, intercept = _slopes(studies)
    scores = np.array([[score(each, _fixed(slopes, intercept + by)) for by in SHIFTS] for each in studies])
    least, leniency, crowding, offset = _leniency(studies, scores)
    features, crowding = (
        dict(zip(names, values.round(3).tolist(), strict=True))
        for names, values in ((FEATURES, slopes), (MEASURES, crowding))
    )
    strictest, leniency, offset = np.round([intercept + least, leniency, offset], 3).tolist()
    return Judge(Weights(features, strictest, leniency, crowding, offset))


if __name__ == "__main__":
    fitted = msgspec.to_builtins(taught(list(map(study, lessons()))).weights)
    (ROOT / "worker/stories/judge.json").write_text(json.dumps(fitted, indent=2) + "\n")
