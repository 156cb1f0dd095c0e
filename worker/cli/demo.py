"""The `demo` command."""

import itertools
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

from worker.cli.options import cluster_options, option
from worker.cli.reading import Reporter, reading_options
from worker.cli.terminal import counted
from worker.cli.watch import show
from worker.demo import sample
from worker.errors import InputError
from worker.model import Document, Update
from worker.settings import MAX_WINDOW, ClusterSettings
from worker.sources.reader import ReadOptions, check_sources, read_documents

if TYPE_CHECKING:
    from worker.demo.stack import Stack

_SLOW_START = "still starting: the first run compiles its numeric kernels, which takes up to a minute"


def _stream(stack: "Stack", documents: Iterable[Document], then: Callable[[int, int, int], None]) -> None:
    """Sends the documents and prints each window. Goes on printing until `then` returns."""
    from concurrent.futures import ThreadPoolExecutor

    from worker.client.send import send_checked
    from worker.client.subscribe import subscribe
    from worker.demo.stack import FEED

    stop, printed = threading.Event(), -1

    def watch() -> None:
        nonlocal printed
        names: dict[str, str] = {}
        for message in subscribe(stack.url, FEED, stop=stop):
            if message.seq and not (isinstance(message, Update) and message.type == "arrival"):
                show(message, names)
                sys.stdout.flush()
            printed = message.seq

    with ThreadPoolExecutor(1) as pool:
        watcher = pool.submit(watch)
        while_watched = itertools.takewhile(lambda _: not watcher.done(), documents)  # `head` may leave early

        def wait_until_printed(seq: int) -> None:
            stack.wait_for(lambda: watcher.result() if watcher.done() else printed >= seq)

        try:
            wait_until_printed(0)
            sent = send_checked(while_watched, stack.url, FEED)
            seq, rejected, embargoed = stack.wait_until_published(sent)
            wait_until_printed(seq)
            then(sent, rejected, embargoed)
        finally:
            stop.set()


@click.command("demo")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@option("--stay/--no-stay", default=None, help="Keep the page up until Ctrl-C.  [default: on a terminal]")
@option(
    "--rate",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help=f"Documents a second; 0 is full speed.  [default: {sample.RATE} for the sample, 0 for files]",
)
@option("--window", type=click.IntRange(1, MAX_WINDOW), default=2000, metavar="N", help="As for run.")
@cluster_options
@reading_options
def command(
    files: tuple[str, ...],
    stay: bool | None,
    rate: int | None,
    window: int,
    clustering: ClusterSettings,
    reading: ReadOptions,
) -> None:
    """Stream a sample, or your files, through a private Redis server and a worker, and show the stories.

    The sample is fiction, written by a language model. If PATH has no redis-server or valkey-server, one is
    installed from conda-forge or with the system's package manager.
    """
    from worker.demo.stack import FEED, running
    from worker.service.supervisor import require_posix
    from worker.view.server import PageServer

    require_posix()
    check_sources(files)
    reporter = Reporter()
    documents = read_documents(files, reading, reporter) if files else iter(sample.dated(time.time()))
    # A file that cannot be read is refused before anything is installed or started.
    if (first := next(documents, None)) is None:
        reporter.finish()
        raise InputError("the input has no documents")
    if rate is None:
        rate = 0 if files else sample.RATE
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))

    with running(window, clustering) as stack, PageServer(stack.url, FEED) as page:

        def conclude(sent: int, rejected: int, embargoed: int) -> None:
            facts = [f"streamed {counted(sent, 'document')}"]
            facts += [f"{rejected:,} rejected"] * bool(rejected)
            facts += [f"{embargoed:,} still under embargo"] * bool(embargoed)
            facts += [f"a window has the newest {window:,} (see --window)"] * (sent > window)
            reporter.show("; ".join(facts if files else [*facts, sample.NOTICE]))
            if sys.stdout.isatty() if stay is None else stay:
                try:
                    reporter.show(f"to add more: wirecluster feed FILE --redis {stack.url}")
                    reporter.show(f"the page stays at {page.address} until you press Ctrl-C")
                    stack.wait_for(lambda: False)
                except KeyboardInterrupt:
                    pass  # this is the normal way to leave

        reporter.show(f"starting a worker on a private server at {stack.url}")
        reporter.show(f"the live page is at {page.address}")
        stack.wait_until_ready(lambda: reporter.show(_SLOW_START))
        if not files:
            reporter.show(sample.NOTICE)
        _stream(stack, sample.paced(itertools.chain([first], documents), rate), conclude)
    reporter.finish()
