"""The `cluster` command."""

import csv
import io
import os
import time
from pathlib import Path

import click
import msgspec

from worker.cli.options import cluster_options, option
from worker.cli.reading import Reporter, reading_options
from worker.cli.terminal import counted, plain, print_hottest, print_json, print_topics
from worker.errors import SettingsError
from worker.model import SCHEMA, Window, iso_time
from worker.settings import ClusterSettings
from worker.sources.reader import ReadOptions, read_documents

_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_HEADINGS = "id cluster confidence x y title keywords duplicate_of published source url"
_HEADINGS += " story story_size story_headline"
_STORIES = 20
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def _cell(text: str | None) -> str:
    """A spreadsheet would run a cell that starts like a formula, but shows one that starts with a quote."""
    text = plain(text or "")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def assignments_csv(window: Window) -> bytes:
    """With a byte order mark, without which Excel reads UTF-8 in the system's own code page."""
    keywords = {each.id: " ".join(each.keywords) for each in window.clusters}
    stories = {each.id: each for each in window.stories}
    output = io.StringIO()
    # Always quoted, or a spreadsheet that splits at semicolons could find a formula inside a title.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_HEADINGS.split())
    for each in window.documents:
        texts = (
            each.title,
            keywords.get(each.cluster or ""),
            each.duplicate_of,
            each.published,
            each.source,
            each.url,
        )
        place = (each.cluster or "", each.confidence, each.x, each.y)
        story = stories.get(each.story or "")
        size, headline = (story.size, story.headline) if story else (1, each.title)
        writer.writerow([_cell(each.id), *place, *map(_cell, texts), each.story, size, _cell(headline)])
    return output.getvalue().encode("utf-8-sig")


def _check_output(path: Path | None, sources: tuple[str, ...]) -> None:
    """Before the work, which may take a while."""
    if path is None:
        return
    if not path.parent.is_dir():
        raise SettingsError(f"cannot write {path}: there is no folder {path.parent}")
    if any(os.path.realpath(path) == os.path.realpath(source) for source in sources):
        raise SettingsError(f"{path} is an input, and would be overwritten")


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise SettingsError(f"cannot write {path}: {error.strerror}") from error


def _snapshot(window: Window) -> bytes:
    parts = {name: getattr(window, name) for name in ("clusters", "stories", "documents", "metrics")}
    return msgspec.json.encode({"schema": SCHEMA, "time": iso_time(time.time()), **parts})


@click.command("cluster")
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@option("--json", "as_json", is_flag=True, help="Print a snapshot instead of the tables.")
@option("--csv", "csv_path", type=_OUTPUT, help="Also write each document's topic and story, as a table.")
@option("--html", "html_path", type=_OUTPUT, help="Also write the map, as one web page.")
@cluster_options
@reading_options
def command(
    sources: tuple[str, ...],
    as_json: bool,
    csv_path: Path | None,
    html_path: Path | None,
    clustering: ClusterSettings,
    reading: ReadOptions,
) -> None:
    """Cluster files as one window, without Redis.

    Reads all that feed does. Corrections, withdrawals and embargoes apply as they would in a feed.
    """
    from worker.client.clustering import cluster_checked

    _check_output(csv_path, sources)
    _check_output(html_path, sources)
    if csv_path and html_path and csv_path.resolve() == html_path.resolve():
        raise SettingsError(f"--csv and --html both name {csv_path}, so one would overwrite the other")
    reporter = Reporter()
    documents = reporter.read_window(sources, read_documents(sources, reading, reporter))
    if reporter.problems and not documents:
        reporter.finish()
    with reporter.progress("Clustering"):
        window = cluster_checked(documents, clustering, reporter.show)

    if csv_path is not None:
        _write(csv_path, assignments_csv(window))
    if html_path is not None:
        from worker.view.export import render_html

        _write(html_path, render_html(window).encode())
    if as_json:
        print_json(_snapshot(window))
    else:
        unassigned = sum(each.cluster is None for each in window.documents)
        title = f"{counted(len(window.documents), 'document')}, {counted(len(window.clusters), 'topic')}"
        print_topics(window.clusters, f"{title}, {unassigned:,} in none, {window.metrics.seconds:.1f} s")
        print_hottest(window.stories, _STORIES, "Stories")
    if left_out := len(documents) - len(window.documents):
        reporter.show(f"left out {left_out:,}: repeated, corrected, withdrawn or under embargo")
    reporter.finish()
