"""Finds the documents that make clustering fail, by trying parts of the window in a fresh process."""

from collections.abc import Sequence
from typing import Protocol

from worker.model import Document
from worker.service.engine_process.handle import EngineFailure

Verdicts = list[tuple[Document, EngineFailure]]

# If even this fails, the fault is in the machine or in us, and no document is blamed.
_CONTROL = Document("\0control", "Harbour reopens", "The harbour reopened on Monday. 港口周一重新开放。")


class Trial(Protocol):
    def __call__(self, documents: Sequence[Document], hasty: bool) -> EngineFailure | None:
        """Clusters the documents. A hasty trial has less time, so it may suspect but never convict."""


def find_poison(documents: Sequence[Document], trial: Trial) -> Verdicts:
    """A document is guilty only if trials fail with it twice, and pass with a harmless one instead."""
    if trial([_CONTROL], hasty=False) or not (failure := trial(documents, hasty=True)):
        return []
    guilty = _guilty_alone(documents, trial)
    # Running out of time or memory only together means that the window is too large: no document is to blame.
    return guilty if guilty or failure.cause != "crash" else _guilty_in_company(documents, trial)


def _guilty_alone(failing: Sequence[Document], trial: Trial) -> Verdicts:
    if len(failing) == 1:
        return _convict([], failing[0], trial)
    middle = len(failing) // 2
    halves = (failing[:middle], failing[middle:])
    return [
        found for half in halves if half and trial(half, hasty=True) for found in _guilty_alone(half, trial)
    ]


def _guilty_in_company(failing: Sequence[Document], trial: Trial) -> Verdicts:
    """Blames the document that completes the shortest failing run."""
    passes, fails = 0, len(failing)
    while fails - passes > 1:
        middle = (passes + fails) // 2
        passes, fails = (passes, middle) if trial(failing[:middle], hasty=False) else (middle, fails)
    return _convict(failing[:passes], failing[passes], trial) if passes else []


def _convict(company: Sequence[Document], suspect: Document, trial: Trial) -> Verdicts:
    if trial([*company, _CONTROL], hasty=False):
        return []
    failure = trial([*company, suspect], hasty=False)
    return [(suspect, failure)] if failure else []
