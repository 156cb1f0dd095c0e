"""The words that name a topic."""

from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from worker.numeric.kernels import Flags, Floats, Ints, Longs, kernel
from worker.numeric.sparse import Sparse, parts, with_data
from worker.text.phrases import EXAMPLES, whole_phrases
from worker.text.terms import Terms
from worker.topics.vocabulary import Vocabulary

KEYWORDS = 8

_CANDIDATES = 3 * KEYWORDS  # several words may turn out to be one phrase
_UNSEEN_TEXTS = 20  # a word's rate outside a topic is taken as if so many more texts had it once between them
# With so many short words in most texts, their language has no stop list. Fewer may be words such as flood.
_UNLISTED = 5


class Keywords(NamedTuple):
    words: list[str]
    quoted: set[Terms]  # the texts that they were read from

    def are_in(self, present: Container[Terms]) -> bool:
        """Whether each is still written in a text that is present."""
        left = [text.text for text in self.quoted if text in present]
        return len(left) == len(self.quoted) or all(any(word in text for text in left) for word in self.words)


def keywords(vocabulary: Vocabulary, topics: Sequence[Sequence[Terms]]) -> list[Keywords]:
    """For each topic's texts, the words that are frequent there and rare elsewhere in the vocabulary's.

    A word's spelling and setting are read from the first texts that have it.
    """
    texts, sizes = [text for topic in topics for text in topic], [len(topic) for topic in topics]
    tf, labels = vocabulary.tf(texts), np.repeat(np.arange(len(topics), dtype=np.int32), sizes)
    _, binding = vocabulary.common_words(texts)
    binding &= 2 * vocabulary.frequencies > vocabulary.texts
    naming = vocabulary.is_word & ~(binding & (binding.sum() >= _UNLISTED))
    bounds, scratch = pairwise(accumulate(sizes, initial=0)), np.zeros((len(naming), 2), np.float32)
    candidates = [
        _best(vocabulary, *_tally(first, last, parts(tf), naming, scratch), last - first)
        for first, last in bounds
    ]
    wanted, columns = np.unique(np.concatenate(candidates), return_inverse=True)
    entries = with_data(tf, np.arange(tf.nnz, dtype=np.int32))[:, wanted].tocsc()
    entries.data -= tf.indptr[entries.indices]

    result = []
    edges = np.cumsum([0, *map(len, candidates)])
    for topic, (start, end) in enumerate(pairwise(edges)):
        quoted: set[Terms] = set()
        examples = _examples(texts, entries, columns[start:end], labels == topic, quoted)
        result.append(Keywords(whole_phrases(examples, KEYWORDS), quoted))
    return result


@kernel
def _tally(first: int, last: int, tf: Sparse, naming: Flags, totals: Floats) -> tuple[Ints, Floats, Floats]:
    """The words of these texts, each with its summed weight and its number of texts.

    A text's words have unit length together. `totals` (terms, 2) is scratch.
    """
    (data, columns, starts), count = tf, 0
    words = np.empty(min(starts[last] - starts[first], len(naming)) + 1, np.int32)
    for row in range(first, last):
        values, terms, square = (
            data[starts[row] : starts[row + 1]],
            columns[starts[row] : starts[row + 1]],
            1e-20,
        )
        for i in range(len(terms)):
            square += values[i] * values[i] * naming[np.uint32(terms[i])]
        scale = np.float32(1 / np.sqrt(square))
        for i in range(len(terms)):
            term = words[np.uint64(count)] = np.uint32(terms[i])
            count += naming[term] & (totals[term, 1] == 0)
            totals[term, 0] += naming[term] * values[i] * scale
            totals[term, 1] += naming[term]
    weights, texts = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(count):
        weights[i], texts[i] = totals[words[i], 0], totals[words[i], 1]
        totals[words[i], 0] = totals[words[i], 1] = 0
    return words[:count], weights, texts


def _best(vocabulary: Vocabulary, terms: Ints, weight: Floats, inside: Floats, size: int) -> Ints:
    """A topic's candidates, best first, from each word's summed weight and number of texts there."""
    outside = (vocabulary.frequencies[terms] - inside + 1) / (vocabulary.texts - size + _UNSEEN_TEXTS)
    # A word that is as common elsewhere names nothing, and one of a single text only if there is no other.
    scores = weight * np.maximum(np.log(inside / size / outside), 0.01) ** 1.5 * np.where(inside > 1, 1, 1e-4)
    best = np.argpartition(-scores, min(_CANDIDATES, len(scores)) - 1)[:_CANDIDATES]
    return np.asarray(terms[best[np.lexsort((vocabulary.ids[terms[best]], -scores[best]))]])


def _examples(
    texts: Sequence[Terms], places: csc_array, columns: Longs, members: Flags, quoted: set[Terms]
) -> Iterator[list[tuple[Terms, int]]]:
    """A few occurrences of each word among the members. `places` has its place in each text's `ids`."""
    for column in columns:
        entries = slice(places.indptr[column], places.indptr[column + 1])
        rows, where = places.indices[entries], places.data[entries]
        found = [(texts[rows[each]], int(where[each])) for each in np.flatnonzero(members[rows])[:EXAMPLES]]
        quoted.update(text for text, _ in found)
        yield found
