"""Which version wins, where version numbers alone do not say."""

import pytest

from worker.model import Document
from worker.window.ledger import latest
from worker.window.records import digest

LATER = "2100-01-01T00:00:00+00:00"


def usable(title, version=None, embargo=None):
    return Document("a", title, version=version, embargo=embargo)


def withdrawn(status, version=None):
    return Document("a", version=version, status=status)


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ([usable("one", 1), usable("two", 1)], "two"),
        ([usable("one", 5), usable("two"), usable("old", 4)], "two"),
        ([usable("one", 1), usable("one", 3), usable("old", 2)], "one"),
        ([usable("one", 2), withdrawn("canceled"), usable("old", 1)], None),
        ([usable("one", 2), withdrawn("canceled"), usable("edited", 2)], None),
        ([withdrawn("canceled", 2), usable("one", 2)], None),
        ([usable("one"), withdrawn("canceled"), usable("one")], None),
        ([usable("one"), withdrawn("canceled"), withdrawn("withheld"), usable("one")], None),
        ([usable("one"), withdrawn("canceled"), usable("rewritten")], "rewritten"),
        ([usable("one", 1), withdrawn("canceled", 2), usable("one", 3)], "one"),
        ([usable("one"), withdrawn("withheld"), usable("one")], "one"),
        ([usable("one", 1), withdrawn("withheld", 2), usable("one", 1)], None),
        ([usable("one", 1), usable("one", 2, LATER)], None),
        ([usable("one", 2, LATER), usable("one", 1)], None),
        ([usable("one", 1, LATER), usable("one", 2)], "one"),
    ],
)
def test_versions(sent, shown):
    assert [each.title for each in latest(sent, now=2e9)] == ([shown] if shown else [])


def test_stored_digests_never_change():
    assert digest(Document("a1", "央行", "text", 3, source="wire")) == "110d67d1aaa4da8c35793364"
