"""Other people's names and shapes, beyond the files in field/."""

import json
from datetime import datetime, time

import pytest

from tests.support.reading import read_content, read_sources, xlsx

TEXT = "The new harbour crane came by barge on Monday, and will be working by June."
ONE, TWO = {"title": "Crane", "text": TEXT}, {"title": "Harvest", "text": "It is early."}
EMBARGO = "2030-01-02T08:00:00+00:00"


def read_json(folder, value, **options):
    return read_content(folder, "a.json", json.dumps(value), **options)


def texts(result):
    return [{"title": each.title, "text": each.text} for each in result.documents]


@pytest.mark.parametrize(
    "value",
    [
        {"0": ONE, "1": TWO},
        {"port": [ONE], "farm": [TWO]},
        {"title": ["Crane", "Harvest"], "text": [TEXT, "It is early."]},
        [["title", "text"], [*ONE.values()], [*TWO.values()]],
        {"schema": {"fields": [{"name": "title"}]}, "data": [ONE, TWO]},
        {"columns": [{"name": "title"}, {"name": "text"}], "rows": [[*ONE.values()], [*TWO.values()]]},
        {"took": 1, "hits": {"total": {"value": 2}, "hits": [{"_source": ONE}, {"_source": TWO}]}},
        {"data": {"feed": {"edges": [{"cursor": "a", "node": ONE}, {"cursor": "b", "node": TWO}]}}},
        {"kind": "Listing", "data": {"children": [{"data": ONE}, {"data": TWO}]}},
        {"data": [{"attributes": ONE}, {"attributes": TWO}], "meta": {"title": "Search"}},
        {"title": "Harbour news", "description": "All of it", "items": [ONE, TWO]},
        {"status": "ok", "feed": {"title": "Harbour news"}, "items": [ONE, TWO]},
        {"id": "request", "status": "done", "anything": [ONE, TWO]},
        {"content": [ONE, TWO], "totalPages": 1},
        {"rows": [{"row_idx": 0, "row": ONE}, {"row_idx": 1, "row": TWO}]},
        [{"articles": [ONE]}, {"articles": [TWO]}],
        [[ONE], [TWO]],
        [ONE | {"comments": [{"text": "First!"}]}, TWO | {"items": [{"title": "Related"}]}],
    ],
)
def test_records_are_found_by_their_shape(tmp_path, value):
    result = read_json(tmp_path, value)
    assert (texts(result), result.messages) == ([ONE, TWO], [])


@pytest.mark.parametrize(
    "record",
    [
        {"webTitle": "Crane", "fields": {"trailText": "Soon", "bodyText": TEXT}},
        {"headline": {"kicker": "Port", "main": "Crane"}, "abstract": TEXT},
        {"title": {"rendered": "Crane"}, "content": {"rendered": TEXT, "protected": False}, "slug": "a"},
        {"title": "Crane", "content": [{"type": "text", "text": TEXT}, {"type": "image"}]},
        {"post_title": "Crane", "post_content": TEXT, "author": {"title": "Editor", "description": "Writes"}},
        {"id": "a", "content": {"title": "Crane", "summary": TEXT}},
        {"title": "Crane", "summary": TEXT, "related": [{"title": "Other"}], "image": {"title": "A crane"}},
    ],
)
def test_fields_are_found_by_their_paths(tmp_path, record):
    assert texts(read_json(tmp_path, [record])) == [ONE]


def test_rows_without_a_header_are_refused(tmp_path):
    result = read_json(tmp_path, {"data": [["2030-03-04", "Crane"], ["2030-03-04", "Harvest"]]})
    assert result.documents == [] and "no header" in result.messages[0]


def test_a_column_may_be_a_path(tmp_path):
    record = {"h": "Crane", "page": {"words": TEXT}, "by": [{"desk": "Port"}], "link": "https://a.example/1"}
    columns = {
        "title": "h",
        "text": "page.words",
        "source": "by.0.desk",
        "id": "link",
        "published": "no.such",
    }
    result = read_json(tmp_path, {"found": [record]}, columns=columns)
    (document,) = result.documents
    assert (texts(result), document.source, document.id) == ([ONE], "Port", document.url)
    assert result.remarks == ["no record has 'no.such', which --column gives for published"]


@pytest.mark.parametrize(
    ("name", "content", "path"),
    [
        ("a.csv", f'title,Wortlaut,picture\nCrane,"{TEXT}",https://a.example/{"a" * 200}\n', "Wortlaut"),
        ("a.csv", f'title,\nCrane,"{TEXT}"\n', "column 2"),
        ("a.csv", f'title,text,body\nCrane,Teaser,"{TEXT}"\n', "body"),
        ("a.json", json.dumps({"title": "Crane", "page": {"parts": [TEXT]}}), "page.parts"),
        ("a.xml", f"<r><title>港口</title><zw>{'青岚港新码头启用，' * 4}</zw></r>", "zw"),
    ],
    ids=range(5),
)
def test_long_text_is_never_passed_over_in_silence(tmp_path, name, content, path):
    (remark,) = read_content(tmp_path, name, content).remarks
    assert f"--column text={path}" in remark
    result = read_content(tmp_path, name, content, columns={"text": path})
    assert len(result.documents[0].text) > 30 and result.remarks == []


def test_a_date_and_a_time_in_two_cells(tmp_path):
    header = ["title", "date", "time", "embargo date", "embargo time"]
    content = xlsx(a=[header, ["Crane", datetime(2030, 1, 1), time(7, 20), "2030-01-02", "08:00Z"]])
    (document,) = read_content(tmp_path, "a.xlsx", content).documents
    assert (document.published, document.embargo) == ("2030-01-01T07:20:00", EMBARGO)


@pytest.mark.parametrize(
    "value",
    [
        {"embargo": EMBARGO, "items": [ONE]},
        ONE | {"embargo": {"until": EMBARGO}},
        ONE | {"embargoed": True, "rights": {"embargoEnd": EMBARGO}},
    ],
)
def test_an_embargo_is_found_wherever_it_is(tmp_path, value):
    assert [each.embargo for each in read_json(tmp_path, value).documents] == [EMBARGO]


@pytest.mark.parametrize("mark", [{"post_status": "draft"}, {"draft": True}, {"is_deleted": 1}])
def test_a_draft_is_withheld(tmp_path, mark):
    live = TWO | {"post_status": "publish", "http_status": 200, "draft": False}
    first, second = read_json(tmp_path, [ONE | mark | {"status": "usable"}, live]).documents
    assert (first.status, second.status) == ("withheld", "usable")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text,status\nk,one, two,canceled\n"),
        ("a.csv", 'id,text,status\nk,"never closed,canceled\n'),
        ("a.csv", "id,text,status,version,embargo\nk,,canceled,2a,soon\n"),
        ("a.jsonl", '{"id": "k", "status": "canceled", "text": "cut sh'),
        ("a.jsonl", b'{"id": "k", "status": "canceled", "text": "\xff"}'),
        ("a.json", '[\n{"id": "k", "by": {"id": "x"}, "status": "canceled"},\n{"text": "cut sh'),
        ("a.xml", "<r><doc><id>k</id><status>canceled</status><text><b>open</text></doc></r>"),
        ("a.xml", '<newsItem guid="k"><itemMeta><pubStatus qcode="stat:canceled"/></itemMeta><contentSet>'),
    ],
)
def test_a_kill_outlives_damage_around_it(tmp_path, name, content):
    result = read_content(tmp_path, name, content)
    assert [(each.id, each.status, each.text) for each in result.documents] == [("k", "canceled", "")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"id": "a", "title": "x", "version": 1.10}'),
        ("a.csv", "id,title,version\na,x,1.10\n"),
        ("a.xml", "<doc><id>a</id><title>x</title><version>1.10</version></doc>"),
    ],
)
def test_a_version_stays_as_written_and_no_status_is_added(tmp_path, name, content):
    (document,) = read_content(tmp_path, name, content).documents
    assert (document.version, document.status) == ("1.10", None)


@pytest.mark.parametrize(
    "record",
    [
        "<row><title>{title}</title><body><p>{text}</p></body></row>",
        '<row title="{title}" text="{text}"/>',
        '<doc title="{title}">\n{text}\n</doc>',
        '<doc><field name="title">{title}</field><field name="text">{text}</field></doc>',
        "<DOC><HEADLINE>{title}</HEADLINE><TEXT><P>{text}</P></TEXT><URL>http://a.example/?a&b</URL></DOC>",
        '<x:a xmlns:x="urn:x"><x:title lang="en">{title}</x:title><x:body><![CDATA[{text}]]></x:body></x:a>',
        "<新闻><标题>{title}</标题><正文>{text}\x1a</正文></新闻>",
    ],
)
@pytest.mark.parametrize("around", ["{}", "<export><title>All</title><list>{}</list></export>"])
def test_plain_xml_records(tmp_path, record, around):
    result = read_content(tmp_path, "a.xml", around.format(record.format(**ONE) + record.format(**TWO)))
    assert (texts(result), result.messages) == ([ONE, TWO], [])


def test_a_broken_xml_record_costs_only_itself(tmp_path):
    titles = ["A &amp; B", "<b>open", "C &amp; D"]
    result = read_content(
        tmp_path, "a.dat", "".join(f"<doc><title>{each}</title></doc>\n" for each in titles)
    )
    assert [each.title for each in result.documents] == ["A & B", "C & D"]
    assert ["line 2: broken XML" in each for each in result.messages] == [True]


@pytest.mark.parametrize(
    "content",
    [
        "标题：{title}\n来源：港报\n正文：{text}\n\n",
        "Date: 2030-03-04\nTitle: {title}\nAuthor: The desk\nFull text: {text}\n__________\n",
        "【标题】{title}\n【正文】\n{text}\n",
        "{title}\n\nLength: 12 words\nBody\n\n{text}\n\nLoad-Date: March 5, 2030\n\nEnd of Document\n",
        "  HD {title}\n  WC 12 words\n  LP\n{text}\n  AN Document ORVP000020300304eq3400001\n",
    ],
)
def test_an_export_of_many_documents(tmp_path, content):
    assert texts(read_content(tmp_path, "a.txt", content.format(**ONE) + content.format(**TWO))) == [ONE, TWO]


@pytest.mark.parametrize("line", ["port\t{}", "{}\t1", "__label__port {}", "65516_!_102_!_port_!_{}_!_"])
def test_a_label_and_a_text_on_each_line(tmp_path, line):
    result = read_content(tmp_path, "train.txt", f"{line.format(TEXT)}\n{line.format(TEXT[4:])}\n")
    assert [each.text for each in result.documents] == [TEXT, TEXT[4:]]


@pytest.mark.parametrize("lines", [["Crane arrives", "Harvest early?", "Ferry sails"], [TEXT] * 3])
def test_bare_lines_are_read_on_request(tmp_path, lines):
    assert "--format lines" in read_content(tmp_path, "a.txt", "\n".join(lines)).remarks[0]
    assert [each.text for each in read_sources(tmp_path / "a.txt", format="lines").documents] == lines


def test_an_article_is_one_document_and_needs_no_remark(tmp_path):
    result = read_content(tmp_path, "a.txt", f"Crane\n\n\t{TEXT}\n\tSource: the port.\n\t{TEXT}\n")
    assert ([each.title for each in result.documents], result.remarks) == (["Crane"], [])


def test_a_page_of_several_articles_is_remarked_on(tmp_path):
    page = "".join(f"<article><h2>{number}</h2><p>{TEXT}</p></article>" for number in range(3))
    assert "seems to hold many" in read_content(tmp_path, "a.html", page).remarks[0]


def test_a_page_is_never_fetched(tmp_path, site):
    for page in (site.url, f'<html><link rel="canonical" href="{site.url}"><img src="{site.url}"><p>{TEXT}'):
        read_content(tmp_path, "a.html", page)
    assert site.requests == []


def test_a_folder_that_gives_nothing_is_a_failure(tmp_path):
    (tmp_path / "0001").write_text(f"Crane\n{TEXT}")
    assert "--format txt" in read_sources(tmp_path).messages[0]
    assert texts(read_sources(tmp_path, format="txt")) == [ONE]


def test_an_article_that_has_labels_of_its_own_stays_whole(tmp_path):
    text = "本周有一场讲座。\n题目：港口的未来\n内容：新码头如何运转。"
    assert texts(read_content(tmp_path, "a.txt", f"讲座通知\n{text}")) == [
        {"title": "讲座通知", "text": text}
    ]


def test_a_table_in_html_under_the_name_of_a_workbook(tmp_path):
    rows = (f"<tr><td>{title}<td>{text}" for title, text in (ONE, ONE.values(), TWO.values()))
    assert texts(read_content(tmp_path, "a.xls", f"<table>{''.join(rows)}</table>")) == [ONE, TWO]


def test_a_page_whose_headline_is_no_heading(tmp_path):
    title, text = "青岚港新码头启用", "青岚港新码头今日迎来首艘货轮，港务集团预计全年吞吐量将增加两成。" * 3
    page = f"""<title>{title}_本地_岚江网</title><script>since = "2001-01-01"</script><h1>岚江网</h1>
      <table><tr><td><b>{title}</b><tr><td>2030年03月04日 08:30 来源：青岚日报</table><p>{text}</p>"""
    (document,) = read_content(tmp_path, "a.html", page).documents
    assert (document.title, document.published, document.source) == (title, "2030-03-04T08:30:00", "青岚日报")
    assert text in document.text


@pytest.mark.parametrize("header", ["标题,正文（全文）", "title_zh,content_zh", "Headline,Story"])
def test_a_name_is_known_without_its_aside_or_language(tmp_path, header):
    (document,) = read_content(tmp_path, "a.csv", f"{header}\n大桥通车,大桥今天恢复通车\n").documents
    assert (document.title, document.text) == ("大桥通车", "大桥今天恢复通车")


@pytest.mark.parametrize(
    ("column", "value", "status"),
    [("稿件状态", "已撤稿", "withheld"), ("is_retracted", "true", "withheld"), ("killed", "3", None)],
)
def test_a_sites_own_column_keeps_a_document_back(tmp_path, column, value, status):
    (document,) = read_content(tmp_path, "a.csv", f"id,title,{column}\n1,Rates cut,{value}\n").documents
    assert document.status == status


@pytest.mark.parametrize(("own", "titles"), [({}, ["Rates held"]), ({"id": "7"}, ["Today"])])
def test_a_titled_envelope_is_no_document_unless_it_has_an_id(tmp_path, own, titles):
    content = json.dumps({**own, "title": "Today", "payload": [{"title": "Rates held", "content": "Again"}]})
    assert [each.title for each in read_content(tmp_path, "a.json", content).documents] == titles


def test_a_chinese_headline_outweighs_an_english_label(tmp_path):
    result = read_content(tmp_path, "a.txt", "1_!_news_entertainment_!_岚江大桥今天恢复通车\n" * 2)
    assert {each.text for each in result.documents} == {"岚江大桥今天恢复通车"}


def test_a_feed_whose_every_summary_is_cut_in_a_character(tmp_path):
    summary = "封闭三个月的岚江大桥今天上午恢复通车".encode()[:-1]
    items = b"".join(
        b"<item><guid>%d</guid><description>%s</description></item>" % (n, summary) for n in range(9)
    )
    content = b'<?xml version="1.0" encoding="utf-8"?><rss><channel>%s</channel></rss>' % items
    assert len(read_content(tmp_path, "a.xml", content).documents) == 9


def test_a_page_that_is_laid_out_as_a_table(tmp_path):
    text = "封闭三个月的岚江大桥今天上午恢复通车，两岸居民不必再乘坐渡船往来。"
    page = f"<html><title>大桥通车</title><table><tr><td>大桥通车<tr><td>{text}<br>完</table>"
    assert read_content(tmp_path, "a.html", page).documents[0].text.startswith(text)
