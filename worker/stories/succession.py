"""Which of the groups that a window has changed carry which story ids on."""

import hashlib
import string
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from worker.stories.clippings import Clipping, Folder

_DIGITS = string.digits + string.ascii_lowercase
_POWERS = [36**place for place in range(10)]  # a million stories share an id about once in 7,000 feeds


class Heir(NamedTuple):
    """A group with its id."""

    id: str
    members: Sequence[Clipping]
    absorbed: list[str]  # the ids that now mean this one
    parent: str | None  # for a new id, the present id of the story that most of its members left


def new_story_id(key: str, time: float) -> str:
    """Made of a document and a moment, and not of a count, so it is new even if Redis has forgotten all."""
    number = int.from_bytes(hashlib.sha256(f"{key} {time!r}".encode()).digest()[:8])
    return "s" + "".join([_DIGITS[number // power % 36] for power in _POWERS])


def heirs_of(
    groups: Sequence[Sequence[Clipping]],
    folders: Mapping[str, Folder],
    has_left: Callable[[Clipping], bool],
    now: float,
) -> list[Heir]:
    """An id follows most of its documents. But it stays with any that have left the window, and cannot move.

    Where several ids come to one group, that of the largest published story lasts.
    """
    claims: dict[str, tuple[int, int]] = {}  # each id's strongest claim, and the group that makes it
    for number, members in enumerate(groups):
        votes: dict[str, int] = {}
        for each in members:
            votes[each.story] = votes.get(each.story, 0) + (10**9 if has_left(each) else 1)
        for story, count in votes.items():
            if story and count > claims.get(story, (0, 0))[0]:
                claims[story] = count, number
    brought: list[list[str]] = [[] for _ in groups]
    for story, (_, number) in claims.items():
        brought[number].append(story)
    for stories in brought:
        stories.sort(key=lambda story: -folders[story].size if story in folders else 0)

    heirs = []
    for members, stories in zip(groups, brought, strict=True):
        if stories:
            heirs.append(Heir(stories[0], members, stories[1:], None))
            continue
        left = Counter(each.story for each in members if each.story in folders).most_common(1)
        parent = brought[claims[left[0][0]][1]][0] if left else None
        heirs.append(Heir(new_story_id(f"{members[0].key} {members[0].story}", now), members, [], parent))
    return heirs
