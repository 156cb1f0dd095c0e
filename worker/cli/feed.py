"""The `feed` command."""

import contextlib
import signal
import sys
from collections.abc import Iterable, Mapping, Sequence

import click
import msgspec

from worker.cli.options import feed_option, option, redis_option
from worker.cli.reading import Reporter, reading_options
from worker.cli.terminal import counted, print_json
from worker.errors import SettingsError
from worker.model import Document
from worker.sources.reader import Reader, ReadOptions, check_sources, read_documents


def _print(documents: Iterable[Document]) -> int:
    count = 0
    for document in documents:
        print_json(msgspec.json.encode(document))
        count += 1
    return count


class _Printer:
    """Stands where Redis would in a dry run, so it remembers only as long as it runs."""

    def __init__(self) -> None:
        self._marks: dict[bytes, int] = {}

    def deliver(self, documents: Sequence[Document], marks: Mapping[bytes, int]) -> None:
        _print(documents)
        self._marks.update(marks)

    def recall(self, names: Sequence[bytes]) -> list[int]:
        return [self._marks.get(name, 0) for name in names]


def _poll(sources: Sequence[str], every: float, reading: ReadOptions, url: str | None, feed: str) -> None:
    from worker.sources.polling import Polling, poll
    from worker.sources.seen import Outlet
    from worker.store.connection.connect import connect
    from worker.store.keys import Keys
    from worker.store.producer import Producer

    if not 0 < every <= 10**7:
        raise SettingsError(f"--every must be a positive number of seconds, not {every:g}")
    if "-" in sources:
        raise SettingsError("--every is for URLs, folders and files; standard input is followed without it")
    reporter = Reporter()

    def on_read(name: str, count: int) -> None:
        reporter.show_skipped()
        if count:
            reporter.show(f"{name}: {counted(count, 'new document')}")

    # Documents and marks are written in one step, so there is nothing to finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with contextlib.ExitStack() as stack:
        outlet: Outlet = _Printer()
        if url is not None:
            # Nobody is waiting for a poller to end, so it outwaits any outage.
            outlet = Producer(stack.enter_context(connect(url)), Keys(feed), float("inf"), reporter.show)
        poll(sources, Polling(every, Reader(reading, reporter), outlet, on_read))


@click.command("feed")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@redis_option
@feed_option
@option("--dry-run", is_flag=True, help="Print the documents as JSON Lines instead. Needs no Redis.")
@option("--every", type=float, metavar="SECONDS", help="Keep polling, and send only what is new.")
@reading_options
def command(
    sources: tuple[str, ...], url: str, feed: str, dry_run: bool, every: float | None, reading: ReadOptions
) -> None:
    """Send documents from files, folders, feed URLs or - to a feed.

    Reads JSON Lines, JSON, CSV, TSV, xlsx, text, HTML, ninjs, NewsML-G2, NITF, NewsML 1, CNML, ANPA,
    IPTC 7901, RSS, Atom, JSON Feed and plain XML records, gzipped or not. A bad record is named, the
    rest are sent, and the exit code is 3.
    """
    check_sources(sources)
    if every is not None:
        _poll(sources, every, reading, None if dry_run else url, feed)
        return
    reporter = Reporter()
    documents = read_documents(sources, reading, reporter)
    if dry_run:
        reporter.show(f"read {counted(_print(documents), 'document')}")
    else:
        from worker.client.send import send_checked

        with reporter.progress("Sending", sources):
            count = send_checked(documents, url, feed)
        reporter.show(f"sent {counted(count, 'document')} to {feed}")
    reporter.finish()
