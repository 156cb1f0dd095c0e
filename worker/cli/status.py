"""`wirecluster status`: who owns each feed, and how far it has got."""

import json
import time
from datetime import datetime
from typing import Any

import click

from worker.cli.options import option, redis_option
from worker.cli.run import feed_names
from worker.cli.terminal import print_table
from worker.model import iso_time

_REJECTIONS = 5


@click.command()
@redis_option
@option("--feed", "feeds", multiple=True, metavar="NAME", help="A feed; give any number.  [default: all]")
@option("--json", "as_json", is_flag=True, help="Print one JSON object for each feed.")
def command(url: str, feeds: tuple[str, ...], as_json: bool) -> None:
    """Show each feed's owner, backlog, last publish and latest rejections."""
    from worker.store.connection.connect import connect
    from worker.store.keys import Keys
    from worker.store.progress import progress
    from worker.store.rejected import newest

    reports: list[dict[str, Any]] = []
    with connect(url) as connection, connection.explained():
        for keys in map(Keys, feed_names(feeds) or connection.feeds() or ["news"]):
            found = progress(connection, keys)
            published = found.checkpoint.published_at
            reports.append(
                {
                    "feed": keys.feed,
                    "owner": found.owner,
                    "backlog": found.backlog,
                    "embargoed": found.checkpoint.embargoed,
                    "seq": found.checkpoint.seq,
                    "last_publish": published and iso_time(published),
                    "rejected": found.rejected,
                    "rejections": [
                        {"entry": each.entry, "kind": each.kind, "reason": each.reason}
                        for each in newest(connection, keys, _REJECTIONS).values()
                    ],
                }
            )
    if as_json:
        for report in reports:
            click.echo(json.dumps(report))
    else:
        _print(reports)


def _print(reports: list[dict[str, Any]]) -> None:
    rows, rejections = [], []
    for report in reports:
        last = report["last_publish"]
        ago = last and f"{last} ({time.time() - datetime.fromisoformat(last).timestamp():,.0f} s ago)"
        counts = (report[name] for name in ("backlog", "embargoed", "rejected", "seq"))
        rows.append((report["feed"], report["owner"] or "none", *counts, ago or "never"))
        rejections += [(report["feed"], *each.values()) for each in report["rejections"]]
    print_table(("feed", "owner", "backlog", "embargoed", "rejected", "seq", "last publish"), rows)
    if rejections:
        print_table(("feed", "entry", "kind", "reason"), rejections, "Latest rejections")
