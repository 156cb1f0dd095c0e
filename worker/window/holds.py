"""What keeps a document unpublished, and how each entry changes that. docs/withdrawals.md has the rules."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from worker.model import FURTHER_NOTICE, Document, Status, Version
from worker.window.versions import higher, newest, plainly_higher

FOREVER = 1e12  # later than any date, and unlike infinity it can be written as JSON
_REPLACED_TIMES = 16  # far more than any embargo is moved


def entry_numbers(entry: str) -> tuple[int, ...]:
    """A stream entry's id, in a form that sorts."""
    return tuple(map(int, entry.split("-"))) if entry else ()


class Origin(NamedTuple):
    """The input entry that brought a document or a notice. Without Redis there is none."""

    entry: str = ""  # for one that was resent, the id that it first had
    position: int | None = None  # its number in the input
    time: float = 0.0
    resent: bool = False

    def overtaken_by(self, entry: str) -> bool:
        """Whether this was resent, and first came before that entry."""
        return self.resent and entry_numbers(self.entry) < entry_numbers(entry)


class Decision(Struct, frozen=True, array_like=True, gc=False):
    """The version and the input entry that last settled one kind of hold."""

    version: Version = None
    entry: str = ""


class Holds(Struct, frozen=True, omit_defaults=True, gc=False):
    """All that senders have said against publishing one document. Stored: add fields only with defaults."""

    kill: Decision | None = None  # only a higher version than this may be published; without one, none may
    status: Status | None = None  # `withheld`, or `embargoed` with no time
    status_from: Decision = Decision()
    embargo: float = 0.0
    embargo_from: Decision = Decision()
    replaced: tuple[float, ...] = ()  # earlier times of the embargo, which a retry may still carry

    @property
    def until(self) -> float:
        """When all but a kill will have ended."""
        return FOREVER if self.status else self.embargo

    def kills(self, version: Version) -> bool:
        return self.kill is not None and not higher(version, self.kill.version)


NO_HOLDS = Holds()


def heed(holds: Holds, entry: Document, known: Version, origin: Origin, may_ease: bool) -> Holds:
    """The holds after an entry. `known` is the version of the text that we have, if any."""
    if entry.embargo or entry.status == "usable":
        holds = _heed_embargo(holds, entry, known, origin, may_ease)
    if entry.status == "canceled":
        return _heed_kill(holds, entry.version, known, origin)
    if origin.overtaken_by(holds.status_from.entry):
        return holds
    latest = newest(known, holds.status_from.version)
    decision = Decision(newest(latest, entry.version), origin.entry)
    if entry.status == "withheld" or (entry.status == "embargoed" and holds.status != "withheld"):
        outdated = plainly_higher(latest, entry.version)
        return holds if outdated else replace(holds, status=entry.status, status_from=decision)
    if holds.status and may_ease and not higher(latest, entry.version) and _releases(entry, holds):
        return replace(
            holds, status="embargoed" if entry.status == "embargoed" else None, status_from=decision
        )
    return holds


def _releases(entry: Document, holds: Holds) -> bool:
    if holds.status == "withheld":
        return entry.status == "usable" or higher(entry.version, holds.status_from.version)
    return entry.status == "usable" or entry.embargo is not None


def _heed_kill(holds: Holds, version: Version, known: Version, origin: Origin) -> Holds:
    if higher(known, version) and not plainly_higher(known, version):
        version = known
    if holds.kill is not None and holds.kill.version != version and holds.kills(version):
        # Of two kills the higher counts. If neither is the higher, nothing is.
        version = holds.kill.version if higher(holds.kill.version, version) else None
    return replace(holds, kill=Decision(version, origin.entry))


def _heed_embargo(holds: Holds, entry: Document, known: Version, origin: Origin, may_ease: bool) -> Holds:
    last = holds.embargo_from
    if entry.embargo is not None:
        time = (
            FOREVER if entry.embargo == FURTHER_NOTICE else datetime.fromisoformat(entry.embargo).timestamp()
        )
    elif holds.embargo == FOREVER and holds.status is None and not entry.has_text:
        time = 0.0  # the further notice
    else:
        return holds
    if origin.overtaken_by(last.entry) or higher(last.version, entry.version):
        return holds
    if time < holds.embargo:
        news = higher(entry.version, last.version) or (origin.resent and origin.entry == last.entry)
        if not may_ease or (entry.has_text and time in holds.replaced and not news):
            return holds
    replaced = holds.replaced
    if holds.embargo not in (0.0, time, *replaced):
        replaced = (*replaced, holds.embargo)[-_REPLACED_TIMES:]
    version = newest(last.version, known if entry.version is None else entry.version)
    return replace(holds, embargo=time, embargo_from=Decision(version, origin.entry), replaced=replaced)
