"""What CSV files and worksheets share: a header somewhere near the top, then rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from worker.errors import InputError
from worker.wires.fields import fold, ranks_for
from worker.wires.record import Record
from worker.wires.refusal import Refusal, check_field_count

HEADER_SEARCH_ROWS = 30


def is_blank(cells: Iterable[object]) -> bool:
    return all(cell is None or not str(cell).strip() for cell in cells)


def header_score(cells: Sequence[object], columns: Mapping[str, str]) -> int:
    """How many fields the row names. It is 0 unless there is enough for a document or a withdrawal."""
    ranks = ranks_for(columns)
    fields = {ranks[name][0] for cell in cells if (name := fold(str(cell))) in ranks}
    return len(fields) if fields & {"title", "text"} or fields >= {"id", "status"} else 0


def read_to_header(scores: Iterator[int]) -> int | None:
    """The header's index. One name alone may be a caption above the real header, so the search goes on."""
    found = None
    for index, score in zip(range(HEADER_SEARCH_ROWS), scores, strict=False):
        if score > 1:
            return index
        if score and found is None:
            found = index
    return found


def no_header() -> InputError:
    return InputError(
        f"none of the first {HEADER_SEARCH_ROWS} rows names a title or text column: "
        "add a header, or name the column with --column text=NAME"
    )


class Header:
    def __init__(self, cells: Sequence[object], columns: Mapping[str, str]) -> None:
        self.names = ["" if cell is None else fold(str(cell)) for cell in cells]
        check_field_count(sum(map(bool, self.names)))
        ranks = ranks_for(columns)
        for field, name in columns.items():
            if name and fold(name) not in self.names:
                raise InputError(f"there is no column {name!r}, which --column gives for {field}")
        known = {index: name for index, name in enumerate(self.names) if name in ranks}
        if repeated := [name for name in known.values() if self.names.count(name) > 1]:
            raise InputError(f"more than one column is named {repeated[0]!r}")
        # A row that ends before these might be published against its sender's will.
        guards = (index for index, name in known.items() if ranks[name][0] in ("status", "embargo"))
        self.least_width = max(guards, default=0) + 1

    def record(self, cells: Sequence[object]) -> Record | None:
        """None for a blank row, or the header again."""
        pairs = list(zip(self.names, cells, strict=False))
        if is_blank(cells) or all(name == fold(str(cell or "")) for name, cell in pairs if name):
            return None
        return {name: cell for name, cell in pairs if name}

    def misfit(self, cells: Sequence[object]) -> Refusal:
        return Refusal("bad_field", f"the row has {len(cells)} cells, but the header has {len(self.names)}")
