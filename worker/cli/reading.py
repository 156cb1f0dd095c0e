"""The options, messages and progress bar of the commands that read files."""

import contextlib
import functools
import itertools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta, timezone, tzinfo
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

import click

from worker.cli.options import Command, option
from worker.cli.terminal import counted, plain
from worker.errors import InputError, SettingsError
from worker.settings import MAX_WINDOW
from worker.sources.reader import Report, total_bytes
from worker.wires.formats.detect import FORMATS, ReadOptions

if TYPE_CHECKING:
    from rich.progress import Progress

_Read = TypeVar("_Read")

_MOST_REMARKS = 1_000  # a file whose keys are its data would have no end of them
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", re.I)


def _timezone(_context: click.Context, _option: click.Parameter, name: str | None) -> tzinfo | None:
    if not name:
        return None
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    try:
        return ZoneInfo("UTC" if name.lower() in ("utc", "z") else name)
    except (KeyError, ValueError, OSError):
        raise SettingsError(f"--timezone must be like Asia/Shanghai or +08:00, not {name!r}") from None


timezone_option = option(
    "--timezone", metavar="ZONE", callback=_timezone, help="The zone of times that have none: Asia/Shanghai."
)


def _columns(pairs: Iterable[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        field, equals, name = pair.partition("=")
        if not equals:
            raise SettingsError(f"--column must be like text=Story, not {pair!r}")
        columns[field.strip().lower()] = name.strip()
    return columns


def reading_options(command: Command) -> Command:
    """Adds the options for reading files, and passes them to the command as `reading`."""

    @option("--format", "form", type=click.Choice(FORMATS), help="The files' format, if it is misjudged.")
    @option("--encoding", metavar="NAME", help="The files' encoding, if it is misjudged: gb18030, big5.")
    @timezone_option
    @option(
        "--column", multiple=True, metavar="FIELD=NAME", help="Read a field from this column, key or path."
    )
    @functools.wraps(command)
    def with_options(
        form: str | None, encoding: str | None, timezone: tzinfo | None, column: Sequence[str], **others: Any
    ) -> Any:
        return command(reading=ReadOptions(form, encoding, timezone, _columns(column)), **others)

    return with_options


class Reporter(Report):
    """Prints each problem and goes on."""

    _bar: "Progress | None" = None

    def __init__(self) -> None:
        super().__init__()
        self._remarked: set[str] = set()

    def show(self, message: str) -> None:
        print(f"wirecluster: {plain(message)}", file=sys.stderr, flush=True)

    def remark(self, where: str, doubt: str) -> None:
        """Says each thing once, where it is first met."""
        if doubt not in self._remarked and len(self._remarked) < _MOST_REMARKS:
            self._remarked.add(doubt)
            self.show(f"{where}: {doubt}")

    def advance(self, size: int) -> None:
        if self._bar is not None:
            self._bar.advance(self._bar.task_ids[0], size)

    @contextlib.contextmanager
    def progress(self, verb: str, sources: Sequence[str] = ()) -> Iterator[None]:
        """A bar on standard error, if that is a terminal and nobody is typing into it."""
        if not sys.stderr.isatty() or "-" in sources:
            yield
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as self._bar:
            self._bar.add_task(verb, total=total_bytes(sources) or None)
            yield
        self._bar = None

    def read_window(self, sources: Sequence[str], records: Iterator[_Read]) -> list[_Read]:
        with self.progress("Reading", sources):
            window = list(itertools.islice(records, MAX_WINDOW + 1))
        if len(window) > MAX_WINDOW:
            raise InputError(f"there are more documents than the limit of {MAX_WINDOW:,} in one window")
        return window

    def show_skipped(self) -> None:
        for what, count in self.skipped.items():
            self.show(f"skipped {count:,}: {what}")
        self.skipped.clear()

    def finish(self) -> None:
        """Says what was skipped, and makes the exit code tell of any problem."""
        self.show_skipped()
        if self.problems:
            raise InputError(f"{counted(self.problems, 'problem')} in the input, named above")
