"""Keeps a stream within a bound in bytes, which Redis itself cannot."""

from msgspec import Struct

_MARKS = 16  # so a stream is trimmed by a sixteenth of its bound at a time
_ENTRY_BYTES = 64  # what Redis spends on an entry beside its content


class StreamSize(Struct):
    """Counts what has been added to a stream, and marks the places where it may be trimmed."""

    entries: int = 0
    size: int = 0
    marks: list[tuple[int, int]] = []  # those two counts at each place, oldest first

    def add(self, size: int, limit: int) -> None:
        if not self.marks or self.size - self.marks[-1][1] >= limit // _MARKS:
            self.marks.append((self.entries, self.size))
        self.entries += 1
        self.size += size + _ENTRY_BYTES

    def fitting(self, limit: int) -> int | None:
        """How many of the newest entries fit in so many bytes. None if all that were kept still do."""
        marks = [mark for mark in self.marks if self.size - mark[1] <= limit]
        if len(marks) == len(self.marks):
            return None
        self.marks = marks or [(self.entries, self.size)]
        return self.entries - self.marks[0][0]
