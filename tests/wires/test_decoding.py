import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.data import corpus
from tests.support.reading import read_content
from worker.wires.formats.decoding import declared_encoding, decode, split_lines

SIMPLIFIED = "标题,来源\n朱镕基会见外宾,新华社\n"
TRADITIONAL = "標題,來源\n颱風明天登陸,中央社\n"
ENGLISH = "title\n" + "The bank held its rates on Monday\n" * 4
WIRE = "\x01abc0001 4 pl 120\nTarife\n\x02Müller für höhere Löhne\n\x03021200 Jan 20\n\x04"
SAMPLES = [
    *((SIMPLIFIED, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030")),
    *((TRADITIONAL, each) for each in ("big5", "gb18030")),
    ("title\nIt’s £5 at the café\n", "cp1252"),
    ("title\n한국은행 기준금리 동결\n", "euc-kr"),
    *(("title\n日銀が金利を据え置き\n", each) for each in ("shift_jis", "euc-jp")),
    ("title\nЦентробанк сохранил ставку\n", "cp1251"),
    (ENGLISH + "央行下调存款准备金率\n", "gb18030"),
    (ENGLISH + "央行調降存款準備率\n", "big5"),
    (ENGLISH * 30 + "央行下调存款准备金率，释放长期资金\n", "gb18030"),
    (WIRE, "latin-1"),
    ("x" * 250_000 + SIMPLIFIED, "utf-8"),
]


def decoded(data, charset=None):
    return "".join(decode([data], None, declared_encoding(data) or charset))


@pytest.mark.parametrize(("text", "encoding"), SAMPLES, ids=range(len(SAMPLES)))
def test_short_samples(text, encoding):
    assert decoded(text.encode(encoding)) == text


def test_the_encoding_is_chosen_where_ascii_ends_and_holds_from_there():
    blocks = [ENGLISH.encode(), SIMPLIFIED.encode("gbk") + b"\xd6", b"\xd0\n"]
    assert "".join(decode(blocks, None)) == f"{ENGLISH}{SIMPLIFIED}中\n"


@pytest.mark.parametrize(
    ("name", "field", "header", "encoding"),
    [("zh-headlines", "text", "标题", "gb18030"), ("zhtw-leads", "title", "標題", "cp950")],
)
def test_files_of_one_real_headline(name, field, header, encoding):
    files = [f"{header}\n{row[field]}\n".encode(encoding, "ignore") for row in corpus(name, 1000)]
    assert [data.decode(encoding) for data in files if decoded(data) != data.decode(encoding)] == []


def test_a_bad_byte_costs_only_its_record(tmp_path):
    content = "title\n央行下调存款准备金率\n".encode() + b"bad \xff\n" + "国足战胜日本队\n".encode()
    result = read_content(tmp_path, "a.csv", content)
    assert [each.title for each in result.documents] == ["央行下调存款准备金率", "国足战胜日本队"]
    assert "a.csv, line 3" in result.messages[0] and "--encoding" in result.messages[0]


def test_a_damaged_chinese_file_is_not_read_as_western(tmp_path):
    content = "title\n央行下调存款准备金率\n".encode("gbk") + b"\xe9\n" + "国足战胜日本队\n".encode("gbk")
    assert read_content(tmp_path, "a.csv", content).documents == []
    assert len(read_content(tmp_path, "a.csv", content, encoding="gb2312").documents) == 2


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("gb2312", "gbk"), ("gb2312", "utf-8"), ("utf-8", "utf-16"), ("utf-8", "gbk"), ("iso-8859-1", "gbk")],
)
def test_declarations_that_are_not_quite_true(declared, actual):
    text = f'<?xml version="1.0" encoding="{declared}"?><title>朱镕基会见外国记者</title>'
    assert decoded(text.encode(actual)) == text


def test_a_declaration_is_believed_before_a_server():
    text = '<?xml version="1.0" encoding="koi8-r"?><title>Новости</title>'
    assert decoded(text.encode("koi8-r"), "windows-1251") == text


@given(st.lists(st.text("a新\r\n\u2028", max_size=6)))
def test_lines_do_not_depend_on_where_blocks_end(pieces):
    whole = "".join(pieces).replace("\r\n", "\n").replace("\r", "\n")
    lines = list(split_lines(decode((each.encode() for each in pieces), "utf-8")))
    assert lines == (whole.removesuffix("\n").split("\n") if whole else [])
