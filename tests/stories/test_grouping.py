"""Groups on the shelves, against plain sets and dense vectors."""

import random

import numpy as np
import pytest

from tests.support.newsroom import reports, strangers, words
from worker.model import Document
from worker.settings import ClusterSettings
from worker.stories.grouping import Grouping
from worker.stories.judge import fitted_judge
from worker.stories.kinship import SAMPLE
from worker.stories.sketches import BUCKET_SHIFT, BUCKETS, FULL_WEIGHT, Rarity
from worker.text.texts import review_documents


def filed(documents):
    texts, rarity = review_documents(documents, ClusterSettings()).terms, Rarity()
    rarity.count(texts)
    grouping = Grouping(lambda _, evidence: fitted_judge()(evidence))
    grouping.add(*rarity.sketch(texts), np.full(len(texts), np.nan))
    return grouping


def mean_vector(terms):
    return (
        np.bincount(terms.ravel() >> BUCKET_SHIFT, terms.ravel() & FULL_WEIGHT, BUCKETS)
        / FULL_WEIGHT
        / len(terms)
    )


@pytest.mark.parametrize("seed", range(4))
def test_members_samples_and_cohesions_stay_true_through_any_changes(seed):
    rng, grouping = (
        random.Random(seed),
        filed([*reports("a", range(70)), *reports("b", range(9)), *strangers(20)]),
    )
    kinship, live = grouping.kinship, list(range(99))
    for _ in range(30):
        groups = sorted(set(kinship.shelves.groups[live].tolist()))
        group, action = rng.choice(groups), rng.choice(["settle", "join", "take apart", "remove"])
        if action == "settle":
            grouping.settle(groups)
        elif action == "join":
            grouping.join({group, rng.choice(groups)})
        elif action == "take apart":
            grouping.take_apart(group, grouping.members[group][::2])
        else:
            grouping.remove([live.pop(rng.randrange(len(live)))])

        shelves = kinship.shelves
        for group in set(shelves.groups[live].tolist()):
            rows = [row for row in live if shelves.groups[row] == group]
            sample = shelves.samples[group, : min(len(rows), SAMPLE)].tolist()
            assert grouping.members[group] == rows and rows[-1] == group
            assert sample == sorted(set(sample).intersection(rows)) and (sample[0], sample[-1]) == (
                rows[0],
                group,
            )
            mean = mean_vector(shelves.terms[sample])
            assert shelves.cohesions[group] == pytest.approx(mean @ mean, abs=0.01)
        assert not (kinship.scratch.any() or kinship.scores.any() or kinship.marks.any())


def test_crowding_is_the_share_of_documents_with_many_close_kin():
    def told(event, count):
        return [
            Document(f"{event}{n}", text=" ".join(words(event, 12) + words(f"{event}{n}", 4)))
            for n in range(count)
        ]

    crowded, _ = filed([*told("large", 40), *told("small", 5), *strangers(155)]).kinship.crowding
    assert crowded == pytest.approx(40 / 200)
