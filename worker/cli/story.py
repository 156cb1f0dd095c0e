"""`wirecluster story`: one story's timeline."""

from collections import defaultdict

import click
import msgspec

from worker.cli.options import feed_option, option, redis_option
from worker.cli.terminal import counted, plain, print_json
from worker.cli.wording import alarm, coverage, credit, local, moment, zone
from worker.errors import SettingsError
from worker.store.archive.answers import ArchivedDocument, Timeline

_MERGERS = 5  # named, the largest first


@click.command("story")
@click.argument("id_", metavar="ID")
@redis_option
@feed_option
@option("--json", "as_json", is_flag=True, help="Print the story as one JSON object.")
def command(id_: str, url: str, feed: str, as_json: bool) -> None:
    """Show the timeline of a story, or of a document's story."""
    from worker.store.archive.queries import Archive
    from worker.store.connection.connect import connect

    with connect(url) as connection:
        story = Archive(connection, feed).timeline(id_)
    if story is None:
        raise SettingsError(f"the archive of the feed {feed} has no story or document {id_[:200]!r}")
    if as_json:
        print_json(msgspec.json.encode(story))
    else:
        _show_facts(story, id_)
        _show_timeline(story, id_)


def _show_facts(story: Timeline, asked: str) -> None:
    mergers = sorted((each for each in story.merged_from if each.headline), key=lambda each: -each.size)
    merged = [f"{each.id} ({counted(each.size, 'document')}) {each.headline}" for each in mergers[:_MERGERS]]
    merged += [f"and {len(mergers) - _MERGERS:,} more"] if len(mergers) > _MERGERS else []
    heir = f" ({asked} has merged into it)" if any(each.id == asked for each in story.merged_from) else ""
    gone = story.size - len(story.documents)
    facts = [
        ("story", story.id + heir),
        (
            "status",
            alarm(story) + (f" since {moment(story.broke)}" if story.breaking and story.broke else ""),
        ),
        ("coverage", coverage(story) + (f", of which {gone:,} no longer in the archive" if gone > 0 else "")),
        ("first", credit(story.first_published, story.first_source)),
        ("keywords", ", ".join(story.keywords)),
        ("topic", ", ".join(story.topic)),
        *(("" if place else "merged from", each) for place, each in enumerate(merged)),
        ("split from", story.split_from),
    ]
    click.secho(plain(story.headline), bold=True)
    for name, value in facts:
        if value:
            click.echo(plain(f"  {name:<13}{value}"))


def _show_timeline(story: Timeline, asked: str) -> None:
    """By day. A reprint is one line under its original."""
    originals = {each.id for each in story.documents if not each.duplicate_of}
    reprints: defaultdict[str | None, list[ArchivedDocument]] = defaultdict(list)
    for each in story.documents:
        reprints[each.duplicate_of if each.duplicate_of in originals else None].append(each)
    day = None
    for each in reprints[None]:
        time = local(each.time)
        if day != (day := time.date()):
            click.secho(f"\n{time:%a} {time.day} {time:%b %Y} ({zone()})", bold=True)
        gap = "\n         " if each.url else " · "  # a link needs a line of its own
        line = plain(f"{'>' if each.id == asked else ' '} {time:%H:%M}  {each.title}")
        click.echo(line + gap + click.style(_details(each), dim=True))
        for copy in reprints.get(each.id, ()):
            mark = ">" if copy.id == asked else " "
            click.secho(f"{mark}        reprinted {moment(copy.time)} · {_details(copy)}", dim=True)


def _details(document: ArchivedDocument) -> str:
    return plain(" · ".join(dict.fromkeys(filter(None, (document.source, document.id, document.url)))))
