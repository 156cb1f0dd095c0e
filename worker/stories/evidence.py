"""What can be said for and against two groups of documents being one story."""

import numpy as np

from worker.numeric.kernels import Doubles, Floats, Ints, kernel
from worker.stories.kinship import KIN, SAMPLE, Kinship, Shelves, offer
from worker.stories.sketches import BUCKET_SHIFT, IS_NAME, weight_of

_CANDIDATES = 4  # for each group, the others to which it has most links
# Below these, two groups share a theme at most, such as baseball or fraud, however few others they are like.
_LEAST_COSINE = 0.15  # of their sums
_LEAST_MEAN_COSINES = 0.05, 0.14  # of their documents: for headlines, and for longer texts
_NAMED_SHARE = 0.2  # of the cosine. Headlines have the lower floor only if so much comes from names
_HEADLINE_WORDS, _TEXT_WORDS = 10, 25
# Two typhoons read alike. But each has a lead name, of this mean weight, that the other has this little of.
_STRONG_LEAD, _RIVAL_LEAD = 0.15, 0.3
_COHESION_POWER = 0.15  # at 0 loose groups would snowball, and at 0.5 large ones would never finish joining
_GAP_DAYS = 2  # between linked documents; as much as this says neither yes nor no
_UNDATED = 1e9

# What is measured of each group, as means over its sample. A link's weight is the square of its cosine.
_SIZE, _COHESION, _COVERED, _TOWARD, _INNER, _CROWDING, _CLOSEST, _NAMES, _LEAD, _LEAD_SHARED, _LENGTH = (
    range(11)
)
# What is measured of the pair.
_BY_NAMES, _NAME_COSINE, _COSINE, _ONE_TERM, _SHARED, _BEST_LINK, _GAP = range(7)


def by_length(lengths: Floats | Doubles, values: tuple[float, float]) -> Doubles:
    """For each length, as in Sketches, a value between the one for headlines and the one for longer texts."""
    return np.asarray(np.interp(lengths, np.log1p([_HEADLINE_WORDS, _TEXT_WORDS]), values))


def evidence(kinship: Kinship, groups: Ints) -> tuple[Ints, Floats]:
    """The groups' likely partners, as pairs (m, 2) with the smaller first, and their features (m, f).

    The first feature is a plain similarity. After any change to them, run `make refit`.
    """
    most = len(groups) * _CANDIDATES
    pairs = np.empty((most, 2), np.int32)
    sides, both = np.zeros((most, 2, _LENGTH + 1)), np.zeros((most, _GAP + 1))
    count = _measure(kinship.shelves, groups, kinship.scratch, pairs, sides, both)
    pairs, sides, both = pairs[:count], sides[:count], both[:count]
    cohesion, length = sides[:, :, _COHESION].prod(axis=1), sides[:, :, _LENGTH].mean(axis=1)
    least = np.where(
        both[:, _BY_NAMES] > _NAMED_SHARE, by_length(length, _LEAST_MEAN_COSINES), _LEAST_MEAN_COSINES[1]
    )
    close = both[:, _COSINE] * np.sqrt(cohesion) > least
    named = (sides[:, :, _SIZE] > 2) & (sides[:, :, _LEAD] > _STRONG_LEAD)
    close &= ~(named & (sides[:, :, _LEAD_SHARED] < _RIVAL_LEAD)).all(axis=1)
    pairs, sides, both, cohesion, length = (each[close] for each in (pairs, sides, both, cohesion, length))
    turned = (sides[:, 0, _SIZE] - sides[:, 1, _SIZE] + 0.5 * (pairs[:, 0] < pairs[:, 1])) > 0
    pairs[turned], sides[turned] = pairs[turned, ::-1], sides[turned, ::-1]
    columns = [
        both[:, _COSINE] * cohesion**_COHESION_POWER,
        np.log(sides[:, :, _SIZE]),
        1 / sides[:, :, _SIZE],
        np.sqrt(sides[:, :, _COHESION:_LENGTH]).reshape(len(pairs), 2 * (_LENGTH - _COHESION)),
        length,
        np.sqrt(both[:, :_GAP]),
        # Near is 1 and far is −1, so that having no times says nothing either way.
        np.where(both[:, _GAP] < _UNDATED, 2 / (1 + both[:, _GAP] / _GAP_DAYS) - 1, 0),
    ]
    return pairs, np.column_stack(columns).astype(np.float32)


@kernel
def _measure(
    shelves: Shelves, groups: Ints, scratch: Floats, pairs: Ints, sides: Doubles, both: Doubles
) -> int:
    """Fills the last three arrays, and returns the number of pairs."""
    count, ours, theirs = 0, scratch[0], scratch[1]
    for group in groups:
        sample = shelves.samples[group, : min(shelves.sizes[group], SAMPLE)]
        partners, strengths = _partners(shelves, sample, group, theirs)
        square, names, lead = _add_up(shelves, sample, ours)
        for place in range(_CANDIDATES):
            if not strengths[place]:
                break
            other = partners[place]
            others = shelves.samples[other, : min(shelves.sizes[other], SAMPLE)]
            other_square, other_names, other_lead = _add_up(shelves, others, theirs)
            leads = ours[lead] / len(sample), theirs[other_lead] / len(others)
            echoes = theirs[lead] / len(others), ours[other_lead] / len(sample)
            product = by_names = strongest = shared = covered = other_covered = 0.0
            for row in others:
                for term in shelves.terms[row]:
                    x, y = ours[term >> BUCKET_SHIFT], theirs[term >> BUCKET_SHIFT]
                    theirs[term >> BUCKET_SHIFT] = 0
                    if x * y > 0:
                        product, strongest = product + x * y, max(strongest, x * y)
                        by_names += x * y * (term & IS_NAME > 0)
                        shared += min(x * x / square, y * y / other_square)
                        covered, other_covered = covered + x * x, other_covered + y * y
            cosine = product / np.sqrt(square * other_square)
            if cosine > _LEAST_COSINE:
                pair, side, other_side = both[count], sides[count, 0], sides[count, 1]
                pairs[count, 0], pairs[count, 1] = group, other
                pair[_COSINE], pair[_ONE_TERM], pair[_SHARED], pair[_GAP] = (
                    cosine,
                    strongest / product,
                    shared,
                    _UNDATED,
                )
                side[_COHESION], other_side[_COHESION] = (
                    square / len(sample) ** 2,
                    other_square / len(others) ** 2,
                )
                side[_COVERED], other_side[_COVERED] = covered / square, other_covered / other_square
                pair[_BY_NAMES], pair[_NAME_COSINE] = (
                    by_names / product,
                    min(1.0, by_names / np.sqrt(names * other_names)),
                )
                side[_NAMES], other_side[_NAMES] = names / square, other_names / other_square
                side[_LEAD], other_side[_LEAD] = leads
                side[_LEAD_SHARED] = min(1.0, echoes[0] / (leads[0] + 1e-9))
                other_side[_LEAD_SHARED] = min(1.0, echoes[1] / (leads[1] + 1e-9))
                _links(shelves, sample, other, side, pair)
                _links(shelves, others, group, other_side, pair)
                count += 1
        for row in sample:
            for term in shelves.terms[row]:
                ours[term >> BUCKET_SHIFT] = 0
    return count


@kernel
def _add_up(shelves: Shelves, sample: Ints, sums: Floats) -> tuple[float, float, np.int64]:
    """Adds the sketches into `sums`. Returns its squared length, the names' part, and the lead name."""
    square, names, lead, most = 1e-9, 1e-9, np.int64(0), 0.0
    for row in sample:
        for term in shelves.terms[row]:
            weight = weight_of(term)
            gain = weight * (2 * sums[term >> BUCKET_SHIFT] + weight)
            square, names = square + gain, names + gain * (term & IS_NAME > 0)
            sums[term >> BUCKET_SHIFT] += weight
            if term & IS_NAME and sums[term >> BUCKET_SHIFT] > most:
                lead, most = np.int64(term >> BUCKET_SHIFT), sums[term >> BUCKET_SHIFT]
    return square, names, lead


@kernel
def _partners(shelves: Shelves, sample: Ints, group: int, totals: Floats) -> tuple[Ints, Floats]:
    """The groups to which the sample has most links, and those links' weight."""
    partners, strengths = np.zeros(_CANDIDATES, np.int32), np.zeros(_CANDIDATES, np.float32)
    linked, count = np.empty(SAMPLE * KIN, np.int32), 0
    for row in sample:
        for place in range(KIN):
            other, cosine = shelves.groups[shelves.kin[row, place]], shelves.likeness[row, place]
            if cosine > 0 and other >= 0 and other != group:
                linked[count] = other
                totals[other % len(totals)] += cosine * cosine
                count += 1
    for other in linked[:count]:
        offer(partners, strengths, np.int64(other), totals[other % len(totals)])
        totals[other % len(totals)] = 0
    return partners, strengths


@kernel
def _links(shelves: Shelves, sample: Ints, other: int, side: Doubles, pair: Doubles) -> None:
    """Measures one side of a pair from its sample's lists of kin."""
    group, total = shelves.groups[sample[0]], 1e-3
    for row in sample:
        closest = 0.0
        for place in range(KIN):
            kin, cosine = shelves.kin[row, place], shelves.likeness[row, place]
            theirs = shelves.groups[kin] if cosine > 0 else -1
            total += cosine * cosine * (theirs >= 0)
            closest = max(closest, cosine * (theirs >= 0))
            side[_INNER] += cosine * cosine * (theirs == group)
            if theirs == other:
                side[_TOWARD] += cosine * cosine
                pair[_BEST_LINK] = max(pair[_BEST_LINK], cosine)
                if abs(shelves.days[row] - shelves.days[kin]) < pair[_GAP]:
                    pair[_GAP] = abs(shelves.days[row] - shelves.days[kin])
        side[_CLOSEST] += closest / len(sample)
        side[_CROWDING] += shelves.likeness[row, KIN - 1] / len(sample)
        side[_LENGTH] += shelves.lengths[row] / len(sample)
    side[_SIZE], side[_INNER], side[_TOWARD] = (
        shelves.sizes[group],
        side[_INNER] / total,
        side[_TOWARD] / total,
    )
