"""Why a document is refused, and the limits past which it is."""

from typing import Literal

from worker.errors import InputError
from worker.model import Document

MAX_DOCUMENT_BYTES = 2 * 2**20  # a long feature is about 100 kB
MAX_FIELDS = 1_000
MAX_NESTING = 64
MAX_LINE_CHARACTERS = 16 * 2**20  # room for a document with every character escaped
MAX_FILE_BYTES = 256 * 2**20  # for formats that are read whole, after decompression
MAX_FEED_BYTES = 32 * 2**20  # for RSS, Atom, and whatever a URL gives
# These fields are repeated in every snapshot. In characters.
MAX_LENGTHS = {"id": 2_048, "title": 10_000, "url": 8_192, "source": 1_000, "published": 200, "version": 100}

Kind = Literal[
    "too_large",
    "too_many_fields",
    "too_deep",
    "bad_encoding",
    "bad_json",
    "bad_field",
    "bad_embargo",
    "no_text",
    "not_text",
    "ambiguous_id",
    "too_many_embargoes",
    "poison",
]


class Refusal(InputError):
    """Why a document cannot be used. `kind` is a metric label. The message never quotes the document."""

    notice: Document | None = None  # a withdrawal or a hold that must take effect all the same

    def __init__(self, kind: Kind, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind

    def __reduce__(self) -> tuple[type["Refusal"], tuple[Kind, str]]:
        return Refusal, (self.kind, str(self))


def too_large(what: str = "the document", limit: int = MAX_DOCUMENT_BYTES) -> Refusal:
    return Refusal("too_large", f"{what} is larger than the limit of {limit // 2**20} MiB")


def not_text(item_type: str) -> Refusal:
    """A picture, a package or the like. File readers count these by their message, and go on."""
    return Refusal("not_text", f"{item_type} item, not text")


def too_many_fields(count: int) -> Refusal | None:
    reason = f"{count} fields are more than the limit of {MAX_FIELDS}"
    return Refusal("too_many_fields", reason) if count > MAX_FIELDS else None


def check_field_count(count: int) -> None:
    if refusal := too_many_fields(count):
        raise refusal
