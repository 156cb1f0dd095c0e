import json

import pytest

from tests.support.reading import read_content
from worker.model import Document
from worker.wires.refusal import MAX_LINE_CHARACTERS

RECORDS = [{"id": 1, "title": "央行降准"}, {"ID": "b", "内容": "Rates held", "title": float("nan")}]
LINES = [json.dumps(each, ensure_ascii=False) for each in RECORDS]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "export"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n\ufeff".join(LINES),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "".join(json.dumps(each, indent=2) + "\n" for each in RECORDS),
        json.dumps({"status": "ok", "articles": RECORDS}),
        json.dumps({"id": "request", "data": {"items": [{"item": each} for each in RECORDS]}}, indent=1),
    ],
)
def test_the_same_records_in_every_layout(tmp_path, name, content):
    result = read_content(tmp_path, name, content)
    assert result.documents == [Document("1", "央行降准"), Document("b", text="Rates held")]
    assert result.messages == []


@pytest.mark.parametrize("name", ["a.jsonl", "export"])
def test_bad_lines_are_named_and_the_rest_are_read(tmp_path, name):
    huge = json.dumps({"text": "x" * MAX_LINE_CHARACTERS})
    lines = ['{"id": "cut', LINES[0], "7", '{"text": "\\ud800"}', "[" * 200_000, huge, LINES[1]]
    result = read_content(tmp_path, name, "\n".join(lines))
    assert result.ids == ["1", "b"]
    causes = {1: "broken JSON", 3: "not an object", 4: "surrogate", 5: "nested", 6: "larger than"}
    for message, (line, cause) in zip(result.messages, causes.items(), strict=True):
        assert f"{name}, line {line}: " in message and cause in message


def test_a_broken_array_names_its_line(tmp_path):
    assert "line 3" in read_content(tmp_path, "a.json", '[\n{"text": "a"},\n{"text" "b"}]').messages[0]


FERRY = Document("urn:a", "Ferry resumes", "It sailed.", 3, None, "2030-01-02T08:00:00+00:00")
HEADLINES = [{"role": "sub", "value": "After a week"}, {"role": "main", "value": "Ferry resumes"}]


@pytest.mark.parametrize(
    "item",
    [
        {"title": "slug", "headline": "Ferry resumes", "body_html": "<p>x</p>", "body_text": "It sailed."},
        {"type": "composite", "headline": "Ferry resumes", "body_xhtml": "It sailed."},
        {"headlines": HEADLINES, "descriptions": [{"value": "It sailed."}]},
        {
            "headlines": HEADLINES,
            "bodies": [{"contentType": "text/html", "value": "x"}, {"value": "It sailed."}],
        },
    ],
)
@pytest.mark.parametrize("embargo", ["embargoed", "embargoedUntil"])
def test_ninjs(tmp_path, item, embargo):
    item = {"id": 9, "uri": "urn:a", "version": "3", embargo: "2030-01-02T08:00:00Z", **item}
    assert read_content(tmp_path, "a.json", json.dumps(item)).documents == [FERRY]


def test_ninjs_withdrawals_pictures_and_versions_that_are_not_numbers(tmp_path):
    items = [
        {"guid": "a", "pubstatus": "canceled", "version": "final"},
        {"uri": "b", "pubStatus": "withheld"},
        {"uri": "c", "type": "picture", "headline": "The ferry"},
        {"uri": "d", "type": "composite", "associations": {}},
    ]
    result = read_content(tmp_path, "a.json", json.dumps(items))
    assert result.documents == [
        Document("a", version="final", status="canceled"),
        Document("b", status="withheld"),
    ]
    assert (result.skipped.total(), result.messages) == (2, [])


def test_json_feed(tmp_path):
    items = [
        {"id": 7, "title": "A < B", "content_html": "<p>One &amp; <b>two</b></p>"},
        {"url": "https://example.org/b", "summary": "Three", "date_published": "2024-01-02T08:00:00Z"},
    ]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Harbour", "items": items}
    first, second = read_content(tmp_path, "a.json", json.dumps(feed)).documents
    assert first == Document("7", "A < B", "One & two", source="Harbour")
    assert (second.id, second.published) == ("https://example.org/b", "2024-01-02T08:00:00+00:00")
