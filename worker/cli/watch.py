"""The `watch` command."""

from collections import Counter

import click

from worker.cli.options import feed_option, option, redis_option
from worker.cli.terminal import counted, note, plain, print_hottest, print_json, print_topics
from worker.model import Event, Snapshot, Update

_STORIES = 10


def _describe(event: Event, names: dict[str, str]) -> str:
    before, after = (
        ", ".join(f"{each} {names.get(each, '')}".strip() for each in side)
        for side in (event.from_, event.to)
    )
    sides = f"{before} -> {after}" if event.type in ("merged", "split") else after or before
    return f"  {event.type}: {sides}"


def show(message: Snapshot | Update, names: dict[str, str]) -> None:
    """Prints a message for people. `names` carries the topics' names from one call to the next."""
    heading = f"{message.feed} #{message.seq} {message.time}"
    if isinstance(message, Update) and message.type == "arrival":
        joined = Counter(each.cluster or "unassigned" for each in message.assignments)
        places = ", ".join(f"{cluster} +{number}" for cluster, number in joined.most_common())
        click.echo(plain(f"{heading}  {counted(len(message.assignments), 'arrival')}: {places}"))
        return
    current = {each.id: " ".join(each.keywords[:2]) for each in message.clusters}
    heading += f"  {counted(len(message.clusters), 'topic')}"
    if isinstance(message, Update):
        heading += f", {len(message.assignments):,} assigned, {len(message.removed):,} removed"
        print_topics(message.clusters, heading)
        for event in message.events:
            click.echo(plain(_describe(event, names | current)))
        print_hottest(message.stories, _STORIES, "Stories that changed")
    elif message.seq:
        print_topics(message.clusters, f"{heading}, {counted(len(message.documents), 'document')}")
        print_hottest(message.stories, _STORIES, "Stories")
    else:
        note(f"the feed {message.feed} has no window yet; waiting")
    names.clear()
    names.update(current)


@click.command("watch")
@redis_option
@feed_option
@option("--json", "as_json", is_flag=True, help="Print the raw messages, one on each line.")
def command(url: str, feed: str, as_json: bool) -> None:
    """Print the current topics and stories, then each update."""
    from worker.client.subscribe import messages

    names: dict[str, str] = {}
    for number, message in enumerate(messages(url, feed, notify=note)):
        if not as_json or (number == 0 and message.record.seq == 0):
            show(message.record, names)
        else:
            print_json(message.json)
