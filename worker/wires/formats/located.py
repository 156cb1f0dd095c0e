"""What every format's reader yields."""

from typing import NamedTuple

from worker.wires.record import Record
from worker.wires.refusal import Refusal


class Remark(str):
    """Tells the user of a doubt about how a file was read. It is no failure."""


class Located(NamedTuple):
    """A record, or a word about the file. `place` is like "line 7", or empty for the whole file."""

    place: str
    record: Record | Refusal | Remark
    damaged: bool = False  # such a record is good only for the withdrawal or embargo that it may carry


def skipped(what: str) -> Located:
    """Something that is counted, and is no fault."""
    return Located("", Refusal("not_text", what))
