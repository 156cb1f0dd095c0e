"""Terminal output. Documents are untrusted, so their text never reaches a terminal as escapes or markup."""

import re
import sys
from collections.abc import Sequence

import click

from worker.model import Cluster, Story

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def plain(text: str) -> str:
    """One line, without control or direction-override characters."""
    return _CONTROLS.sub(" ", text)


def note(text: str) -> None:
    """Tells the user something that is no result, on standard error."""
    click.echo(f"wirecluster: {plain(text)}", err=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else re.sub('ry$', 'rie', noun) + 's'}"


def print_json(line: bytes) -> None:
    """UTF-8 whatever the locale. JSON leaves some controls as they are, which a terminal would obey."""
    if sys.stdout.isatty():
        line = _CONTROLS.sub(
            lambda match: "".join(f"\\u{ord(each):04x}" for each in match[0]), line.decode()
        ).encode()
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text(plain(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200  # a pipe or a file has no width to fold at
    if title:
        console.print(Text(plain(title)))
    if rows:
        console.print(table)


def print_topics(clusters: Sequence[Cluster], title: str) -> None:
    rows = [(each.id, each.size, " ".join(each.keywords[:6]), each.headline) for each in clusters]
    print_table(("topic", "size", "keywords", "headline"), rows, title)


def print_hottest(stories: Sequence[Story], most: int, title: str) -> None:
    """The hottest of the stories, under a title that says if some are left out."""
    rows = [
        (each.id, each.cluster or "", each.size, "BREAKING  " * each.breaking + each.headline)
        for each in sorted(stories, key=lambda each: -each.heat)[:most]
    ]
    if rows:
        part = f": the hottest {most} of {len(stories):,}" if len(stories) > most else ""
        print_table(("story", "topic", "size", "headline"), rows, title + part)
