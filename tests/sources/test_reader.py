import gzip
import json
import os
import tracemalloc

import pytest

from tests.support.reading import Collected, read_content, read_sources
from tests.support.web import rss
from worker.errors import InputError, SettingsError
from worker.sources.reader import ReadOptions, read_documents, read_labelled, total_bytes

PAGE = """<!doctype html><meta charset=gb2312><title>Site</title><script>var x</script>
<nav>Home</nav><article><h1>央行降准</h1><p>中国人民银行<b>今日</b>宣布下调存款准备金率。</p><aside>Ads</aside></article>"""


def test_a_folder(tmp_path):
    folder = tmp_path / "in"
    (folder / "b").mkdir(parents=True)
    files = {
        "a.txt": "国足获胜\r\n\r\n比赛在上海举行。".encode("gbk"),
        "b/c.html.gz": gzip.compress(PAGE.encode("gbk")),
        "b/d.txt": b"[Photo] One line",
        "b/photo.jpg": bytes(range(256)),
        ".hidden.txt": b"x",
        "e.json.part": b'{"text": "x"}',
        "../secret.txt": b"outside",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    os.mkfifo(folder / "pipe.txt")
    result = read_sources(folder)
    assert [(each.title, each.text, each.url) for each in result.documents] == [
        ("国足获胜", "比赛在上海举行。", "a.txt"),
        ("央行降准", "中国人民银行今日宣布下调存款准备金率。", "c.html.gz"),
        ("", "[Photo] One line", "d.txt"),
    ]
    assert (result.skipped, result.messages) == ({"file of an unknown format": 1}, [])
    assert "--format" in read_sources(folder / "b/photo.jpg").messages[0]


def test_a_gzip_that_is_cut_short_gives_only_whole_records(tmp_path):
    rows = "".join(f"{n},story {n * 7919} ends\n" for n in range(20_000))
    result = read_content(tmp_path, "a.csv.gz", gzip.compress(f"id,text\n{rows}".encode())[:-5000])
    assert result.documents and all(each.text.endswith("ends") for each in result.documents)
    assert "ended before" in result.messages[0]


def test_without_a_report_the_first_problem_is_raised(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{}\n')
    with pytest.raises(InputError, match="line 2"):
        list(read_documents([tmp_path / "a.jsonl"]))
    with pytest.raises(SettingsError, match="no such file"):
        next(read_documents([tmp_path / "a.jsonl", tmp_path / "b.jsonl"]))


def test_labels(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"text": "a", "Label": 0, "topic": "x"}, {"text": "b"}]))
    assert [label for _, label in read_labelled([tmp_path])] == ["0", None]
    options = ReadOptions(columns={"label": "topic"})
    assert [label for _, label in read_labelled([tmp_path], options)] == ["x", None]


def test_progress_adds_up(tmp_path):
    (tmp_path / "a.xml.gz").write_bytes(gzip.compress(rss("a")))
    (tmp_path / "b.txt").write_text("b")
    steps, report = [], Collected()
    report.advance = steps.append
    assert len(list(read_documents([tmp_path], report=report))) == 2
    assert sum(steps) == total_bytes([tmp_path])


@pytest.mark.parametrize(
    ("name", "header", "row"), [("a.csv", "id,text\n", "1,%s\n"), ("a.jsonl", "", '{"text":"%s"}\n')]
)
def test_memory_does_not_grow_with_the_file(tmp_path, name, header, row):
    (tmp_path / name).write_text(header + row % ("新闻 news " * 1000) * 2500, encoding="utf-8")  # 30 MB
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_documents([tmp_path / name])) == 2500
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()
