"""Real agency and feed files, against values that were extracted from them independently."""

import json
from datetime import UTC, datetime

from tests.support.data import data_path
from tests.support.reading import read_sources


def moment(text):
    time = text and datetime.fromisoformat(text)
    return time.astimezone(UTC) if time and time.tzinfo else None


def differences(expected):
    result = read_sources(data_path("wires") / expected["path"])
    if "empty-embargo" in expected["path"]:
        statuses = [each.status for each in result.documents]
        return {} if statuses == ["embargoed"] else {"status": statuses}
    if "ap-media-item" in expected["path"]:  # AP's uri ends with the item's lasting id, and then a revision
        expected["id"] = expected["id"].partition("?")[0].rpartition("/")[2]
    count = expected["items"] if expected.get("text_items") is None else expected["text_items"]
    if "management-doc-idref" in (expected["note"] or ""):
        count += 1
    pairs = {"problems": (result.messages, []), "count": (len(result.documents), count)}
    if result.documents:
        first = result.documents[0]
        version = expected.get("version")
        pairs |= {
            "id": (first.id, expected["id"] or expected.get("link") or first.id),
            "url": (first.url, expected.get("link") or first.url),
            "title": (first.title, expected["headline"] or ""),
            "snippet": ((expected["snippet"] or "") in " ".join(first.text.split()), True),
            "status": (first.status or "usable", expected["status"].replace("embargoed", "usable")),
            "embargo": (moment(first.embargo), moment(expected["embargo_until"])),
            "published": (moment(first.published), moment(expected["published_utc"])),
            "dated": (first.published is None, expected["published"] is None),
            "version": (first.version, None if version is None else int(version)),
        }
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def test_every_file_gives_its_expected_values():
    rows = [json.loads(line) for line in data_path("wires/expected.jsonl").read_text("utf-8").splitlines()]
    assert len(rows) >= 50
    assert {row["path"]: wrong for row in rows if (wrong := differences(row))} == {}
