import csv
import io
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.reading import read_content, xlsx
from worker.model import Document
from worker.wires.formats import workbook

EXPECTED = [Document("007", "央行降准", "一, 二; 三"), Document("2", "国足获胜", 'He said "yes"')]
ROWS = '007,央行降准,"一, 二; 三"\n2,国足获胜,"He said ""yes"""\n'
TABS = 'id\ttitle\ttext\n007\t央行降准\t一, 二; 三\n2\t国足获胜\tHe said "yes"\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"id,title,text\n{ROWS}"),
        ("a.CSV", f"编号,标题,正文\n{ROWS}".replace("\n", "\r\n").encode("gbk")),
        ("a.csv", f" ID , Headline ,BODY,\n\n,,\n{ROWS}\n \nID,Headline,Body\n".replace("\n", "\r")),
        ("a.csv", f"Summary\nExported on Monday, by the desk\n\nid,title,text\n{ROWS}"),
        ("a.csv", 'sep=;\nid;title;text\n007;央行降准;"一, 二; 三"\n2;国足获胜;"He said ""yes"""'),
        ("a.tsv", TABS),
        ("a.txt", TABS.encode("utf-16")),
        ("a.xls", TABS),
        ("export", TABS),
    ],
)
def test_one_table_as_people_save_it(tmp_path, name, content):
    result = read_content(tmp_path, name, content)
    assert (result.documents, result.messages) == (EXPECTED, [])


def test_columns_can_be_named_or_ignored(tmp_path):
    content = "Story,text,status\nRates held,wrong,reviewed\n"
    result = read_content(tmp_path, "a.csv", content, columns={"text": "story", "status": ""})
    assert [each.text for each in result.documents] == ["Rates held"]


@pytest.mark.parametrize(
    ("content", "columns", "cause"),
    [
        ("a,b\n1,2\n", {}, "--column text=NAME"),
        ("title,Title\n1,2\n", {}, "more than one column"),
        ("title,release\nx,2030-01-01T00:00Z\n", {"embargo": "relaese"}, "no column 'relaese'"),
    ],
)
def test_a_header_that_cannot_be_used(tmp_path, content, columns, cause):
    result = read_content(tmp_path, "a.csv", content, columns=columns)
    assert result.documents == [] and cause in result.messages[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,one, two,2030-01-01T00:00Z", "4 cells"),
        ("b,cut before its embargo", "2 cells"),
        ('b,"never closed,', "quote"),
        ("b,x,01/02/2030", "ambiguous"),
    ],
)
@pytest.mark.parametrize("last", ["d,x,", 'd,"x",'])
def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path, row, cause, last):
    result = read_content(tmp_path, "a.csv", f'id,text,embargo\na,"two\nlines",\n{row}\nc,x,\n{last}\n')
    assert [each.id for each in result.documents if each.text] == ["a", "c", "d"]
    (message,) = result.messages
    assert "a.csv, line 4: " in message and cause in message


def test_tabs_with_bare_quotes(tmp_path):
    result = read_content(tmp_path, "a.tsv", 'id\ttitle\na\t"Yes" vote wins\nb\t"Open\nc\tx\n')
    assert [each.title for each in result.documents] == ['"Yes" vote wins', '"Open', "x"]


def test_one_column_keeps_its_commas(tmp_path):
    assert read_content(tmp_path, "a.csv", "title\nRates held, for now\n").documents[0].title == (
        "Rates held, for now"
    )


@given(st.lists(st.text(' a新,;\t"\n', min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_is_read_back(texts, separator):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows([("text", "id"), *((each, "a") for each in texts)])
    with tempfile.TemporaryDirectory() as folder:
        result = read_content(Path(folder), "a.csv", output.getvalue())
    assert [each.text for each in result.documents] == texts


def test_a_workbook(tmp_path):
    content = xlsx(
        notes=[["Ask the desk"]],
        monday=[
            ["本周稿件"],
            [],
            [None, "ID", "标题", "时间"],
            [None, 1.0, "央行降准", datetime(2024, 1, 2, 8)],
        ],
        drafts=[["title"], ["Not ready"]],
        tuesday=[["id", "text", "version"], [], ["b", "one_x000D_\ntwo", 2], ["c"]],
    )
    result = read_content(tmp_path, "a.xlsx", content, timezone=ZoneInfo("Asia/Shanghai"))
    assert result.documents == [
        Document("1", "央行降准", published="2024-01-02T08:00:00+08:00"),
        Document("b", text="one\ntwo", version=2),
    ]
    assert "sheet tuesday, row 4" in result.messages[0]
    assert result.skipped.total() == 2


def test_workbooks_that_cannot_be_read(tmp_path, monkeypatch):
    good = xlsx(a=[["title"], ["x"]])
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("a.txt", "x")
    for content, cause in [
        (good[:-100], "not a readable xlsx"),
        (other.getvalue(), "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0", "save it as"),
        (xlsx(a=[["a", "b"], [1, 2]]), "--column"),
    ]:
        assert cause in read_content(tmp_path, "a.xlsx", content).messages[0]
    monkeypatch.setattr(workbook, "MAX_FILE_BYTES", len(good))
    assert "unpacked workbook is larger" in read_content(tmp_path, "a.xlsx", good).messages[0]
