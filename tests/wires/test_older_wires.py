from datetime import datetime

import pytest

from tests.support.data import data_path
from tests.support.reading import read_content, read_sources
from tests.support.wires import anpa, cnml, iptc, newsml1

RELEASE = "2030-03-05T14:00:00+00:00"


def withdrawn(result, status="canceled"):
    return {each.id for each in result.documents if each.status == status}


@pytest.mark.parametrize(
    ("message", "title"), [(anpa(), "Storms kill 12 as ferry resumes"), (iptc(), "US lifts trade embargo")]
)
def test_a_message_whose_headline_only_sounds_like_an_order(tmp_path, message, title):
    (document,) = read_content(tmp_path, "0001", message).documents
    assert (document.title, document.status, document.embargo) == (title, None, None)
    assert document.text.endswith("It sailed on Monday.\nAgain.")
    assert document.published == "2030-03-04T08:30:00+00:00"


def test_a_writethru_corrects_its_report(tmp_path):
    later = anpa("BC-Ferry, 1st Ld-Writethru", sent="03-04-30 0900")
    first, second = read_content(tmp_path, "a.txt", anpa() + later).documents
    assert first.id == second.id and first.version < second.version


@pytest.mark.parametrize(
    ("report", "kill"),
    [
        (anpa(), anpa("BC-Ferry, KILL")),
        (anpa(), anpa("BC-Ferry,ELIMINATION", sent="03-05-30 0010")),
        (anpa(), anpa(note="Eds: Kill the story slugged BC-Ferry.")),
        (iptc(), iptc("orv070", headline="Advisory", lead="Our story orv062 has been withdrawn.")),
        (iptc(), iptc("orv070", headline="KILL", lead="Please withdraw orv062, which is wrong.")),
    ],
)
def test_a_kill_names_its_report_even_in_another_run(tmp_path, report, kill):
    (identifier,) = read_content(tmp_path, "a", report).ids
    result = read_content(tmp_path, "b", kill)
    assert identifier in withdrawn(result) and not any(each.text for each in result.documents)


def test_a_kill_by_slug_alone(tmp_path):
    kill = iptc("orv070", "Port/ferry/KILL")
    result = read_content(tmp_path, "a", iptc() + iptc("orv063", "Farm/") + kill)
    assert withdrawn(result) == {result.ids[0]}
    result = read_content(tmp_path, "b", kill + iptc())
    assert "names no message" in result.messages[0] and result.ids[1] in withdrawn(result)


@pytest.mark.parametrize(
    "headline", ["Man shot, killed", "Match delayed, cancelled", "STORMS KILL 12 IN NORTH"]
)
def test_a_headline_is_no_kill(tmp_path, headline):
    assert read_content(tmp_path, "a", iptc(headline=headline)).documents[0].title == headline


def test_a_message_without_a_year(tmp_path):
    result = read_content(tmp_path, "a", iptc().replace(" GMT Mar 30", "") + anpa(sent=""))
    assert (result.ids, result.messages) == (["orv062@04", "BC-Ferry"], [])


@pytest.mark.parametrize(
    "message",
    [
        anpa(note="Eds: HOLD FOR RELEASE until 9 a.m. EST Tuesday. With photos."),
        anpa("BC-Ferry, ADV05", note="Advance for release at 2 p.m. GMT Mar. 5"),
        iptc(lead="EMBARGO: 1400 GMT March 5"),
        iptc(headline="(Embargoed until 2030-03-05T14:00:00Z)\r\nFerry resumes"),
    ],
)
def test_an_embargo_in_words(tmp_path, message):
    (document,) = read_content(tmp_path, "a", message).documents
    assert datetime.fromisoformat(document.embargo) == datetime.fromisoformat(RELEASE)


@pytest.mark.parametrize("words", ["HFR", "EMBARGOED until 1400 GMT tomorrow", "Embargo: after the speech"])
def test_an_embargo_without_a_sure_time_holds_until_further_notice(tmp_path, words):
    (document,) = read_content(tmp_path, "a", anpa(note=words)).documents
    assert (document.status, document.embargo) == ("embargoed", None)


def test_a_message_that_is_cut_short_costs_only_itself(tmp_path):
    result = read_content(
        tmp_path, "a", iptc()[:70] + iptc("orv063") + iptc("orv064", "Port/ferry/KILL")[:90]
    )
    assert result.documents[0].id == "orv063@2030-03-04"
    assert "cut short" in result.messages[0] and "kill" in result.messages[1]


@pytest.mark.parametrize("form", [newsml1, cnml])
def test_newsml_1_and_cnml(tmp_path, form):
    change = '<StatusWillChange><FutureStatus FormalName="Usable"/>'
    change += "<DateAndTime>{}</DateAndTime></StatusWillChange>"
    content = form("Embargoed", 1, change.format("20300305T140000Z")) + form("Canceled", 2)
    report, kill = read_content(tmp_path, "a.xml", content).documents
    assert (report.title, report.text, report.embargo) == ("Ferry resumes", "It sailed.", RELEASE)
    assert (kill.id, kill.version, kill.status) == (report.id, 2, "canceled")


def test_real_messages():
    result = read_sources(data_path("wires/older"))
    assert (len(result.documents), result.messages) == (5, [])
    for each in result.documents:
        assert each.title.isprintable() and len(each.title.split()) > 5 and len(each.text) > 400
        assert each.published.endswith("+00:00") and each.source and "Notebook" not in each.text
