"""`wirecluster top`: what is happening, and what happened while you were away."""

import click
import msgspec

from worker.cli.briefing import briefing
from worker.cli.options import feed_option, option, redis_option
from worker.cli.terminal import plain, print_json
from worker.cli.wording import alarm, coverage, credit, moment, zone
from worker.errors import SettingsError
from worker.store.archive.answers import ArchivedStory

_FOR_PEOPLE = 20
_FOR_PROGRAMS = 1000


@click.command("top")
@redis_option
@feed_option
@option("--since", metavar="8h|TIME", help="Only stories with a document in this time.  [default: any]")
@option("--match", default="", metavar="WORDS", help="Only stories with these words; lone documents too.")
@option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most stories to show.  [default: {_FOR_PEOPLE}, or {_FOR_PROGRAMS} with --json]",
)
@option("--json", "as_json", is_flag=True, help="Print one array of stories.")
@option("--markdown", is_flag=True, help="Print a briefing, grouped by topic.")
def command(
    url: str, feed: str, since: str | None, match: str, limit: int | None, as_json: bool, markdown: bool
) -> None:
    """Show the hottest stories."""
    from worker.store.archive.period import start_of
    from worker.store.archive.queries import Archive
    from worker.store.connection.connect import connect

    if as_json and markdown:
        raise SettingsError("choose --json or --markdown, not both")
    start = start_of(since)
    with connect(url) as connection:
        archive = Archive(connection, feed)
        found = archive.top(start, match, limit or (_FOR_PROGRAMS if as_json else _FOR_PEOPLE))
        summary = _summary(len(found.stories), found.total, start, match)
        if start and not found.total and (latest := archive.latest_time()) and latest < start:
            summary += f" The latest story is from {moment(latest)}."
        summary += f" Times are {zone()}."
        if as_json:
            print_json(msgspec.json.encode(found.stories))
            if found.next:
                click.echo(f"wirecluster: {found.total:,} stories in all: raise --limit for more", err=True)
        elif markdown:
            timelines = list(filter(None, (archive.story(each.id) for each in found.stories)))
            click.echo(briefing(feed, summary, timelines, start).encode(errors="replace"))
        else:
            click.echo(plain(f"{feed}: {summary}"))
            for number, story in enumerate(found.stories, 1):
                _show(number, story)


def _summary(shown: int, total: int, start: str, match: str) -> str:
    count = {0: "No stories", 1: "One story"}.get(total, f"{total:,} stories")
    words = [count if shown == total else f"The hottest {shown:,} of {count}"]
    words += [f"matching “{match}”"] if match else []
    words += [f"since {moment(start)}"] if start else []
    return " ".join(words) + "."


def _show(number: int, story: ArchivedStory) -> None:
    facts = [story.id, coverage(story) if story.size > 1 else "a lone document"]
    facts += [f"{story.matches:,} matching"] if story.matches and story.size > 1 else []
    first = credit(story.first_published, story.first_source)
    facts += [f"first {first}", f"latest {moment(story.last_published)}"] if story.size > 1 else [first]
    mark = click.style(f"[{alarm(story)}] ", fg="red", bold=story.breaking) if alarm(story) else ""
    click.echo(f"\n{number:>3}. {mark}{click.style(plain(story.headline), bold=True)}")
    click.secho(plain(f"     {' · '.join(facts)}"), dim=True)
