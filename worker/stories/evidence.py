"""What can be said for and against two groups of documents being one story."""

from typing import NamedTuple

import numpy as np

from worker.numeric.kernels import Floats, Ints, kernel, leaf
from worker.stories.crowding import MEASURES
from worker.stories.kinship import KIN, PROFILE, SAMPLE, Kinship, Shelves
from worker.stories.sketches import BUCKET_SHIFT, FULL_WEIGHT, IN_TITLE, IS_NAME, Packed, weight_of

# The columns of a pair's features. After any change to them, run `make refit`.
FEATURES = (
    "similarity",  # its logarithm
    "smaller size",  # logarithms too
    "larger size",
    "pull",  # the share of the smaller group's outward links that lead to the larger
    "best link",  # the cosine of the closest two documents
    "titles",  # how much of each one's titles the other has
    "one term",  # the share of the similarity that comes from a single term
    "crowd",  # how like its last kin a document is, in the group that is less crowded
    "closer in time",  # than their other kin are. This and the next are 0 without the senders' times
    "same period",
)
_WIDTH = len(FEATURES)

_CANDIDATES = 3  # for each group, the others to which it has most links
# The similarity is the mean cosine across two groups, over the product of their cohesions to this power.
_COHESION_POWER = 0.3  # at 0.5 loose groups would snowball, and at 0 large ones would never finish joining
_LEAST_SIMILARITY = 0.09
# Two typhoons read alike, but once each has so many reports they show themselves to be lookalikes.
_ESTABLISHED = 6
_STRONG_LEAD, _RIVAL_LEAD = (
    0.15,
    0.3,
)  # each has a name of this mean weight, of which the other has this little
_TIGHT, _COPIES, _SEAM = 0.36, 0.7, 1.6  # or mean cosines within each that are so many times that across
_LARGE = 100  # documents, beyond which a group's size says no more
_MOST_CROWD = 0.14  # a closer crowd is as often one large story, which could otherwise never start
_GAP_DAYS = 2  # between linked documents, at which they are half as close in time as can be
_UNIT = FULL_WEIGHT**2  # a cosine of 1, as a sum of products of packed weights


class _Links(NamedTuple):
    """From a group's sample, as means over its rows. A link's weight is the square of its cosine."""

    toward: float  # the weight of its links to the other group
    outward: float  # and of those to any other
    timely_toward: float  # the same two, with each link counted by how close in time its ends are
    timely_outward: float
    best: float
    crowd: float
    day: float
    spread: float  # of its days


def evidence(kinship: Kinship, groups: Ints) -> tuple[Ints, Floats]:
    """The groups' likely partners, as pairs (m, 2) with the smaller first, and a row of numbers for each.

    A row has the pair's FEATURES, and then the feed's MEASURES of crowding.
    """
    most = len(groups) * _CANDIDATES
    pairs, features = np.empty((most, 2), np.int32), np.empty((most, _WIDTH + len(MEASURES)), np.float32)
    count = _measure(kinship.shelves, groups, kinship.scratch, kinship.scores, pairs, features)
    features[:count, _WIDTH:] = kinship.crowding
    return pairs[:count], features[:count]


@kernel
def _measure(
    shelves: Shelves, groups: Ints, ours: Packed, pulls: Floats, pairs: Ints, features: Floats
) -> int:
    """Fills the last two arrays, and returns the number of pairs. `ours` and `pulls` are scratch."""
    count, linked = np.int64(0), np.empty(SAMPLE * KIN + 1, np.uint32)
    profiles, sizes = shelves.profiles, shelves.sizes
    for number in range(len(groups)):
        group, found = np.uint32(groups[number]), np.uint32(0)
        for member in range(min(sizes[group], SAMPLE)):
            row = np.uint32(shelves.samples[group, member])
            for place in range(KIN):
                other, cosine = shelves.groups[shelves.kin[row, place]], shelves.likeness[row, place]
                if cosine > 0 and other >= 0 and other != group:
                    linked[found] = other
                    found = np.uint32(found + (pulls[np.uint32(other)] == 0))
                    pulls[np.uint32(other)] += cosine * cosine * cosine
        for place in range(PROFILE):
            ours[np.uint32(profiles[group, place] >> BUCKET_SHIFT)] = profiles[group, place]

        for _ in range(min(int(found), _CANDIDATES)):
            partner = linked[0]
            for place in range(found):
                partner = linked[place] if pulls[linked[place]] > pulls[partner] else partner
            pulls[partner], product = 0, 0
            for place in range(PROFILE):
                term = profiles[partner, place]
                product += (term & FULL_WEIGHT) * (ours[np.uint32(term >> BUCKET_SHIFT)] & FULL_WEIGHT)
            cohesion = shelves.cohesions[group] * shelves.cohesions[partner]
            similarity = np.log(np.float32(product / _UNIT + 1e-9)) - _COHESION_POWER * np.log(cohesion)
            if similarity > np.log(_LEAST_SIMILARITY):
                turned = sizes[group] > sizes[partner] or (sizes[group] == sizes[partner] and group < partner)
                a, b = (partner, group) if turned else (group, partner)
                if sizes[a] < _ESTABLISHED or not _are_lookalikes(shelves, a, b, product / _UNIT):
                    titles, strongest = _compare_terms(profiles, group, partner, ours)
                    pairs[count, 0], pairs[count, 1] = a, b
                    _fill(features, count, shelves, a, b, similarity, titles, float(strongest / product))
                    count += 1

        for place in range(found):
            pulls[linked[place]] = 0
        for place in range(PROFILE):
            ours[np.uint32(profiles[group, place] >> BUCKET_SHIFT)] = 0
    return int(count)


@leaf
def _are_lookalikes(shelves: Shelves, a: np.uint32, b: np.uint32, across: float) -> bool:
    """Whether two groups are plainly two events of one kind. `across` is the mean cosine between them."""
    ours, theirs = _within(shelves, a), _within(shelves, b)
    if min(ours, theirs) > _TIGHT and max(ours, theirs) < _COPIES and ours * theirs > (_SEAM * across) ** 2:
        return True
    return _has_own_lead(shelves.profiles, a, b) and _has_own_lead(shelves.profiles, b, a)


@leaf
def _within(shelves: Shelves, group: np.uint32) -> float:
    """The mean cosine between different rows of a group."""
    sampled = min(shelves.sizes[group], SAMPLE)
    return float((shelves.cohesions[group] * sampled - 1) / (sampled - 1))


@leaf
def _has_own_lead(profiles: Packed, group: np.uint32, other: np.uint32) -> bool:
    """Whether a group has a strong lead name that the other nearly lacks."""
    lead = np.uint32(0)
    for place in range(PROFILE):
        if profiles[group, place] & IS_NAME and weight_of(profiles[group, place]) > weight_of(lead):
            lead = profiles[group, place]
    for place in range(PROFILE):
        term = profiles[other, place]
        if term >> BUCKET_SHIFT == lead >> BUCKET_SHIFT and weight_of(term) > _RIVAL_LEAD * weight_of(lead):
            return False
    return bool(weight_of(lead) > _STRONG_LEAD)


@leaf
def _compare_terms(
    profiles: Packed, group: np.uint32, other: np.uint32, ours: Packed
) -> tuple[float, np.int64]:
    """How far two groups share their titles, and the largest product of a term's weights in the two.

    `ours` has the first group's terms by bucket.
    """
    title = shared = other_title = other_shared = strongest = np.int64(0)
    for place in range(PROFILE):
        own, term = np.int64(profiles[group, place]), np.int64(profiles[other, place])
        match = np.int64(ours[np.uint32(term >> BUCKET_SHIFT)])
        x, y = match & FULL_WEIGHT, term & FULL_WEIGHT
        strongest = max(strongest, x * y)
        title += (own & FULL_WEIGHT) * (own & FULL_WEIGHT) * (own & IN_TITLE > 0)
        shared += x * min(x, y) * (match & IN_TITLE > 0)
        other_title += y * y * (term & IN_TITLE > 0)
        other_shared += y * min(x, y) * (term & IN_TITLE > 0)
    return np.sqrt(shared / (title + 0.01 * _UNIT) * other_shared / (other_title + 0.01 * _UNIT)), strongest


@leaf
def _fill(
    features: Floats,
    pair: np.int64,
    shelves: Shelves,
    a: np.uint32,
    b: np.uint32,
    similarity: float,
    titles: float,
    one_term: float,
) -> None:
    """Writes a pair's FEATURES. The first group is the smaller."""
    ours, theirs = _links(shelves, a, b), _links(shelves, b, a)
    features[pair, 0] = similarity
    features[pair, 1] = np.log(np.float32(min(shelves.sizes[a], _LARGE)))
    features[pair, 2] = np.log(np.float32(min(shelves.sizes[b], _LARGE)))
    features[pair, 3] = np.sqrt(ours.toward / (ours.outward + 0.01))
    features[pair, 4] = max(ours.best, theirs.best)
    features[pair, 5], features[pair, 6] = titles, one_term
    features[pair, 7] = min(ours.crowd, theirs.crowd, _MOST_CROWD)

    # Times are held against those of the groups' other links, since on a fast wire all is close in time.
    toward, timely = ours.toward + theirs.toward, ours.timely_toward + theirs.timely_toward
    others, timely_others = (
        ours.outward + theirs.outward - toward,
        ours.timely_outward + theirs.timely_outward - timely,
    )
    usual = (timely_others + 0.03) / (others + 0.06)
    closer = timely / (toward + 1e-9) - usual
    period = 1 / (1 + abs(ours.day - theirs.day) / (1 + ours.spread + theirs.spread)) - (usual + 0.5) / 2
    features[pair, 8] = 0 if np.isnan(closer) else closer
    features[pair, 9] = 0 if np.isnan(period) else period


@leaf
def _links(shelves: Shelves, group: np.uint32, other: np.uint32) -> _Links:
    """Measures one side of a pair from its sample's lists of kin."""
    toward = outward = timely_toward = timely_outward = best = crowd = 0.0
    sampled, offset, square, days = min(shelves.sizes[group], SAMPLE), 0.0, 0.0, shelves.days
    for member in range(sampled):
        row = np.uint32(shelves.samples[group, member])
        for place in range(KIN):
            kin, cosine = shelves.kin[row, place], shelves.likeness[row, place]
            theirs = shelves.groups[kin]
            if cosine > 0 and theirs >= 0 and theirs != group:
                weight = cosine * cosine
                timely = weight * _GAP_DAYS / (_GAP_DAYS + abs(days[row] - days[kin]))
                outward, timely_outward = outward + weight, timely_outward + timely
                if theirs == other:
                    toward, timely_toward, best = toward + weight, timely_toward + timely, max(best, cosine)
        crowd += shelves.likeness[row, KIN - 1]
        offset, square = offset + days[row] - days[group], square + (days[row] - days[group]) ** 2
    share = 1 / sampled
    return _Links(
        toward * share,
        outward * share,
        timely_toward * share,
        timely_outward * share,
        best,
        crowd * share,
        days[group] + offset * share,
        np.sqrt(abs(square * share - (offset * share) ** 2)),
    )
