"""Learns what a feed's documents share by origin, such as footers and menus, and takes it out of them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice, tee

import numpy as np

from worker.model import Document
from worker.numeric.hash_tables import id_set
from worker.numeric.kernels import Longs
from worker.text.anchors import AnchorIndex
from worker.text.draft import Draft, draft_of
from worker.text.passages import ANCHORS, shingles, split_off, survey
from worker.text.tokens import tokens_of
from worker.text.witnesses import FEWEST, MOST, boilerplate_in

# Texts that stay as witnesses, however small or large the window. Each search reads them all.
_FEWEST_KEPT, _MOST_KEPT = 500, 25_000
_LAYERS = 12  # of boilerplate around one text, which bounds the work on it
_PASSAGES = 1000  # the newest are kept. One that is still in use is soon learned again


def _packed(passage: str) -> bytes:
    found = shingles(tokens_of(passage))
    return bytes(found[found != 0].astype("<i8"))


def _unpacked(passages: Iterable[bytes]) -> Longs:
    return np.frombuffer(b"".join(passages), "<i8").astype(np.int64)


class Boilerplate:
    def __init__(self) -> None:
        # Each passage's shingles, oldest first. Its words are not kept, so none outlasts a withdrawal.
        self.passages: dict[bytes, None] = {}
        self._known = id_set(np.zeros(0, np.int64))
        self._index: AnchorIndex[Draft] = AnchorIndex(ANCHORS)

    def clean(self, documents: Collection[Document], held: int) -> list[Draft]:
        """Drafts the documents and learns from them. Older drafts lose any boilerplate that this shows.

        The feed holds so many documents, these included.
        """
        excess = len(self._index.rows) + len(documents) - min(max(held, _FEWEST_KEPT), _MOST_KEPT)
        for draft in list(islice(self._index.rows, max(0, excess))):
            self._index.remove(draft)
        made, kept = tee(map(draft_of, documents))
        self._strip(made)  # which surveys the first drafts while it makes the rest
        drafts = list(kept)
        news, anchors = set(drafts), self._index.anchors_of(drafts)
        judged: set[frozenset[str]] = set()
        while anchors.size:
            groups = self._index.groups(anchors, FEWEST)
            found: list[str] = []
            claimed: set[Draft] = set()  # by what was found, so they are about to change
            postponed = []
            # The commonest first, so that the order of the drafts decides nothing.
            for anchor in sorted(groups, key=lambda each: (-len(groups[each]), each)):
                if len(found) >= _PASSAGES // 2 or not claimed.isdisjoint(groups[anchor]):
                    postponed.append(anchor)
                elif (texts := frozenset(draft.text for draft in groups[anchor])) not in judged:
                    judged.add(texts)
                    if passages := self._judge(anchor, groups[anchor], news):
                        found += passages
                        claimed.update(groups[anchor])
            changed = self.learn(map(_packed, found))  # all at once, since each call reads the whole index
            news |= changed
            anchors = np.append(self._index.anchors_of(changed), np.array(postponed, np.int64))
        return drafts

    def learn(self, passages: Iterable[bytes]) -> set[Draft]:
        """Takes these for boilerplate. Returns the drafts that lose something by it."""
        new = dict.fromkeys(passages)
        if not new:
            return set()
        self.passages = dict.fromkeys([*(self.passages | new)][-_PASSAGES:])
        self._known = id_set(_unpacked(self.passages))
        groups = self._index.groups(_unpacked(new), 1)
        return self._strip({draft for carriers in groups.values() for draft in carriers})

    def _judge(self, anchor: int, carriers: Sequence[Draft], news: set[Draft]) -> list[str]:
        """Asks again only when the carriers have doubled, or have a new first witness as they turn over."""
        texts = {draft.checksum: draft for draft in carriers}
        witnesses = [texts[checksum] for checksum in sorted(texts)[:MOST]]
        before = sum(draft not in news for draft in carriers)
        doubled = before.bit_length() < len(carriers).bit_length()
        if not doubled and witnesses[0] not in news:
            return []
        return boilerplate_in(
            [each.text for each in witnesses], anchor, len(texts), len(texts) / len(self._index.rows)
        )

    def _strip(self, drafts: Iterable[Draft]) -> set[Draft]:
        """Takes known passages out, layer by layer, unless nothing would be left. Returns those cut."""
        changed = set[Draft]()
        for layer in range(_LAYERS + 1):
            ahead, behind = tee(drafts)
            anchors, cuts = survey((each.text for each in ahead), self._known)
            cut, surveyed = [], list(behind)
            self._index.put(surveyed, anchors)
            for row in cuts if layer < _LAYERS else ():
                left, removed = split_off(surveyed[row].text, cuts[row])
                if any(map(str.isalnum, left)):
                    surveyed[row].cut_to(left, removed)
                    cut.append(surveyed[row])
            if not cut:
                break
            changed.update(cut)
            drafts = cut
        return changed
