import contextlib
import json
import os
import pty
import subprocess
import sys

import pytest

from tests.support.programs import WIRECLUSTER, wirecluster
from tests.support.web import Site, rss
from tests.support.workers import eventually
from worker.store.keys import Keys

INPUT = Keys("news").input


@pytest.fixture
def nowhere(tmp_path):
    return f"unix://{tmp_path}/no-server"


@contextlib.contextmanager
def running(*arguments, **keywords):
    with subprocess.Popen([*WIRECLUSTER, "feed", *map(str, arguments)], **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_bad_record_is_named_and_the_rest_are_sent(tmp_path, server, client):
    path = tmp_path / "a.csv"
    path.write_bytes("ID,标题,status,label\na,央行降准,,x\nb,x,\x1b[31m,x\nc,国足获胜,,x\n".encode("gbk"))
    done = wirecluster("feed", path, "--redis", server.url)
    assert [fields for _, fields in client.xrange(INPUT)] == [
        {b"id": b"a", b"title": "央行降准".encode()},
        {b"id": b"b", b"status": b"unknown"},
        {b"id": b"c", b"title": "国足获胜".encode()},
    ]
    assert (done.returncode, done.stdout) == (3, "")
    assert "a.csv, line 3: the status" in done.stderr and "sent 3 documents" in done.stderr
    assert "\x1b" not in done.stderr


def test_a_dry_run_needs_no_redis_and_reads_its_own_output(nowhere):
    table = "key,Story,embargo,date\na,央行降准,2030/1/2 8:00,01/02/2024\n"
    options = ["--column", "text=story", "--column", "id=key", "--timezone", "+08:00"]
    done = wirecluster("feed", "-", "--dry-run", "--redis", nowhere, *options, input=table)
    assert done.returncode == 0 and "'01/02/2024' is ambiguous" in done.stderr
    assert json.loads(done.stdout) == {
        "id": "a",
        "text": "央行降准",
        "embargo": "2030-01-02T08:00:00+08:00",
        "published": "01/02/2024",
    }
    assert wirecluster("feed", "-", "--dry-run", "--redis", nowhere, input=done.stdout).stdout == done.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["missing.csv"], 2, "no such file"),
        (["--timezone", "Mars/Olympus"], 2, "--timezone"),
        (["--encoding", "zip"], 2, "encoding"),
        (["--column", "colour=x"], 2, "not a field"),
        (["--every", "nan"], 2, "--every"),
        (["--every", "1", "-"], 2, "standard input"),
        ([], 4, "Redis"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, nowhere, arguments, code, cause):
    done = wirecluster("feed", tmp_path, "--redis", nowhere, *arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode == code and cause in line


def test_a_pipe_is_followed_as_it_is_written(server, client):
    with running("-", "--redis", server.url, stdin=subprocess.PIPE) as process:
        for count in (1, 2):
            process.stdin.write(f'{{"text": "央行降准 {count}"}}\n'.encode())
            process.stdin.flush()
            eventually(lambda count=count: client.xlen(INPUT) == count)
        process.stdin.close()
        assert process.wait() == 0


def test_polling_survives_a_kill_and_stops_cleanly(server, client):
    with Site() as site:
        arguments = (site.url, "--every", 0.05, "--redis", server.url)
        site.pages["/"] = (200, {}, rss("a", "b"))
        with running(*arguments):
            eventually(lambda: client.xlen(INPUT) == 2)
        site.pages["/"] = (200, {}, rss("a", "b", "c"))
        with running(*arguments) as process:
            eventually(lambda: client.xlen(INPUT) > 2)
            process.terminate()
            assert process.wait() == 0
    assert [fields[b"id"] for _, fields in client.xrange(INPUT)] == [b"a", b"b", b"c"]


def test_a_terminal_gets_a_progress_bar(tmp_path, server):
    (tmp_path / "a.txt").write_text("Rates held")
    ours, theirs = pty.openpty()
    shown = b""
    with running(
        tmp_path / "a.txt", "--redis", server.url, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert b"Sending" in shown and b"100%" in shown


def test_json_lines_load_nothing_heavy(tmp_path, server):
    (tmp_path / "a.jsonl").write_text('{"text": "x", "published": "2024-01-02T08:00:00Z"}')
    command = [sys.executable, "-X", "importtime", "-m", "worker", "feed", tmp_path / "a.jsonl"]
    done = subprocess.run([*command, "--redis", server.url], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "redis" in loaded
    assert not loaded & {"numpy", "numba", "sklearn", "lxml", "httpx", "openpyxl", "rich", "chardet"}
