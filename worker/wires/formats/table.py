"""What CSV files and worksheets share: a header somewhere near the top, then rows."""

from collections.abc import Iterable, Iterator, Sequence

from worker.errors import InputError
from worker.wires.fields import fold
from worker.wires.formats.naming import GUARDS, Columns, names_document, plan_for
from worker.wires.record import Record
from worker.wires.refusal import MAX_FIELDS, Refusal, check_field_count

HEADER_SEARCH_ROWS = 30


def is_blank(cells: Iterable[object]) -> bool:
    return all(cell is None or not str(cell).strip() for cell in cells)


def _names(cells: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip(" \t\n\xa0\u3000\ufeff")[:100] for cell in cells]


def header_score(cells: Sequence[object], columns: Columns) -> int:
    """How many fields the row names. It is 0 unless there is enough for a document or a notice."""
    fields = plan_for(filter(None, _names(cells[: 20 * MAX_FIELDS])), columns).fields
    return len(fields) if names_document(fields) else 0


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
        "add a header, name the column with --column text=NAME, or read plain lines with --format lines"
    )


class Header:
    """Makes records of the rows beneath it."""

    def __init__(self, cells: Sequence[object], columns: Columns) -> None:
        given = _names(cells)
        while not given[-1] and len(given) > MAX_FIELDS:  # a spreadsheet can pad each row to its last column
            given.pop()
        check_field_count(len(given))
        self.names = [name or f"column {number}" for number, name in enumerate(given, 1)]
        self._folded = [fold(name) for name in given]
        plan = plan_for(self.names, columns)
        for field, name in columns.items():
            if name and field not in plan.chosen:
                raise InputError(f"there is no column {name!r}, which --column gives for {field}")
        self.places = {field: self.names.index(paths[0]) for field, paths in plan.fields.items()}
        for paths in plan.fields.values():
            repeated = [path for path in paths if self._folded.count(fold(path)) > 1]
            if repeated and "_id" not in paths:  # MongoDB adds that one beside a table's own id
                raise InputError(f"more than one column is named {repeated[0]!r}")
        # A row that ends before these might be published against its sender's will.
        guards = (self.names.index(path) for field in GUARDS for path in plan.fields.get(field, ()))
        self.least_width = max(guards, default=0) + 1

    def record(self, cells: Sequence[object]) -> Record | None:
        """None for a blank row, or the header again."""
        pairs = zip(self._folded, cells, strict=False)
        if is_blank(cells) or all(name == fold(str(cell or "")[:200]) for name, cell in pairs if name):
            return None
        return dict(zip(self.names, cells, strict=False))

    def misfit(self, cells: Sequence[object]) -> Refusal:
        return Refusal("bad_field", f"the row has {len(cells)} cells, but the header has {len(self.names)}")

    def guess(self, cells: Sequence[str]) -> Record:
        """A row with too many cells has most likely split its text, so later columns count from its end."""
        prose = max(self.places.get("text", 0), self.places.get("title", 0)) + 1
        extra = max(0, len(cells) - len(self.names))
        return dict(zip(self.names, [*cells[:prose], *cells[prose + extra :]], strict=False))
