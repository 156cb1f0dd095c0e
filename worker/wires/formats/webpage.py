"""A saved web page. trafilatura finds its article, and is given a parsed page, so it fetches nothing."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

from worker.text.plain import html_text
from worker.wires.formats.exports import exported_records
from worker.wires.formats.located import Located, Remark
from worker.wires.formats.naming import Columns
from worker.wires.formats.table import HEADER_SEARCH_ROWS, Header, header_score

with warnings.catch_warnings(action="ignore"):  # about proxies, which it does not get to use
    import trafilatura
    from trafilatura.settings import Extractor

_DATES = {"original_date": True, "extensive_search": True, "max_date": "2099-12-31"}
# Rows of links with nothing between them. trafilatura keeps those on a short page.
_MENUS = "//*[count(a | li/a) > 5][not(.//text()[string-length(normalize-space()) > 3][not(ancestor::a)])]"
_CLASSES = (
    f"contains(concat(' ', @class, ' '), ' {name} ')" for name in ("article", "story", "document", "doc")
)
_ARTICLES = f"//body//*[self::article or h1 or {' or '.join(_CLASSES)}]"
_TEASER_BYTES = 60  # about one sentence
_BYLINE_CHARACTERS = 100  # under the headline; trafilatura reads no time of day or Chinese credit there
_STAMP = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?(日 ?| )\d\d?:\d\d(:\d\d)?(?![\d:]| ?[AaPp]\.?[Mm])")
_SOURCE = re.compile(r"[来來]源[:：]\s*([^\s:：|，。]{2,20})(?=[\s|])")


def _title(page: Any, found: str, everything: str) -> str:
    """The title that was found may have the site's name in it, or be only that, or be cut at a quote.

    A line that both the page and its <title> show is then the headline.
    """
    whole = " ".join(page.findtext(".//title", "").split())[:500]
    line = max((each for each in everything.split("\n") if each in whole), key=len, default="")
    is_main_part = len(line) >= max(map(len, re.split(r"[_|｜]| [-–—] |-+(?![\0-\x7f])", whole)))
    return line if is_main_part and (line in found or len(line) > len(found)) else found or whole


def _seems_many(page: Any) -> bool:
    """Several articles are long enough to be more than teasers, and none has most of the text."""
    articles = set(page.xpath(_ARTICLES))
    outer = (each for each in articles if articles.isdisjoint(each.iterancestors()))
    sizes = [
        sum(len(text.strip().encode()) for text in each.xpath(".//text()[not(ancestor::a)]"))
        for each in outer
    ]
    return sum(size > _TEASER_BYTES for size in sizes) > 1 and 3 * max(sizes) < 2 * sum(sizes)


def _table(page: Any, characters: int, columns: Columns) -> list[list[str]]:
    """The rows of a page that is little but a table of documents, as many an "Excel" export is."""
    rows = page.xpath("//tr[not(.//tr)]")
    cells = [[cell.text_content().strip() for cell in row.xpath("th | td")] for row in rows]
    start = next(
        (at for at, row in enumerate(cells[:HEADER_SEARCH_ROWS]) if header_score(row, columns) > 1), None
    )
    cells = [] if start is None else cells[start:]
    return cells if sum(len(cell) + 1 for row in cells for cell in row) > 0.8 * characters else []


def _article_text(page: Any) -> str:
    """trafilatura doubts an article under 250 characters, which is a whole Chinese report, and takes all."""
    words = page.xpath("//body//text()[not(ancestor::a or ancestor::script or ancestor::style)]")
    options = Extractor(output_format="python", comments=False)
    a_third = sum(len(each.strip()) for each in words) // 3
    options.min_extracted_size = min(options.min_extracted_size, a_third)
    for table in page.xpath("//table[.//br or .//p]"):  # older sites lay their pages out with these
        for each in list(table.iter("table", "tbody", "tr", "td")):
            each.tag = "div"
    article = trafilatura.bare_extraction(page, prune_xpath=_MENUS, options=options)
    return article.text if article else ""


def read(html: str, name: str, columns: Columns) -> Iterator[Located]:
    everything = html_text(html)
    if len(records := exported_records(everything)) > 1:
        yield from (Located(f"document {number}", record) for number, record in enumerate(records, 1))
        return
    # It takes a page that does not open like one for no page at all.
    page = trafilatura.load_html("<html>" + re.sub(r"(?i)<\?xml[^<>]*>|</(html|body)\s*>", "", html))
    if page is None or not everything:
        yield Located("", {"title": None if page is None else page.findtext(".//title"), "url": name})
        return
    if rows := _table(page, len(everything), columns):
        header = Header(rows[0], columns)
        numbered = enumerate(map(header.record, rows[1:]), 2)
        yield from (Located(f"row {number}", record) for number, record in numbered if record)
        return
    if _seems_many(page):
        doubt = "the page is read as one document, but seems to hold many: save each by itself"
        yield Located("", Remark(doubt))
    meta = {
        (each.get("property") or each.get("name") or "").lower(): each.get("content")
        for each in page.iter("meta")
    }
    about = trafilatura.extract_metadata(page, date_config=dict(_DATES))
    title = _title(page, about.title or "", everything)
    text = _article_text(page).removeprefix(f"{title}\n")
    if not text:
        yield Located("", Remark("no article was found in the page, so only its title is read"))
    byline = f"\n{everything}\n".partition(f"\n{title}\n")[2][:_BYLINE_CHARACTERS]
    stamp, credit = _STAMP.search(byline), _SOURCE.search(byline)
    record = {
        "title": title,
        "text": text,
        "published": meta.get("article:published_time") or (stamp and stamp[0]) or about.date,
        "source": meta.get("og:site_name") or meta.get("source") or (credit and credit[1]) or about.sitename,
        "url": about.url or name,
    }
    yield Located("", record)
