"""What every format's reader yields."""

from typing import NamedTuple

from worker.wires.record import Record
from worker.wires.refusal import Refusal


class Located(NamedTuple):
    """A record, or why there is none. `place` is like "line 7", or empty for the whole file."""

    place: str
    record: Record | Refusal
