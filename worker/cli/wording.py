"""How `top`, `story` and the briefing put times and coverage. Times are in the reader's own zone."""

from datetime import datetime

from worker.cli.terminal import counted
from worker.store.archive.answers import ArchivedStory


def local(iso: str) -> datetime:
    return datetime.fromisoformat(iso).astimezone()


def moment(iso: str) -> str:
    """Like "2 Jan 07:12", with the year if it is not this one."""
    time = local(iso)
    return f"{time.day} {time:%b}{'' if time.year == datetime.now().year else f' {time.year}'} {time:%H:%M}"


def credit(iso: str, source: str | None) -> str:
    """Like "2 Jan 07:12 by Xinhua"."""
    return moment(iso) + (f" by {source}" if source else "")


def zone() -> str:
    """Like "UTC+08:00", since abbreviations such as CST have several meanings."""
    return f"UTC{datetime.now().astimezone().isoformat()[-6:]}".removesuffix("+00:00")


def coverage(story: ArchivedStory, noun: str = "document") -> str:
    sources = f" from {counted(len(story.sources), 'source')}" if story.sources else ""
    return counted(story.size, noun) + sources


def alarm(story: ArchivedStory) -> str:
    """Empty for a story that never broke."""
    if story.breaking:
        return "BREAKING"
    return f"broke {moment(story.broke)}" if story.broke else ""
