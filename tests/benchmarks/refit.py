"""Fits the stories' judge to the labelled corpora, and writes worker/stories/judge.json: `make refit`.

The examples are the pairs that grouping really meets, so the fit is repeated on those that the last judge
led to. A pair is a yes if joining it raises B-cubed, and weighs more the more it matters.
"""

import json
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from tests.support.data import STORY_CORPORA, STORY_WINDOW, WIRES, documents, in_time_order, labelled_wire
from tests.support.newsroom import at, words
from tests.support.programs import ROOT
from worker.numeric.kernels import all_cores
from worker.settings import ClusterSettings
from worker.stories.grouping import Grouping
from worker.stories.judge import Judge, by_similarity
from worker.stories.news_time import published_time
from worker.stories.sketches import Rarity, Sketches
from worker.text.texts import review_documents

WIRE_WEIGHT = 3.0
HIDDEN, DECAY, ROUNDS, EXAMPLES, NETWORKS = 16, 3e-4, 1, 2500, 5


class Lesson(NamedTuple):
    corpus: str
    sketches: Sketches
    days: np.ndarray
    events: np.ndarray
    weight: float


def _lesson(corpus, rows, texts, pace, weight=1.0):
    """`pace` multiplies the time between reports. NaN takes the times away."""
    rarity = Rarity()
    rarity.count(texts)
    days = np.array([published_time(row.get("published"), 1e10) or np.nan for row in rows]) / 86400
    events = np.unique([row.get("label", "") for row in rows], return_inverse=True)[1]
    return Lesson(corpus, rarity.sketch(texts), days * pace, events, weight)


def _read(name, most, characters=None):
    whole = labelled_wire(name) if name in WIRES else in_time_order(name)
    rows = [row | {"text": row.get("text", "")[:characters]} for row in whole[:most]]
    return list(zip(rows, review_documents(documents(rows), ClusterSettings()).terms, strict=True))


def _thinned(read, usual, rng):
    """With event sizes as on a general wire: most are one report, and a few are large."""
    room, kept = {}, []
    for number in rng.permutation(len(read)):
        label = read[number][0]["label"]
        room[label] = room.get(label, 1 + int(rng.pareto(1.1) * usual)) - 1
        kept += [number] * (room[label] >= 0)
    return [read[number] for number in sorted(kept[:1200])]


def _invented(rng):
    """Events whose reports are all about equally alike, which no corpus has, among up to 300 lone ones."""
    rows, pool, names = [], int(rng.integers(12, 40)), int(rng.integers(0, 4))
    taken, own, common = int(pool * rng.uniform(0.4, 0.8)), int(rng.integers(0, 20)), words("common", 60)
    sizes = [*rng.choice([3, 8, 20, 40, 90], rng.integers(1, 5)), *[1] * rng.choice([0, 30, 300])]
    for event, size in enumerate(sizes):
        shared = words(event, names + pool)
        for _ in range(size):
            text = [*map(str.capitalize, shared[:names]), *rng.choice(shared[names:], taken, replace=False)]
            text = rng.permutation([*text, *words(rng.random(), own), *rng.choice(common, own // 3)])
            rows.append(
                {"id": str(len(rows)), "text": " ".join(text), "label": event, "published": at(-rng.random())}
            )
    return list(zip(rows, review_documents(documents(rows), ClusterSettings()).terms, strict=True))


def lessons():
    """Each corpus in many guises, so that the judge cannot tell a corpus by its size, pace or crowding."""
    rng, made = np.random.default_rng(0), []

    def add(corpus, read, pace, weight=1.0):
        made.append(_lesson(corpus, *zip(*read, strict=True), pace, weight))

    for name in STORY_CORPORA:
        read = _read(name, 3 * STORY_WINDOW)
        add(name, read[:STORY_WINDOW], 1, 2.0)
        add(name, _thinned(read, 2, rng), 1)
        if name != "en-stories":  # which has only headlines as it is
            add(name, _read(name, 1200, 0 if read[0][0].get("title") else 100), 1, 0.7)
            add(name, _read(name, 1200, 100 if name.startswith("zh") else 300), np.nan, 0.7)
        for size in (30, 300):
            add(name, read[-size:], np.nan, 0.3)
        largest = np.unique([row["label"] for row, _ in read], return_counts=True)
        for label in largest[0][np.argsort(-largest[1])[:2]]:
            add(name, [each for each in read if each[0]["label"] == label][:60], np.nan, 0.1)
        if len(read) > STORY_WINDOW:
            add(name, read[STORY_WINDOW : 2 * STORY_WINDOW], 0.2 if name.startswith("zh") else 8)
            add(name, read[2 * STORY_WINDOW :], np.nan)
            add(name, _thinned(read, 4, rng), 0.2 if name.startswith("zh") else 8)
    # The labelled corpora have little but events. A general wire also has themes, whose reports read alike.
    for name in WIRES:
        add(name, _read(name, None), 1, WIRE_WEIGHT)
        add(name, _read(name, None), np.nan, WIRE_WEIGHT / 3)
        add(name, _read(name, None, 0 if name == "zhtw-leads" else 40), 1, WIRE_WEIGHT / 3)
    for usual, pace in ((4, 1), (20, np.nan)):
        add("zh-events", _thinned(_read("zh-events", None), usual, rng), pace, 0.5)
    # Rows drawn from years of a portal's sections share a subject with many others, and an event with few.
    for name in ("zh-headlines", "zh-sohu", "en-bbc"):
        read = [(row | {"label": row["id"]}, text) for row, text in _read(name, 3000)]
        add(name, read[:1000], np.nan, 0.5)
        add(name, read, 1)
        made[-1] = made[-1]._replace(days=np.linspace(0, 3, len(read)))  # as if they were three days' wire
    for pace in (1, np.nan) * 15:
        add("invented", _invented(rng), pace, 0.07)
    return made


def grouped(lesson, judge, examples=None):
    """Each document's group. `examples` gains the evidence on each pair that is judged, and its true gain."""

    def odds(pairs, features):
        if examples is not None:
            examples.append((features, _gains(lesson.events, grouping, pairs)))
        return judge(features)

    grouping = Grouping(odds)
    rows = grouping.add(lesson.sketches.terms, lesson.sketches.lengths, lesson.days)
    grouping.settle(rows)
    return grouping.kinship.shelves.groups[: len(rows)]


def _gains(events, grouping, pairs):
    """How joining each pair would change the sum of the documents' precisions and recalls."""
    groups = grouping.kinship.shelves.groups[: len(events)]
    counts = csr_array((np.ones(len(events)), (groups, events)))
    sizes, squares, (a, b) = counts.sum(axis=1), (counts * counts).sum(axis=1), pairs.T
    shared = counts[a] * counts[b]
    joined = (squares[a] + squares[b] + 2 * shared.sum(axis=1)) / (sizes[a] + sizes[b])
    precision = joined - squares[a] / sizes[a] - squares[b] / sizes[b]
    return precision + 2 * shared @ (1 / np.maximum(np.bincount(events), 1))


def examples_of(lesson, judge):
    """A sample of the pairs: their evidence, whether to join them, and their weights."""
    met = []
    grouped(lesson, lambda features: judge(features) + 0.3, met)  # a little too far, to see what that costs
    features, gains = map(np.concatenate, zip(*met, strict=True))
    _, distinct = np.unique(features.sum(axis=1), return_index=True)
    features, gains = features[distinct], gains[distinct]
    weights = np.abs(gains) ** 0.7 + 0.05
    chances = np.minimum(1, EXAMPLES * weights / weights.sum())
    taken = np.random.default_rng(0).random(len(gains)) < chances
    weights = (weights / chances)[taken]
    return features[taken], gains[taken] > 0, lesson.weight * weights / max(weights.sum(), 1e-9)


def fit(examples, seed):
    features, answers, weights = (
        np.concatenate(each).astype(np.float32) for each in zip(*examples, strict=True)
    )
    weights /= weights.sum()
    scales = {"mean": features.mean(axis=0), "spread": features.std(axis=0) + 1e-6}
    scaled, width = (features - scales["mean"]) / scales["spread"], features.shape[1]

    def judge_of(flat):
        direct, bias, biases, outputs, inputs = np.split(
            flat.astype(np.float32), np.cumsum([width, 1, HIDDEN, HIDDEN])
        )
        inputs = inputs.reshape(width, HIDDEN)
        return Judge(
            scales | {"direct": direct, "bias": bias, "biases": biases, "outputs": outputs, "inputs": inputs}
        )

    def loss(flat):
        known = judge_of(flat).weights
        hidden = np.tanh(scaled @ known["inputs"] + known["biases"])
        odds = scaled @ known["direct"] + hidden @ known["outputs"] + known["bias"]
        errors = weights * (expit(odds) - answers)
        inner = np.outer(errors, known["outputs"]) * (1 - hidden * hidden)
        slopes = [
            errors @ scaled,
            [errors.sum()],
            inner.sum(axis=0),
            errors @ hidden,
            (scaled.T @ inner).ravel(),
        ]
        total = float(weights @ (np.logaddexp(0, odds) - answers * odds)) + DECAY / 2 * flat @ flat
        return total, np.concatenate(slopes) + DECAY * flat

    start = np.random.default_rng(seed).normal(0, 0.1, (width + 2) * HIDDEN + width + 1)
    return judge_of(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x)


@all_cores()
def taught(chosen):
    """A judge that has seen only these lessons. The first one goes by similarity alone."""

    examples = [examples_of(each, lambda features: by_similarity(features, 0.2)) for each in chosen]
    for seed in range(ROUNDS):
        judge = fit(examples, seed)
        examples += [examples_of(each, judge) for each in chosen]
    return _mean([fit(examples, seed).weights for seed in range(NETWORKS)])


def _mean(networks):
    """One wider network that gives their mean, which depends far less on where each fit started."""
    joined = {
        name: np.concatenate([each[name] for each in networks], axis=-1)
        for name in ("inputs", "biases", "outputs")
    }
    means = {
        name: np.mean([each[name] for each in networks], axis=0) for name in networks[0] if name not in joined
    }
    return Judge(means | joined | {"outputs": joined["outputs"] / len(networks)})


if __name__ == "__main__":
    fitted = {name: each.astype(float).round(4).tolist() for name, each in taught(lessons()).weights.items()}
    lines = (f' "{name}": {json.dumps(values)}' for name, values in fitted.items())
    (ROOT / "worker/stories/judge.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
