"""The top stories as Markdown that a desk can send as it is."""

import re
from collections.abc import Iterator, Sequence

from worker.cli.terminal import plain
from worker.cli.wording import coverage, credit, moment
from worker.store.archive.answers import Timeline
from worker.text.links import web_link

_LATEST = 2  # reports under each headline
# What could start markup, a mention or a link within a line. No sender's text ever begins a line.
_ACTIVE = re.compile(r"[\\`*_\[\]<>~|&$#@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def briefing(feed: str, summary: str, stories: Sequence[Timeline], start: str) -> str:
    """`stories` come hottest first, and so do their topics. What came from `start` on is new."""
    lines = [f"# Briefing: {_text(feed)}", "", _text(summary)]
    if broke := [(each.broke, each) for each in stories if each.broke and each.broke >= start]:
        lines += ["", "## What broke", ""]
        lines += [
            f"- {moment(time)}: {_link(each.headline, each.url)}"
            for time, each in sorted(broke, key=lambda pair: pair[0])
        ]
    topics: dict[str, list[Timeline]] = {}
    for story in stories:
        topics.setdefault(" · ".join(story.topic), []).append(story)
    for topic in sorted(topics, key=lambda name: not name):
        lines += ["", f"## {_text(topic) or 'Other stories'}", ""]
        lines += [line for story in topics[topic] for line in _item(story, start)]
    return "\n".join(lines)


def _item(story: Timeline, start: str) -> Iterator[str]:
    first, new = story.documents[0], [each for each in story.documents if each.time >= start]
    facts = ["Breaking"] * story.breaking
    if start and story.first_published >= start:
        facts.append(f"New story: {coverage(story, 'report')}")
    else:
        facts.append(coverage(story, "report") + (f", {len(new):,} of them new" if start else ""))
    facts.append(f"First reported {_link(credit(first.time, first.source), first.url)}")
    yield f"- **{_link(story.headline, story.url)}**  "  # two spaces end a line
    yield f"  {'. '.join(facts)}."
    fresh = {each.title: each for each in new if not each.duplicate_of and each.title != story.headline}
    for each in list(fresh.values())[-_LATEST:]:
        yield f"  - {_text(credit(each.time, each.source))}: {_link(each.title, each.url)}"


def _text(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", plain(text).strip())


def _link(text: str, url: str | None) -> str:
    link = web_link(url)
    return f"[{_text(text)}]({link})" if link else _text(text)
