import contextlib
import json
import pickle
import subprocess
import sys
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.model import FURTHER_NOTICE, Document
from worker.wires.entry import document_from_entry, entry_from_document
from worker.wires.fields import RANKS
from worker.wires.record import document_from_record
from worker.wires.refusal import MAX_DOCUMENT_BYTES, MAX_FIELDS, MAX_NESTING, Refusal


def entry(**fields):
    return {
        name.encode(): each if isinstance(each, bytes) else each.encode() for name, each in fields.items()
    }


def nested(levels):
    return '{"text": "x", "extra": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


@pytest.mark.parametrize(
    "fields",
    [
        entry(id="a", title="降准", text=" <p>正文</p>"),
        entry(id=" a ", headline="降准", body=" <p>正文</p>", picture=b"\xff\xd8", embargo=""),
        entry(ID="a", Title="降准", text="", Content=" <p>正文</p>", status="4"),
        entry(json='\ufeff {"id": "a", "title": "降准", "content": " <p>正文</p>", "url": null}'),
        entry(body='{"uri": "a", "headlines": [{"value": "降准"}], "bodies": [{"value": " <p>正文</p>"}]}'),
    ],
)
def test_spellings_of_one_document(fields):
    assert document_from_entry(fields) == Document("a", "降准", " <p>正文</p>")


def test_a_story_may_open_with_a_brace():
    assert document_from_entry(entry(text="{Update} Rates held")).text == "{Update} Rates held"


def test_a_derived_id_follows_the_content_alone():
    same = [
        entry(title="a", text="b"),
        entry(headline="a", body="b", source="x"),
        entry(j='{"title":"a","text":"b"}'),
    ]
    other = [entry(title="ab"), entry(text="ab"), entry(title="b", text="a")]
    assert len({document_from_entry(each).id for each in same}) == 1
    assert len({document_from_entry(each).id for each in same + other}) == 4


def test_a_withdrawal_needs_only_an_id():
    assert document_from_entry(entry(id="a", status="cancelled")) == Document("a", status="canceled")


@pytest.mark.parametrize(
    "fields",
    [
        entry(id="a", status="canceled", version="9" * 500),
        entry(id="a", status="canceled", embargo="2030-01-01T08:00"),
        entry(id="a", status="canceled", text="撤稿".encode("gbk"), source="新华社".encode("gbk")),
        entry(id="a", status="canceled", text="x" * MAX_DOCUMENT_BYTES),
        entry(id="a", status="canceled", **{f"f{n}": "" for n in range(MAX_FIELDS)}),
        entry(id="a", status="usable", pubstatus="stat:Canceled"),
        entry(id="a", status="nonsense", 状态="撤稿"),
        [(b"id", b"a"), (b"status", b"canceled"), (b"status", b"usable")],
        entry(json='{"id": "a", "status": "canceled", "text": "撤稿"}'.encode("gbk")),
        entry(json='{"id": "a", "status": "canceled", "title": ["x"], "version": {}}'),
        entry(json='{"id": "a", "status": "canceled", "text": "cut sh'),
        entry(json='{"id": "a", "status": "canceled", "text": "%s"}' % ("x" * MAX_DOCUMENT_BYTES)),
        entry(json='{"uri": "a", "pubstatus": "canceled", "type": "picture"}'),
        entry(json='{"uri": "https://x/?et=1", "altids": {"itemid": "a"}, "pubstatus": "canceled"}'),
    ],
)
def test_a_readable_id_and_a_kill_take_effect_whatever_else_is_wrong(fields):
    kill = document_from_entry(fields)
    assert (kill.id, kill.status) == ("a", "canceled")


@pytest.mark.parametrize(
    ("fields", "held"),
    [
        (entry(id="a", embargo="after lunch"), {"embargo": FURTHER_NOTICE}),
        (entry(id="a", embargo="2020-01-01T00:00Z", text=b"\xff"), {"embargo": FURTHER_NOTICE}),
        (entry(json='{"id": "a", "embargo": "2030-01-01T00:00Z", "text": "cut'), {"embargo": FURTHER_NOTICE}),
        (entry(id="a", text="secret", status="draft", version="2"), {"status": "withheld", "version": 2}),
        (entry(id="a", text=b"\xff", status="usable"), None),
        (entry(json='{"id": "a"}, {"id": "b", "status": "canceled"'), None),
    ],
)
def test_a_refused_entry_still_holds_its_id_and_releases_nothing(fields, held):
    with pytest.raises(Refusal) as caught:
        document_from_entry(fields)
    assert caught.value.notice == (held and Document("a", **held))
    assert not held or document_from_entry(entry_from_document(caught.value.notice)) == caught.value.notice


@pytest.mark.parametrize(
    ("written", "read"), [("1.10", "1.10"), ("1.5", 1.5), ("2.0", 2), ("0", 0), ('"2a"', "2a")]
)
def test_a_version_keeps_its_spelling(written, read):
    assert document_from_entry(entry(json=f'{{"text": "x", "version": {written}}}')).version == read


def test_the_later_of_two_embargoes_counts():
    fields = entry(text="x", embargo="2020-01-01T00:00Z", embargoed_until="2030-01-01T00:00Z")
    assert document_from_entry(fields).embargo.startswith("2030")


def test_a_time_of_publication_takes_the_given_zone():
    fields = entry(title="Rates held", published="2030-01-02 08:00")
    assert document_from_entry(fields, ZoneInfo("Asia/Shanghai")).published == "2030-01-02T08:00:00+08:00"
    assert document_from_entry(fields).published == "2030-01-02 08:00"


def test_an_embargo_takes_the_given_zone():
    fields = entry(text="x", embargo="2030-01-02 08:00")
    assert document_from_entry(fields, ZoneInfo("Asia/Shanghai")).embargo == "2030-01-02T08:00:00+08:00"


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        (entry(id="a", text=" \n"), "no_text"),
        (entry(embargo="2030-01-01T00:00Z"), "no_text"),
        (entry(status="canceled"), "bad_field"),
        (entry(text="secret", status="draft"), "bad_field"),
        (entry(text="secret", version="9" * 5000), "too_large"),
        (entry(json='{"text": {"a": 1}, "title": ["secret"]}'), "bad_field"),
        (entry(text=b"secret \xff"), "bad_encoding"),
        (entry(json='{"text": "secret \\ud800"}'), "bad_encoding"),
        (entry(json="{secret"), "bad_json"),
        (entry(body='{"text": "secret", "embargo": "2030'), "bad_json"),
        (entry(text="secret", embargo="2030-01-01T00:00"), "bad_embargo"),
        (entry(json='{"headline": "secret", "embargoed": ["2030"]}'), "bad_embargo"),
        (entry(json='{"uri": "a", "type": "picture", "headline": "secret"}'), "not_text"),
        (entry(text="x" * MAX_DOCUMENT_BYTES), "too_large"),
        (entry(title="secret" * 2000), "too_large"),
        (entry(text="x", **{f"f{n}": "" for n in range(MAX_FIELDS)}), "too_many_fields"),
        (entry(json=json.dumps({f"f{n}": n for n in range(MAX_FIELDS + 1)})), "too_many_fields"),
        (entry(json=nested(MAX_NESTING + 1)), "too_deep"),
        (entry(json=nested(500_000)), "too_deep"),
    ],
)
def test_refusals_have_a_kind_and_quote_no_text(fields, kind):
    with pytest.raises(Refusal) as caught:
        document_from_entry(fields)
    assert caught.value.kind == kind == pickle.loads(pickle.dumps(caught.value)).kind
    assert "secret" not in str(caught.value)


def test_the_limits_themselves_are_accepted():
    assert document_from_entry(entry(json=nested(MAX_NESTING))).text == "x"
    assert document_from_entry(entry(text="x" * (MAX_DOCUMENT_BYTES - len("text")))).id


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.datetimes().map(str),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["value", "role", "name"]), inner),
    max_leaves=4,
)
NAMES = st.sampled_from([*RANKS, "headlines", "bodies", "type", "body_html", "versioncreated"])


@given(st.dictionaries(NAMES, VALUES, max_size=4))
def test_any_object_is_refused_or_survives_the_stream_unchanged(record):
    record = {"title": "t"} | record
    with contextlib.suppress(Refusal):
        document_from_entry(entry(json=json.dumps(record)), ZoneInfo("UTC"))
    try:
        document = document_from_record(record, ZoneInfo("UTC"))
    except Refusal:
        return
    assert document_from_entry(entry_from_document(document)) == document


def test_it_imports_no_parser():
    code = "import sys, worker.wires.entry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lxml", "dateutil", "feedparser", "chardet", "numpy", "redis"} & set(loaded)
