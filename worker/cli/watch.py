"""`wirecluster watch`."""

import re
import sys
from collections import Counter

import click

from worker.cli.options import feed_option, option, redis_option
from worker.cli.terminal import plain, print_clusters
from worker.model import Event, Snapshot, Update

# JSON may hold these unescaped, but a terminal would obey them, and some readers split lines at them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _note(text: str) -> None:
    click.echo(f"wirecluster: {plain(text)}", err=True)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _describe(event: Event, names: dict[str, str]) -> str:
    before, after = (
        ", ".join(f"{each} {names.get(each, '')}".strip() for each in side)
        for side in (event.from_, event.to)
    )
    sides = f"{before} -> {after}" if event.type in ("merged", "split") else after or before
    return f"  {event.type}: {sides}"


def show(message: Snapshot | Update, names: dict[str, str]) -> None:
    """Prints a message for people. `names` carries the clusters' names from one call to the next."""
    heading = f"{message.feed} #{message.seq} {message.time}"
    if isinstance(message, Update) and message.type == "arrival":
        joined = Counter(each.cluster or "unassigned" for each in message.assignments)
        places = ", ".join(f"{cluster} +{number}" for cluster, number in joined.most_common())
        click.echo(plain(f"{heading}  {_count(len(message.assignments), 'arrival')}: {places}"))
        return
    current = {each.id: " ".join(each.keywords[:2]) for each in message.clusters}
    heading += f"  {_count(len(message.clusters), 'cluster')}"
    if isinstance(message, Update):
        heading += f", {len(message.assignments):,} assigned, {len(message.removed):,} removed"
        print_clusters(message.clusters, heading)
        for event in message.events:
            click.echo(plain(_describe(event, names | current)))
    elif message.seq:
        print_clusters(message.clusters, f"{heading}, {_count(len(message.documents), 'document')}")
    else:
        _note(f"the feed {message.feed} has no window yet; waiting")
    names.clear()
    names.update(current)


@click.command("watch")
@redis_option
@feed_option
@option("--json", "as_json", is_flag=True, help="Print the raw messages, one on each line.")
def command(url: str, feed: str, as_json: bool) -> None:
    """Print the current clusters, then each update."""
    from worker.client.subscribe import messages

    names: dict[str, str] = {}
    for number, message in enumerate(messages(url, feed, notify=_note)):
        if not as_json or (number == 0 and message.record.seq == 0):
            show(message.record, names)
        else:
            click.echo(_CONTROLS.sub(_escape, message.json.decode()).encode())
        sys.stdout.flush()
