"""The stories that arrivals were given, until a window has them. Those ids may be merged away meanwhile."""

from collections.abc import Iterable, Mapping, Sequence

from worker.model import Assignment
from worker.stories.succession import Heir


class Promises:
    """Redis has each promise as it was announced. So only the `redirected` ones need storing."""

    def __init__(self, announced: Sequence[Assignment], redirected: Mapping[str, str]) -> None:
        self.stories = {each.id: redirected.get(each.id) or each.story or "" for each in announced}
        self.redirected = dict(redirected)  # both by document id

    def follow(self, heirs: Iterable[Heir], settled: Iterable[str]) -> None:
        """Takes in a window's merges. The `settled` documents have entered it, or been withdrawn."""
        for id_ in settled:
            self.stories.pop(id_, None)
        heir_of = {old: heir.id for heir in heirs for old in heir.absorbed}
        moved = {id_: heir_of[story] for id_, story in self.stories.items() if story in heir_of}
        self.stories |= moved
        redirected = self.redirected | moved
        self.redirected = {id_: story for id_, story in redirected.items() if id_ in self.stories}
