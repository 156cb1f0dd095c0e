"""Any bytes give documents or a clear refusal, with work and memory in proportion to their number."""

import random
import sys
import tracemalloc
from pathlib import Path

import pytest

from tests.support.reading import Collected
from tests.support.wires import anpa, cnml, iptc, newsml1
from worker.sources.reader import Reader
from worker.sources.web import Page
from worker.wires.formats.detect import ReadOptions

FIELD = Path(__file__).parent / "field"
SAMPLES = {path.name: path.read_bytes() for path in sorted(FIELD.glob("[!.]*.*"))}
SAMPLES |= {
    "anpa": (anpa(note="HOLD FOR RELEASE until 9 a.m. EST") + anpa("BC-Ferry, KILL")).encode(),
    "iptc": (iptc(lead="EMBARGO: 1400 GMT March 5") + iptc("orv070", "Port/ferry/KILL")).encode(),
    "newsml1.xml": newsml1().encode(),
    "cnml.xml": cnml().encode(),
    "labelled.txt": "标题：港口\n时间：2030-03-04\n正文：启用。\n标题：茶园\n正文：丰收。".encode(),
}
DAMAGE = [
    *(bytes([each]) for each in b'\0\1\2\3\t\n"&,.:<=>[]^{}\x80\xff'),
    b"<![CDATA[",
    b"<!--",
    b"&#xD800;",
]
DAMAGE += [b"null", b"[]", b"{}", b"<a:b>", b"</doc>", b"9" * 30, b"\xff\xfe"]


def read(name, data):
    report = Collected()
    options = ReadOptions(format="html" if name.endswith("html") else None)
    page = Page(data, None, {})
    report.documents = [each for each, _ in Reader(options, report).response(f"http://a/{name}", page, "")]
    return report


def damaged(data, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        piece = chance.choice([b"", chance.choice(DAMAGE), data[chance.randrange(len(data) + 1) :][:20]])
        data = data[:start] + piece + data[start + chance.choice([0, 0, 1, 5, 30, 10**6]) :]
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_read_or_reported(name):
    chance = random.Random(name)
    for _ in range(40):
        data = damaged(SAMPLES[name], chance)
        result = read(name, data)
        # A table's header alone is a table without documents.
        assert result.documents or result.messages or result.skipped or len(data) < len(SAMPLES[name]), data
        assert all(len(message) < 500 for message in result.messages)


def cost(name, data):
    """The count of calls, and the most memory held."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    tracemalloc.start()
    sys.setprofile(count)
    try:
        read(name, data)
    finally:
        sys.setprofile(None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return calls, peak


@pytest.mark.parametrize(
    ("name", "head", "piece"),
    [
        ("a.xml", "<doc><title>a</title>", "<doc><![CDATA[<title>&"),
        ("a.xml", "<rss><channel>", "<item><title>&<b></item>"),
        ("a.xml", "", newsml1()[:-30]),
        ("a.json", "[\n", '{"a": {"id": "b", '),
        ("a.jsonl", "", '{"data": [{"a": {"b": [[1], [2]]}}]}\n'),
        ("a.csv", "id,text,status\n", 'a,"b,canceled\n'),
        ("a.txt", "", "Title: a\n1 of 2 DOCUMENTS\n"),
        ("a.txt", "", "a\tThe harbour crane came\n"),
        ("a", "", iptc() + iptc(slug="Port/ferry/KILL")),
        ("a", "", anpa() + anpa("BC-Ferry, KILL")),
    ],
    ids=range(10),
)
def test_four_times_the_input_costs_four_times_as_much(name, head, piece):
    small, large = ((head + piece * count).encode() for count in (40, 160))
    read(name, small)  # which imports the parser
    (calls, peak), (more_calls, more_peak) = cost(name, small), cost(name, large)
    assert more_calls < 5 * calls and more_peak < 5 * peak
