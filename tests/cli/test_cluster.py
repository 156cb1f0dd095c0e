import csv
import json

import pytest

from tests.support.programs import wirecluster

TOPICS = {
    "bank": ["央行", "利率", "贷款", "存款", "银行", "货币", "降息", "债券"],
    "match": ["足球", "比赛", "球队", "进球", "教练", "联赛", "球迷", "冠军"],
}
FORMULA = '=HYPERLINK("x");\x1b[31m</script> 央行利率'


def reports():
    for topic, words in TOPICS.items():
        for number in range(16):
            chosen = [words[(number + step * (1 + number // 8 * 2)) % 8] for step in range(5)]
            yield {"id": f"{topic}{number}", "title": f"{chosen[0]}消息{number}", "text": "，".join(chosen)}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    records = [
        *reports(),
        {"id": "bank0", "title": FORMULA, "text": "贷款，存款，银行", "version": 2},
        {"id": "bank0", "title": "superseded-title", "version": 1},
        {"id": "bank1", "status": "canceled"},
        {"id": "held", "title": "embargoed", "embargo": "2999-01-01T00:00:00Z"},
        {"id": "notice", "embargo": "2001-01-01T00:00:00Z"},
        {"id": "broken"},
    ]
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    outputs = ["--json", "--csv", folder / "out.csv", "--html", folder / "out.html"]
    return folder, wirecluster("cluster", folder / "a.jsonl", "--clusters", 2, *outputs)


def test_the_snapshot_follows_corrections_withdrawals_and_embargoes(result):
    _, done = result
    snapshot = json.loads(done.stdout)
    assert list(snapshot) == ["schema", "time", "clusters", "stories", "documents", "metrics"]
    documents = {each["id"]: each for each in snapshot["documents"]}
    assert documents.keys() == {each["id"] for each in reports()} - {"bank1"}
    assert documents["bank0"]["title"] == FORMULA.replace("</script>", "")
    groups = [
        {each["cluster"] for id_, each in documents.items() if topic in id_} - {None} for topic in TOPICS
    ]
    assert list(map(len, groups)) == [1, 1] and groups[0] != groups[1]
    assert done.returncode == 3 and "line 38" in done.stderr


def test_the_csv_is_safe_in_a_spreadsheet(result):
    folder, done = result
    content = (folder / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = {row["id"]: row for row in csv.DictReader(content.decode("utf-8-sig").splitlines())}
    assert rows["bank0"]["title"].startswith("'=HYPERLINK") and b"\x1b" not in content
    assert {id_: (row["cluster"] or None, float(row["x"])) for id_, row in rows.items()} == {
        each["id"]: (each["cluster"], each["x"]) for each in json.loads(done.stdout)["documents"]
    }


def test_the_snapshot_and_the_csv_show_stories(tmp_path):
    ferry = [
        "Ferry sinks in fog off Tessel harbour, twelve passengers missing",
        "Twelve passengers missing after ferry sinks near Tessel harbour",
        "Divers search sunken Tessel ferry for twelve missing passengers",
    ]
    lone = ["Central bank holds interest rates", "Orchestra tours with a new conductor"]
    (tmp_path / "a.csv").write_text("title\n" + "".join(f'"{title}"\n' for title in ferry + lone))
    done = wirecluster("cluster", tmp_path / "a.csv", "--json", "--csv", tmp_path / "out.csv")
    snapshot = json.loads(done.stdout)
    (story,) = snapshot["stories"]
    assert story["size"] == 3 and story["headline"] in ferry
    assert {each["title"] for each in snapshot["documents"] if each["story"] == story["id"]} == set(ferry)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert {row["title"]: (row["story_size"], row["story_headline"]) for row in rows} == {
        **dict.fromkeys(ferry, ("3", story["headline"])),
        **{title: ("1", title) for title in lone},
    }
    assert [row["story"] for row in rows] == [each["story"] for each in snapshot["documents"]]


def test_the_page_holds_only_live_documents(result):
    page = (result[0] / "out.html").read_text("utf-8")
    assert "match15" in page and '"held"' not in page and "superseded-title" not in page


def test_the_table(result):
    done = wirecluster("cluster", result[0] / "a.jsonl", "--clusters", 2)
    assert "31 documents, 2 topics" in done.stdout and "\x1b" not in done.stdout
    assert all(any(word in done.stdout for word in words) for words in TOPICS.values())


def test_an_input_is_never_overwritten(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("title\nRates held\n")
    done = wirecluster("cluster", path, "--csv", path)
    assert (done.returncode, path.read_text()) == (2, "title\nRates held\n")


def test_one_output_never_overwrites_the_other(tmp_path):
    done = wirecluster("cluster", "-", "--csv", tmp_path / "x", "--html", tmp_path / "." / "x", input="{}")
    assert done.returncode == 2 and "both name" in done.stderr
