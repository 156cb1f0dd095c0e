"""`wirecluster status`: who owns each feed, and how far it has got."""

import json
import time
from datetime import datetime
from typing import Any

import click
import msgspec

from worker.cli.options import option, redis_option
from worker.cli.run import feed_names
from worker.cli.terminal import print_table
from worker.model import iso_time

_COUNTS = ("backlog", "embargoed", "held", "rejected", "seq")
_REJECTIONS = 5
_LAST_DATE = 253402300799  # the end of the year 9999, which an offset can pass


@click.command()
@redis_option
@option("--feed", "feeds", multiple=True, metavar="NAME", help="A feed; give any number.  [default: all]")
@option("--json", "as_json", is_flag=True, help="Print one JSON object for each feed.")
def command(url: str, feeds: tuple[str, ...], as_json: bool) -> None:
    """Show each feed's owner, backlog, last publish and archive, and what it has held back or rejected."""
    from worker.store.archive.size import archive_size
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
                    "held": found.checkpoint.held,
                    "holds": [
                        {"id": id_, "until": iso_time(min(until, _LAST_DATE)) if until else None}
                        for id_, until in found.checkpoint.latest_holds.items()
                    ],
                    "archive": msgspec.to_builtins(archive_size(connection, keys)),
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
    rows, archives, holds, rejections = [], [], [], []
    for report in reports:
        feed, last, archive = report["feed"], report["last_publish"], report["archive"]
        ago = last and f"{last} ({time.time() - datetime.fromisoformat(last).timestamp():,.0f} s ago)"
        rows.append((feed, report["owner"] or "none", *(report[name] for name in _COUNTS), ago or "never"))
        size = "unknown" if archive["bytes"] is None else f"{archive['bytes'] / 2**20:,.1f} MB"
        archives.append((feed, archive["documents"], archive["stories"], size))
        holds += [(feed, each["id"], each["until"] or "further notice") for each in report["holds"]]
        rejections += [(feed, *each.values()) for each in report["rejections"]]
    print_table(("feed", "owner", *_COUNTS, "last publish"), rows)
    print_table(("feed", "documents", "stories", "size"), archives, "Archive")
    if holds:
        print_table(("feed", "id", "until"), holds, "Latest held back")
    if rejections:
        print_table(("feed", "entry", "kind", "reason"), rejections, "Latest rejections")
