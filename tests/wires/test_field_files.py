"""Small files in the shapes that crawlers, archives and APIs export. Their news is model-written fiction."""

from pathlib import Path

import pytest

from tests.support.reading import read_sources

FIELD = Path(__file__).parent / "field"
PORT = "青岚港新码头启用"
PORT_TEXT = "青岚港新码头今日迎来首艘货轮，港务集团预计全年集装箱吞吐量将增加两成，并新开三条航线。"
CRANE_TEXT = "The new harbour crane came by barge on Monday, and will be working by June."
EARLY, LATER = "2030-03-04T07:20:00", "2030-03-04T08:30:00"

# Each file's count of documents, and values of its first.
EXPECTED = {
    "date_and_time_en.csv": (1, {"published": EARLY}),
    "date_and_time_zh.csv": (1, {"published": EARLY}),
    "html_og_quote.html": (1, {"title": '果农把"丑橘"卖到海外'}),
    "html_story_in_aside.html": (1, {"text": CRANE_TEXT}),
    "html_teaser_articles.html": (
        1,
        {"text": f"{CRANE_TEXT[:-1]}, the board said.\nIt lifts ninety tonnes."},
    ),
    "html_title_date.html": (1, {"title": PORT, "published": "2030-03-04T00:00:00", "source": "青岚日报"}),
    "json_envelope_entries.json": (1, {"title": "Crane"}),
    "json_envelope_result.json": (1, {"title": PORT}),
    "json_fields_items.json": (
        2,
        {"title": PORT, "text": "青岚港新码头今日迎来首艘货轮。", "published": EARLY},
    ),
    "json_mongoexport.jsonl": (1, {"id": "65a1", "published": f"{EARLY}+00:00"}),
    "json_pandas_default.json": (2, {"title": PORT, "text": "首艘货轮靠港。"}),
    "json_pandas_split.json": (2, {"title": PORT, "text": "首艘货轮靠港。"}),
    "json_title_list.jsonl": (1, {"title": PORT, "text": "首艘货轮靠港。\n第二段。"}),
    "many_articles.html": (2, {"title": "Crane arrives", "published": "2030-03-04T00:00:00"}),
    "many_documents.txt": (2, {"title": "Crane arrives", "source": "Orvane Post"}),
    "many_label_tab.txt": (3, {"text": f"{PORT} {PORT_TEXT}"}),
    "names_abstract.csv": (3, {"text": PORT_TEXT}),
    "names_akshare.csv": (3, {"source": "青岚日报", "url": "http://ql.example/0"}),
    "names_article.xlsx": (3, {"text": PORT_TEXT, "source": "青岚日报", "published": LATER}),
    "names_gdelt.csv": (1, {"published": f"{LATER}+00:00", "source": "ql.example"}),
    "names_maintext.json": (1, {"text": CRANE_TEXT, "published": LATER, "source": "ql.example"}),
    "names_published_date.json": (1, {"published": EARLY, "source": "Orvane Post"}),
    "names_source_title.json": (1, {"source": "Orvane Post", "published": f"{EARLY}+00:00"}),
    "names_weibo.csv": (3, {"id": "Qx0", "text": PORT_TEXT}),
    "no_suffix": (3, {"title": "云溪队主场夺冠", "published": LATER}),
    "rss_angle_text.xml": (1, {"text": "市政府今日发布<AI发展规划>，下月施行。"}),
    "rss_bare_ampersand.xml": (
        2,
        {"title": "Orvane lifts R&D budget, AT&T style", "url": "http://ql.example/a?id=1&copy=2&region=3"},
    ),
    "rss_cut_character_gbk.xml": (2, {"title": "青岚大桥通车"}),
    "rss_cut_character_utf8.xml": (2, {"title": "青岚大桥通车"}),
    "rss_shared_guid.xml": (3, {"id": "http://ql.example/1"}),
    "status_number.json": (3, {"title": PORT}),
    "xml_doc_records.dat": (3, {"id": "ab0", "title": PORT, "text": PORT_TEXT, "url": "http://ql.example/0"}),
    "xml_plain_record.xml": (1, {"id": "1", "title": PORT, "text": PORT_TEXT}),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_gives_its_values(name):
    count, values = EXPECTED[name]
    result = read_sources(FIELD / name)
    assert (result.messages, len(set(result.ids))) == ([], count)
    assert {field: getattr(result.documents[0], field) for field in values} == values


def test_a_menu_is_no_part_of_a_page():
    first, *others = read_sources(FIELD / "html_menu").documents
    assert (first.title, first.published, first.source) == (PORT, LATER, "岚江网")
    assert first.text.endswith(PORT_TEXT)
    assert [len(each.text) < 100 for each in others] == [True, True]


def test_a_picture_s_credit_is_not_the_text():
    documents = read_sources(FIELD / "rss_media_description.xml").documents
    assert [each.title for each in documents] == ["Ferry service resumes", "Orchard harvest early"]
    assert [each.text[:10] for each in documents] == ["The Orvane", "Growers in"]


def test_a_merged_cell_holds_for_each_of_its_rows():
    documents = read_sources(FIELD / "merged_embargo.xlsx").documents
    assert [each.embargo for each in documents] == ["2030-03-05T09:00:00+08:00"] * 3


def test_a_kill_finds_an_item_whose_uri_has_changed():
    result = read_sources(FIELD / "ap_revisions.jsonl")
    assert len(set(result.ids)) == 1 and result.documents[1].status == "canceled"
