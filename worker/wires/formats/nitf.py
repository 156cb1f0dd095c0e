"""The IPTC's News Industry Text Format."""

from collections.abc import Iterator

from worker.wires.formats.tree import Element, attribute, find, find_all, first_line, text_of
from worker.wires.record import Record
from worker.wires.times import is_later


def headline(nitf: Element | None) -> str:
    return first_line(nitf, "body/body.head/hedline/hl1", "body/body.head//hl1", "head/title")


def body(nitf: Element | None) -> str:
    # Direct children only: a note in the body's head can hold a body.content of its own.
    text = "\n".join(filter(None, map(text_of, find_all(nitf, "body/body.content"))))
    return text or text_of(find(nitf, "body/body.head/abstract"))


def read(nitf: Element) -> Iterator[Record]:
    data = find(nitf, "head/docdata")
    other = attribute(nitf, "head/docdata", "management-doc-idref")
    fate = attribute(nitf, "head/docdata", "management-idref-status").lower()
    status = attribute(nitf, "head/docdata", "management-status").lower()
    release = attribute(data, "date.release", "norm")
    issue = attribute(data, "date.issue", "norm")
    # Many agencies repeat the time of issue as the time of release, and some leave out the status.
    held = status == "embargoed" or (
        status in ("", "usable") and release != issue and not is_later(issue, release)
    )
    record = {
        "id": attribute(data, "doc-id", "id-string"),
        "title": headline(nitf),
        "text": body(nitf),
        "version": attribute(data, "du-key", "version"),
        "pubstatus": status,
        "embargoed": release if held else None,
        "published": issue or attribute(nitf, "head/pubdata", "date.publication"),
        "source": first_line(nitf, "body/body.head/distributor")
        or attribute(data, "doc.copyright", "holder")
        or attribute(data, "doc-id", "regsrc")
        or attribute(data, "del-list/from-src", "src-name"),
    }
    yield record
    # A kill may name its victim only by reference.
    fate = fate or status
    if other and other != record["id"] and fate in ("canceled", "cancelled", "withheld"):
        yield {"id": other, "pubstatus": fate}
