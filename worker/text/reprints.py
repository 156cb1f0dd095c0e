"""Groups a window's texts with their copies, and carries the groups from window to window."""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from worker.numeric.kernels import Ints
from worker.text.anchors import AnchorIndex
from worker.text.copies import ANCHORS, is_copy, opening_anchors
from worker.text.terms import Terms
from worker.text.tokens import tokens_of

_RIVALS = 12  # the most texts that one is compared with, which keeps the search linear


class Reprints:
    def __init__(self) -> None:
        self._index: AnchorIndex[Terms] = AnchorIndex(ANCHORS)
        self._fuller: dict[Terms, Terms] = {}  # for each copy, a text that contains it

    def fullest(self, window: Sequence[Terms]) -> Ints:
        """(n,) the row of the fullest copy of each text. Only texts that have come or gone are compared."""
        rows = {terms: row for row, terms in enumerate(window)}
        for terms in self._index.rows.keys() - rows.keys():
            self._index.remove(terms)
            self._fuller.pop(terms, None)
        fresh = rows.keys() - self._index.rows.keys()
        self._index.put(list(fresh), opening_anchors(each.text for each in fresh))
        for terms in [copy for copy, fuller in self._fuller.items() if fuller not in rows]:
            del self._fuller[terms]
            fresh.add(terms)
        self._compare(fresh, rows)

        fullest = np.arange(len(window), dtype=np.int32)
        for copy, fuller in self._fuller.items():
            while fuller in self._fuller:
                fuller = self._fuller[fuller]
            fullest[rows[copy]] = rows[fuller]
        return fullest

    def _compare(self, fresh: set[Terms], rows: dict[Terms, int]) -> None:
        """Longest first, each text is tried against the longer ones that share an anchor and copy none."""
        groups = self._index.groups(self._index.anchors_of(fresh), 2)
        anchors: dict[Terms, list[int]] = defaultdict(list)  # the rarest first
        for anchor in sorted(groups, key=lambda each: (len(groups[each]), each)):
            for terms in groups[anchor]:
                anchors[terms].append(anchor)
        originals: dict[int, list[Terms]] = defaultdict(list)
        fresh_originals: dict[int, list[Terms]] = defaultdict(list)
        tokens = functools.lru_cache(8 * _RIVALS)(tokens_of)
        for terms in sorted(anchors, key=lambda each: (-len(each.text), each.digest, rows[each])):
            if terms in self._fuller:
                continue
            untried = originals if terms in fresh else fresh_originals
            shared = Counter(chain(*(untried[each][:_RIVALS] for each in anchors[terms])))
            rivals = [each for each in shared if shared[each] > 1]
            for rival in rivals[:_RIVALS]:
                agree = all(rival.figures.get(form, said) == said for form, said in terms.figures.items())
                if agree and is_copy(tokens(terms.text), tokens(rival.text)):
                    self._fuller[terms] = rival
                    break
            else:
                for anchor in anchors[terms]:
                    originals[anchor].append(terms)
                    if terms in fresh:
                        fresh_originals[anchor].append(terms)
