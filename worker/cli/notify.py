"""The `notify` command."""

import signal
import threading
from contextlib import closing
from pathlib import Path
from typing import get_args

import click

from worker.cli.options import feed_option, option, redis_option
from worker.cli.terminal import note
from worker.errors import SettingsError
from worker.notify.payloads import Shape


class _Words(click.types.StringParamType):
    envvar_list_splitter = "\n"  # by default a variable is parted at spaces, and so would a name be


def _lines(path: Path | None) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines() if path else []
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8: {error}") from error


@click.command("notify")
@redis_option
@feed_option
@option("--webhook", required=True, metavar="URL", help="Where to post. A secret: prefer the variable.")
@option("--shape", type=click.Choice(get_args(Shape)), help="Of each message.  [default: by the URL's host]")
@option(
    "--match",
    type=_Words(),
    multiple=True,
    metavar="WORDS",
    help="Post each new report whose title has these words.",
)
@option(
    "--watchlist",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file with one --match on each line.",
)
@option("--breaking", is_flag=True, help="With --match or --watchlist, post breaking stories too.")
def command(
    url: str,
    feed: str,
    webhook: str,
    shape: Shape | None,
    match: tuple[str, ...],
    watchlist: Path | None,
    breaking: bool,
) -> None:
    """Post breaking stories, or new reports that match, to a webhook.

    It keeps its place in Redis, and follows up when a report that it showed is withdrawn.
    """
    from worker.notify.notifier import Notifier, Rule
    from worker.notify.webhook import Webhook
    from worker.store.connection.connect import connect

    names = [each.strip() for each in (*match, *_lines(watchlist)) if each.strip()]
    if (match or watchlist) and not names:
        raise SettingsError("there are no words to match")
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    with closing(Webhook(webhook, shape)) as target, connect(url) as connection:
        Notifier(connection, feed, target, Rule(breaking or not names, names), note).run(stop)
