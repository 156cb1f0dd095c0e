import json

import pytest
from jsonschema import Draft202012Validator

from tests.docs.schemas import FOLDER, schemas
from tests.support.programs import wirecluster
from tests.support.published import Publisher, window
from tests.support.workers import REAL, Workers, eventually
from worker import InputError, send
from worker.demo.sample import SAMPLE
from worker.store.keys import Keys
from worker.wires.entry import document_from_entry


def published(name):
    """The schema as users get it, but closed, so that a field that it omits fails too."""

    def close(part):
        return {"additionalProperties": False} | part if part.get("type") == "object" else part

    schema = json.loads((FOLDER / f"{name}.json").read_text(), object_hook=close)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_files_are_current():
    files = {path.stem: json.loads(path.read_text()) for path in FOLDER.iterdir()}
    assert files == schemas(), "run `python -m tests.docs.schemas`"


def test_all_that_a_worker_publishes_fits(server, client, tmp_path):
    keys = Keys("news")
    sample = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
    with Workers(tmp_path) as workers:
        worker = workers.start(server.url, "--window", 120, "--max-wait", 0.5, engine=REAL).ready()
        send(sample[:100], server.url)
        eventually(lambda: client.exists(keys.snapshot))
        client.xadd(keys.input, {"title": "soon", "embargo": "tomorrow", "reason": "a name of ours"})
        last = {"id": "last", "title": "The last", "url": "https://example.org", "published": "2027-01-01"}
        send([{"id": sample[99]["id"], "status": "canceled"}, *sample[100:], last], server.url)
        eventually(lambda: b'"last"' in client.get(keys.snapshot))
        worker.stop()

    def entries(key):
        found = [{k.decode(): v.decode() for k, v in fields.items()} for _, fields in client.xrange(key)]
        assert found
        return found

    updates = [json.loads(each["json"]) for each in entries(keys.updates)]
    assert {each["type"] for each in updates} == {"arrival", "window"}
    for part in ("clusters", "removed", "events", "stories", "story_events"):
        assert any(each.get(part) for each in updates), part
    messages = {
        "update": updates,
        "snapshot": [json.loads(client.get(keys.snapshot))],
        "metrics": [json.loads(each["json"]) for each in entries(keys.metrics)],
        "rejection": entries(keys.rejected),
        "document": [each for each in entries(keys.input) if "reason" not in each],
    }
    for name, found in messages.items():
        validator = published(name)
        for message in found:
            validator.validate(message)


def test_the_cluster_commands_snapshot_fits():
    published("snapshot").validate(json.loads(wirecluster("cluster", SAMPLE, "--json").stdout))


@pytest.mark.parametrize("change", [{"schema": 2}, {"seq": "1"}, {"clusters": [{"id": "c1"}]}, {"extra": 1}])
def test_a_wrong_snapshot_does_not_fit(client, change):
    Publisher(client).window(window({"c1": ["rain"]}))
    snapshot = json.loads(client.get(Keys("news").snapshot))
    assert published("snapshot").is_valid(snapshot)
    assert not published("snapshot").is_valid(snapshot | change)


@pytest.mark.parametrize(
    "document",
    [
        {"title": "a"},
        {"text": "a", "version": 2, "embargo": "2030-01-01T00:00:00Z"},
        {"id": "a", "status": "withheld"},
        {"status": "canceled"},
        {"id": "a"},
        {"id": "a", "status": None},
        {"id": "a", "status": "usable"},
        {"id": "a", "status": "unknown"},
        {"id": "a", "embargo": "2030-01-01T00:00:00Z"},
        {"id": "a", "title": "a", "status": "unknown"},
        {"title": "a", "status": "embargoed"},
        {"title": "a", "version": "v" * 101},
        {"title": " "},
        {"title": "a", "status": "draft"},
        {"title": "a", "version": "second"},
        {"title": "a", "id": "x" * 3000},
    ],
)
def test_the_document_schema_agrees_with_the_worker(document):
    try:
        accepted = bool(document_from_entry({b"json": json.dumps(document).encode()}))
    except InputError:
        accepted = False
    assert published("document").is_valid(document) == accepted
