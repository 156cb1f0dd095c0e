import pytest

import worker
from worker import Document, InputError


def test_texts_are_numbered_so_that_repeats_keep_their_place():
    window = worker.cluster(
        text for text in ["central bank cuts rates", "river floods", "central bank cuts rates"]
    )
    assert [each.id for each in window.documents] == ["0", "1", "2"]
    assert window.documents[0].cluster == window.documents[2].cluster


def test_corrections_withdrawals_and_embargoes_apply():
    window = worker.cluster(
        [
            {"id": "a", "Headline": "second", "version": 2},
            Document("a", "first", version=1),
            {"id": "b", "title": "killed"},
            Document("b", status="canceled"),
            Document("c", "secret", embargo="2999-01-01T00:00:00+00:00"),
        ]
    )
    assert [(each.id, each.title) for each in window.documents] == [("a", "second")]


def test_nothing_gives_an_empty_window():
    assert worker.cluster([]).documents == []


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ("one text", "a list of documents"),
        (["fine", " "], "document 1: .*neither a title nor a text"),
        (["fine", None], "document 1: .*NoneType"),
        ([Document("a", "secret", embargo="2999-01-01T00:00:00")], "time zone"),
        ([{"id": "1", "text": "mine"}, "numbered"], "the id 1"),
    ],
)
def test_bad_input_names_its_cause(documents, cause):
    with pytest.raises(InputError, match=cause):
        worker.cluster(documents)
