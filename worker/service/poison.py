"""Finds the documents that make clustering fail, by trying parts of the window in a process of its own."""

from collections.abc import Callable, Sequence

from worker.model import Document
from worker.service.process import EngineFailure

Trial = Callable[[Sequence[Document]], EngineFailure | None]

# If even this fails, the fault is in the machine or in us, and no document is blamed.
_CONTROL = Document("\0control", "Harbour reopens", "The harbour reopened on Monday. 港口周一重新开放。")


def find_poison(documents: Sequence[Document], trial: Trial) -> list[tuple[Document, EngineFailure]]:
    """A document is guilty only if trials fail with it twice, and pass with a harmless one instead."""
    if trial([_CONTROL]) or not trial(documents):
        return []
    return _guilty_alone(documents, trial) or _guilty_in_company(documents, trial)


def _guilty_alone(failing: Sequence[Document], trial: Trial) -> list[tuple[Document, EngineFailure]]:
    if len(failing) == 1:
        return _convict([], failing[0], trial)
    middle = len(failing) // 2
    halves = (failing[:middle], failing[middle:])
    return [found for half in halves if half and trial(half) for found in _guilty_alone(half, trial)]


def _guilty_in_company(failing: Sequence[Document], trial: Trial) -> list[tuple[Document, EngineFailure]]:
    """Blames the document that completes the shortest failing run."""
    passes, fails = 0, len(failing)
    while fails - passes > 1:
        middle = (passes + fails) // 2
        passes, fails = (passes, middle) if trial(failing[:middle]) else (middle, fails)
    if fails < 2:
        return []
    # Running out of time or memory together means that the window is too large: the last straw is innocent.
    return [
        found for found in _convict(failing[:passes], failing[passes], trial) if found[1].cause == "crash"
    ]


def _convict(
    company: Sequence[Document], suspect: Document, trial: Trial
) -> list[tuple[Document, EngineFailure]]:
    if trial([*company, _CONTROL]):
        return []
    failure = trial([*company, suspect])
    return [(suspect, failure)] if failure else []
