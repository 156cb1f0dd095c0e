"""Learns what a feed's documents share by origin, such as footers and menus, and takes it out of them."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from worker.numeric.hash_tables import id_set
from worker.numeric.kernels import Longs
from worker.text.anchors import AnchorIndex
from worker.text.characters import text_of, units_of
from worker.text.draft import Draft
from worker.text.passages import ANCHORS, edge_anchors, known_runs, shingles
from worker.text.terms import EDGE
from worker.text.tokens import CUT, tokens_of
from worker.text.witnesses import FEWEST, MOST, boilerplate_in

_RECENT = 500  # texts that stay as witnesses, however small the window
_PASSAGES = 1000  # the newest are kept. One that is still in use is soon learned again


class Boilerplate:
    def __init__(self) -> None:
        self.passages: dict[str, Longs] = {}  # with their shingles, oldest first
        self._known = id_set(np.zeros(0, np.int64))
        self._index: AnchorIndex[Draft] = AnchorIndex(ANCHORS)

    def clean(self, drafts: Sequence[Draft], held: int) -> None:
        """Learns from new drafts, and cleans them and any older ones that have the same boilerplate.

        The feed holds so many documents, these included.
        """
        for draft in list(
            islice(self._index.rows, max(0, len(self._index.rows) + len(drafts) - max(held, _RECENT)))
        ):
            self._index.remove(draft)
        self._strip(drafts)
        fresh = set(drafts)
        while fresh:
            groups = self._index.groups(self._index.anchors_of(fresh), FEWEST)
            fresh, news = set(), fresh
            judged: set[frozenset[Draft]] = set()
            # The commonest first, so that the order of the drafts decides nothing.
            for anchor, carriers in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])):
                if fresh.isdisjoint(carriers) and frozenset(carriers) not in judged:
                    judged.add(frozenset(carriers))
                    fresh |= self.learn(self._judge(anchor, carriers, news))

    def learn(self, passages: Iterable[str]) -> set[Draft]:
        """Takes these for boilerplate. Returns the drafts that lose something by it."""
        new = {passage: shingles(tokens_of(passage)) for passage in passages}
        if not new:
            return set()
        self.passages = dict([*(self.passages | new).items()][-_PASSAGES:])
        self._known = id_set(np.concatenate(list(self.passages.values())))
        groups = self._index.groups(np.concatenate(list(new.values())), 1)
        return self._strip({draft for carriers in groups.values() for draft in carriers})

    def _judge(self, anchor: int, carriers: Sequence[Draft], news: set[Draft]) -> list[str]:
        """Asks again only if there is a new witness, or the carriers have doubled."""
        texts = {draft.checksum: draft for draft in carriers}
        witnesses = [texts[checksum] for checksum in sorted(texts)[:MOST]]
        before = sum(draft not in news for draft in carriers)
        doubled = before.bit_length() < len(carriers).bit_length()
        if not doubled and news.isdisjoint(witnesses):
            return []
        return boilerplate_in(
            [each.text for each in witnesses], anchor, len(texts), len(texts) / len(self._index.rows)
        )

    def _strip(self, drafts: Iterable[Draft]) -> set[Draft]:
        """Takes known passages out, layer by layer, unless nothing would be left. Returns who lost any."""
        changed = set()
        for draft in drafts:
            while len(runs := known_runs(tokens := tokens_of(draft.text), self._known)):
                units = units_of(draft.text)
                cuts, left = np.append(tokens[:, CUT], len(units)), units.copy()
                for first, last in runs.tolist():
                    left[cuts[first] : cuts[last + 1]] = 0
                left[units == ord(EDGE)] = ord(EDGE)
                if not any(map(str.isalnum, text := text_of(left[left != 0]))):
                    break
                draft.cut_to(text, text_of(units[left == 0]))
                changed.add(draft)
            self._index.put(draft, edge_anchors(tokens))
        return changed
