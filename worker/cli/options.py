"""Options that several commands share."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from worker.errors import SettingsError
from worker.settings import ClusterSettings, Segmenter

Command = Callable[..., Any]


def option(flag: str, *names: str, **attributes: Any) -> Callable[[Command], Command]:
    """An option that is also an environment variable: --max-wait is WIRECLUSTER_MAX_WAIT."""
    variable = "WIRECLUSTER_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_default=True, **attributes)


redis_option = option(
    "--redis", "url", default="redis://127.0.0.1:6379/0", metavar="URL", help="The Redis or Valkey server."
)
feed_option = option("--feed", default="news", metavar="NAME", help="The stream of documents.")

_WORD_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

# jieba's format has a count, a part of speech or both after a word. But "iPhone 15" and "red card" are words.
_COLUMNS = re.compile(r"\t.*| +\d+ +[a-z]{1,4}$|(?<=[^\w ]|[^ -~]) +(?:\d+|[a-z]{1,4})$")


def _words(path: Path | None) -> tuple[str, ...]:
    """The word on each line, which may have spaces in it."""
    if path is None:
        return ()
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8: {error}") from error
    return tuple(_COLUMNS.sub("", line.strip()) for line in lines if line.strip())


def _count(text: str) -> int | None:
    if text.lower() == "auto":
        return None
    if not text.isdecimal():
        raise SettingsError(f"--clusters must be auto or a whole number, not {text!r}")
    return int(text)


def cluster_options(command: Command) -> Command:
    """Adds the clustering options, and passes them to the command as `clustering`."""

    @option("--clusters", default="auto", metavar="auto|N", help="The number of topics.")
    @option("--segmenter", type=click.Choice(["rjieba", "jieba"]), default="rjieba", hidden=True)
    @option("--dictionary", type=_WORD_FILE, help="Words to keep whole, one on each line.")
    @option("--stop-words", type=_WORD_FILE, help="More words to ignore, one on each line.")
    @option(
        "--encoder", metavar="MODEL", help="A sentence-transformers model to mix in: a hub name or folder."
    )
    @functools.wraps(command)
    def with_settings(
        clusters: str,
        segmenter: Segmenter,
        dictionary: Path | None,
        stop_words: Path | None,
        encoder: str | None,
        **others: Any,
    ) -> Any:
        settings = ClusterSettings(
            _count(clusters), segmenter, _words(dictionary), _words(stop_words), encoder
        )
        return command(clustering=settings, **others)

    return with_settings
