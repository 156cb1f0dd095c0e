from datetime import UTC, datetime

import pytest

import worker
from worker import Document
from worker.model import FURTHER_NOTICE
from worker.store.keys import Keys
from worker.wires.entry import document_from_entry


def received(client):
    return [document_from_entry(fields) for _, fields in client.xrange(Keys("desk").input)]


def test_texts_mappings_and_documents(server, client):
    items = [
        "央行降准",
        {"id": 7, "headline": "Held", "embargo": datetime(2030, 1, 2)},
        Document("a", status="canceled"),
    ]
    assert worker.send(iter(items), server.url, "desk", timezone=UTC) == 3
    text, mapping, document = received(client)
    assert text.text == "央行降准" and document == items[2]
    assert mapping == Document("7", "Held", embargo="2030-01-02T00:00:00+00:00")


@pytest.mark.parametrize("bad", [7, "\ud800", Document("a", "x" * 20_000)])
def test_it_stops_at_a_bad_document_having_sent_those_before(server, client, bad):
    with pytest.raises(worker.InputError, match="document 1"):
        worker.send(["good", bad, "later"], server.url, "desk")
    assert [each.text for each in received(client)] == ["good"]


def test_an_unreadable_postponement_is_an_error_and_holds_its_document(server, client):
    with pytest.raises(worker.InputError, match="embargo"):
        worker.send([Document("a", embargo="soon")], server.url, "desk")
    assert received(client) == [Document("a", embargo=FURTHER_NOTICE)]


def test_one_text_is_not_sent_letter_by_letter(server):
    with pytest.raises(worker.InputError, match="a list"):
        worker.send("央行降准", server.url)
