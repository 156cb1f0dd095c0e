"""From term counts to the vectors that texts are compared by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from worker.numeric.kernels import Flags, Floats, Ints, Longs
from worker.numeric.kmeans import kmeans
from worker.numeric.lsa import Axes, lsa, unit_rows
from worker.numeric.sparse import stacked, strongest, with_data
from worker.text.terms import Terms
from worker.topics.selection import f_weights
from worker.topics.vocabulary import Vocabulary

_TERMS, _LEADING_WORDS = 128, 32  # of a text, the strongest. The rest add time, and nothing to the topics
_CLASSES, _CLASS_SIZE, _CLASS_DIMENSIONS = 12, 20, 32  # provisional classes need only be roughly right
_ORIGIN_TEXTS = 20  # the mean meaning is taken as if the window also had this many blank texts

# Selection is strongest for articles. In a headline one word decides the provisional class, so f would
# only reinforce that guess. The strength rises between these two numbers of shared words in a text.
_STRENGTH, _LEAST_STRENGTH = 0.45, 0.05
_FEW_WORDS, _MANY_WORDS = 15, 100


class Intake(NamedTuple):
    """The n texts that have just been added to a vocabulary."""

    tf: csr_array  # (n, terms)
    frequencies: Longs  # (terms,) as in Vocabulary
    shared: Flags  # (terms,) the others link nothing, and are left out
    idf: Floats  # (terms,)
    is_word: Flags  # (terms,)
    meanings: Floats  # (n, d) from the encoder; without one, d is 0
    chinese: Flags  # (n,)


class Weighting(NamedTuple):
    """What is learned from a whole window, and then serves for later texts until it has drifted."""

    gains: Floats  # (terms so far,) from selection; a later term has 1
    axes: Axes
    origin: Floats  # (d,) the mean meaning

    def weights(self, idf: Floats) -> Floats:
        return np.append(idf[: len(self.gains)] * self.gains, idf[len(self.gains) :])


class Weighed(NamedTuple):
    """An intake's n texts under a weighting."""

    weighting: Weighting
    tfidf: csr_array  # (n, terms)
    lsa: Floats  # (n, 64)


class Vectors(NamedTuple):
    """Of n texts. All rows have unit length."""

    tfidf: csr_array  # (n, terms)
    words: csr_array  # (n, terms) the leading words, without IDF, which hides what a window has in common
    lsa: Floats  # (n, 64)
    meanings: Floats  # (n, d)
    chinese: Flags  # (n,)
    share: Floats  # (n,) the length that `tfidf` would have if unshared terms counted towards the unit

    def after(self, earlier: "Vectors", kept: Flags) -> "Vectors":
        """These rows, below the kept ones of `earlier`."""
        return Vectors(*(stacked(old, kept, new) for old, new in zip(earlier, self, strict=True)))


def take_in(vocabulary: Vocabulary, texts: Sequence[Terms], whole: Flags) -> Intake:
    """Adds the texts to the vocabulary. The terms of those that are to stay `whole` (n,) count as shared."""
    tf = vocabulary.add(texts)
    meanings = np.array([() if each.meaning is None else each.meaning for each in texts], np.float32)
    shared = vocabulary.frequencies > 1
    # An encoder can make a topic of texts that share no word, and it will need keywords.
    shared[tf[whole | bool(meanings.size)].indices] = True
    chinese = np.array([each.chinese for each in texts], bool)
    return Intake(tf, vocabulary.frequencies, shared, vocabulary.idf(), vocabulary.is_word, meanings, chinese)


def unselected(intake: Intake) -> Weighed:
    """Under plain IDF."""
    return _learned(intake, np.ones_like(intake.idf))


def _learned(intake: Intake, gains: Floats, guess: Floats | None = None) -> Weighed:
    tfidf = strongest(intake.tf, intake.idf * intake.shared * gains, _TERMS)
    axes, rows = lsa(tfidf, guess)
    origin = intake.meanings.sum(axis=0) / (len(rows) + _ORIGIN_TEXTS)
    return Weighed(Weighting(gains, axes, origin), tfidf, rows)


def provisional_classes(rows: Floats) -> Ints:
    """Rough classes (n,) from an LSA (n, 64). Selection needs classes, and a stream has none."""
    k = max(2, min(_CLASSES, len(rows) // _CLASS_SIZE))
    return kmeans(unit_rows(rows[:, :_CLASS_DIMENSIONS]), k, starts=2, iterations=10)


def selected(intake: Intake) -> Weighed:
    """Under IDF, with more weight on the terms that tell provisional classes apart."""
    rows = unselected(intake).lsa
    length = max(intake.frequencies[intake.shared & intake.is_word].sum() / len(rows), 1)
    rise = np.log(length / _FEW_WORDS) / np.log(_MANY_WORDS / _FEW_WORDS)
    strength = float(np.clip(_STRENGTH * rise, _LEAST_STRENGTH, _STRENGTH))
    return _learned(intake, f_weights(intake.tf, provisional_classes(rows), strength), rows)


def carried(intake: Intake, weighting: Weighting) -> Weighed:
    """Under an earlier window's weighting."""
    tfidf = strongest(intake.tf, weighting.weights(intake.idf) * intake.shared, _TERMS)
    return Weighed(weighting, tfidf, weighting.axes.project(tfidf))


def vectors_of(intake: Intake, weighed: Weighed) -> Vectors:
    (tf, _, shared, idf, is_word, meanings, chinese), origin = intake, weighed.weighting.origin
    words = strongest(tf, (is_word & shared).astype(np.float32), _LEADING_WORDS)
    counts = with_data(tf, np.square(tf.data))
    share = np.sqrt(counts @ np.square(idf * shared) / (counts @ np.square(idf) + 1e-12))
    meanings = unit_rows(meanings.reshape(len(chinese), len(origin)) - origin)
    return Vectors(weighed.tfidf, words, unit_rows(weighed.lsa), meanings, chinese, share)
