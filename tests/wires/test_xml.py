import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.reading import read_content
from tests.support.web import Site, rss
from worker.model import Document

EMBARGO = "2030-01-02T08:00:00+00:00"


def g2(meta="", content="<inlineData>It sailed.</inlineData>", kind="text"):
    return f"""<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="urn:a" version="3">
      <itemMeta><itemClass qcode="ninat:{kind}"/><provider literal="Harbour"/>{meta}</itemMeta>
      <contentMeta><headline role="x:sub">After a week</headline><headline>Ferry
        <!-- late -->resumes</headline></contentMeta>
      <contentSet>{content}</contentSet></newsItem>"""


def nitf(attributes="", data="", title="Ferry resumes"):
    return f"""<nitf><head><title>slug</title>
      <docdata {attributes}><doc-id id-string="a"/>{data}</docdata></head>
      <body><body.head><hedline><hl1>{title}</hl1></hedline></body.head>
      <body.content><p>It <em>sailed</em>.</p><media><p>A caption</p></media><p>Again.</p></body.content>
      </body></nitf>"""


ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:at="http://purl.org/atompub/tombstones/1.0">
  <title>Harbour</title>
  <at:deleted-entry ref="tag:a" when="2024-01-01T00:00:00Z"/>
  <at:deleted-entry ref="tag:b" when="2024-01-03T00:00:00Z"/>
  <at:deleted-entry ref="tag:c" when="2024-01-03T00:00:00Z"/>
  <entry><id>tag:a</id><updated>2024-01-02T00:00:00Z</updated><summary>A summary that is longer</summary>
    <title type="html">Q&amp;amp;A: &lt;b&gt;ferry&lt;/b&gt;</title>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>Two</p></div></content></entry>
  <entry><id>tag:b</id><updated>2024-01-02T00:00:00Z</updated><title>Deleted since</title></entry>
</feed>"""


@pytest.mark.parametrize(
    "content",
    [
        "<inlineData>It sailed.</inlineData>",
        '<inlineData contenttype="text/plain"><![CDATA[<p>It sailed.</p>]]></inlineData>',
        "<inlineXML><nitf><body><body.content><p>It&nbsp;sailed.</p></body.content></body></nitf></inlineXML>",
        '<inlineXML><html xmlns="urn:x"><head><title>x</title></head>It sailed.</html></inlineXML>',
        '<inlineXML><html><header>tags</header><section class="main">It sailed.</section></html></inlineXML>',
    ],
)
def test_newsml_bodies(tmp_path, content):
    result = read_content(tmp_path, "a.xml", g2(f"<embargoed>{EMBARGO}</embargoed>", content))
    assert result.documents == [
        Document("urn:a", "Ferry resumes", "It sailed.", 3, embargo=EMBARGO, source="Harbour")
    ]


def test_a_newsml_message(tmp_path):
    items = [
        "<packageItem/>",
        g2(kind="picture"),
        g2("<embargoed/>"),
        g2('<embargoed/><pubStatus qcode="stat:canceled"/>', ""),
        g2('<pubStatus uri="http://cv.iptc.org/newscodes/pubstatusg2/withheld"/>'),
    ]
    result = read_content(
        tmp_path, "tag_wire,2024", f"<newsMessage><itemSet>{''.join(items)}</itemSet></newsMessage>"
    )
    assert [each.status for each in result.documents] == ["embargoed", "canceled", "withheld"]
    assert result.skipped == {"package item, not text": 1, "picture item, not text": 1}
    assert result.messages == [] and "until further notice" in result.remarks[0]


def test_columns_meant_for_a_table_leave_an_agency_file_alone(tmp_path):
    content = g2(f'<embargoed>{EMBARGO}</embargoed><pubStatus qcode="stat:withheld"/>')
    columns = {"text": "Story", "status": "", "embargo": ""}
    (document,) = read_content(tmp_path, "a.xml", content, columns=columns).documents
    assert (document.text, document.status, document.embargo) == ("It sailed.", "withheld", EMBARGO)


def test_nitf(tmp_path):
    result = read_content(tmp_path, "a.xml", nitf(data='<du-key key="k" version="2"/>'))
    assert result.documents == [Document("a", "Ferry resumes", "It sailed.\nAgain.", 2)]


@pytest.mark.parametrize(
    ("status", "issue", "embargo"),
    [
        ("embargoed", "20300102T080000Z", EMBARGO),
        ("usable", "20300101T080000Z", EMBARGO),
        ("", "", EMBARGO),
        ("usable", "20300102T080000Z", None),
        ("usable", "20300103T080000Z", None),
    ],
)
def test_nitf_is_held_until_its_release(tmp_path, status, issue, embargo):
    content = nitf(
        f'management-status="{status}"',
        f'<date.issue norm="{issue}"/><date.release norm="20300102T080000Z"/>',
    )
    assert read_content(tmp_path, "a.xml", content).documents[0].embargo == embargo


def test_nitf_can_withdraw_another_document(tmp_path):
    content = nitf('management-doc-idref="old" management-idref-status="canceled"')
    result = read_content(tmp_path, "a.xml", content)
    assert [(each.id, each.status) for each in result.documents] == [("a", None), ("old", "canceled")]


def test_atom_with_tombstones(tmp_path):
    assert read_content(tmp_path, "a.xml", ATOM).documents == [
        Document("tag:a", "Q&A: ferry", "One\nTwo", published="2024-01-02T00:00:00+00:00", source="Harbour"),
        Document("tag:b", status="canceled"),
        Document("tag:c", status="canceled"),
    ]


def test_rss_that_is_not_well_formed_and_has_no_guids(tmp_path):
    links = {"Fish & chips": "own", "Tides": "shared", "Winds": "shared"}
    items = "".join(
        f"<item><title>{title}</title><link>https://example.org/{link}</link></item>"
        for title, link in links.items()
    )
    result = read_content(tmp_path, "a.rss", f"\n<?xml version='1.0'?><rss><channel>{items}</channel></rss>")
    assert [each.title for each in result.documents] == list(links)
    assert result.ids[0] == "https://example.org/own" and len(set(result.ids)) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (rss("a")[:-30], "cut short"),
        (nitf()[:-30], "broken XML"),
        ("<invoice/>", "<invoice> is not"),
        ("<a>" * 5000 + "</a>" * 5000, "broken XML"),
    ],
    ids=range(4),
)
def test_xml_that_is_refused(tmp_path, content, cause):
    result = read_content(tmp_path, "a.xml", content)
    assert result.documents == [] and cause in result.messages[0]


@pytest.mark.parametrize("body", [nitf(title="x &a;"), rss("x &a;").decode()], ids=["nitf", "rss"])
def test_no_entity_or_dtd_is_loaded(tmp_path, body):
    secret = tmp_path / "secret"
    secret.write_text("leaked")
    with Site() as site:
        site.pages["/dtd"] = (200, {}, b'<!ENTITY a "leaked">')
        for doctype in (
            '[<!ENTITY a "leaked">]',
            f'[<!ENTITY a SYSTEM "{secret.as_uri()}">]',
            f'[<!ENTITY % p SYSTEM "{site.url}/dtd"> %p;]',
            f'SYSTEM "{site.url}/dtd"',
        ):
            result = read_content(tmp_path, "a.xml", f"<!DOCTYPE x {doctype}>\n{body}")
            assert result.documents or result.messages
            assert "leaked" not in repr((result.documents, result.messages))
        assert site.requests == []


DAMAGE = ["", "<", ">", '"', "&", "&#xD800;", "&#99999999999;", "\0", "<![CDATA[", "<!--", "</x>", "<?"]


@settings(max_examples=300)
@given(st.sampled_from([g2(), nitf(), ATOM, rss("a").decode()]), st.data())
def test_damage_is_read_or_reported_but_never_a_crash(content, data):
    start = data.draw(st.integers(1, len(content)))
    content = (
        content[:start] + data.draw(st.sampled_from(DAMAGE)) + content[start + data.draw(st.integers(0, 9)) :]
    )
    with tempfile.TemporaryDirectory() as folder:
        result = read_content(Path(folder), "a.xml", content)
    assert result.documents or result.messages or result.skipped or "</item>" not in content


@pytest.mark.parametrize(
    "fault",
    [
        "<description><![CDATA[never closed",
        "<description>a<br>b <p>c",
        "&#xD800; &#0; \x1b",
        "<!-- open",
        "1 < 2",
    ],
)
def test_no_item_of_a_feed_is_lost_for_another_s_fault(tmp_path, fault):
    content = rss("a", "b", "R&amp;D").decode().replace("<title>b</title>", f"<title>b</title>{fault}")
    documents = read_content(tmp_path, "a.xml", content).documents
    assert [(each.title, each.source) for each in documents[:: len(documents) - 1]] == [
        ("a", "Harbour"),
        ("R&D", "Harbour"),
    ]


def test_a_feed_that_is_cut_short_gives_its_whole_items(tmp_path):
    result = read_content(tmp_path, "a.xml", rss("a", "b")[:-30])
    assert result.ids == ["a"] and "cut short" in result.messages[-1]


def test_half_a_character_at_the_end_of_a_cdata_section(tmp_path):
    half = "<description><![CDATA[大桥今日通车，全长三公里".encode("gbk")[:-1] + b"]]></description></item>"
    content = b'<?xml version="1.0" encoding="gbk"?>' + rss("a", "b").replace(b"</item>", half, 1)
    first, second = read_content(tmp_path, "a.xml", content).documents
    assert first.text.startswith("大桥今日通车，全长三公") and second.id == "b"


@pytest.mark.parametrize(
    ("description", "text"),
    [
        ("The &lt;Port Plan&gt; is out", "The <Port Plan> is out"),
        ("<![CDATA[<p>R&D &amp; more</p>]]>", "R&D & more"),
    ],
)
def test_a_description_may_be_plain_or_html(tmp_path, description, text):
    content = rss("a").decode().replace("</item>", f"<description>{description}</description></item>")
    assert read_content(tmp_path, "a.xml", content).documents[0].text == text


def test_a_video_s_own_description_is_its_text(tmp_path):
    media = "<m:group><m:title>clip.mp4</m:title><m:description>It sailed.</m:description></m:group>"
    content = f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://search.yahoo.com/mrss/">
      <entry><id>a</id><title>Ferry</title>{media}</entry></feed>"""
    assert read_content(tmp_path, "a.xml", content).documents == [Document("a", "Ferry", "It sailed.")]
