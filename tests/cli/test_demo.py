import contextlib
import os
import pty
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support.programs import WIRECLUSTER, wirecluster
from tests.support.workers import eventually


@pytest.fixture
def temporary(monkeypatch):
    """The demo's TMPDIR. It is short, since it must hold a socket."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextlib.contextmanager
def staying(log, *arguments, stdout=subprocess.DEVNULL):
    """Yields a demo that has streamed everything, and checks that all its processes end with it."""
    with log.open("w") as errors:
        demo = subprocess.Popen([*WIRECLUSTER, "demo", "--rate=0", *arguments], stdout=stdout, stderr=errors)
    try:
        eventually(lambda: demo.poll() is not None or "Ctrl-C" in log.read_text(), seconds=280)
        assert demo.poll() is None, log.read_text()
        family = psutil.Process(demo.pid).children(recursive=True)
        assert len(family) >= 3
        yield demo
        demo.wait(60)
        eventually(lambda: not any(map(is_running, family)))
    finally:
        demo.kill()
        demo.wait()


def test_the_sample_streams_to_its_end_whatever_is_set_for_a_real_deployment(monkeypatch, temporary):
    monkeypatch.setenv("WIRECLUSTER_REDIS", "not a URL")
    monkeypatch.setenv("WIRECLUSTER_STEP", "-1")
    done = wirecluster("demo", "--rate", 100)
    assert done.returncode == 0, done.stderr
    assert "streamed 200 documents; the sample is fiction" in done.stderr
    assert "台风" in done.stdout
    assert list(temporary.iterdir()) == []


def test_on_a_terminal_the_page_stays_until_ctrl_c(tmp_path, temporary):
    (tmp_path / "one.jsonl").write_text('{"id": "a", "title": "Harbour reopens after the storm"}\n')
    main, terminal = pty.openpty()
    with staying(tmp_path / "log", tmp_path / "one.jsonl", stdout=terminal) as demo:
        address = re.search(r"page is at (\S+)", (tmp_path / "log").read_text())[1]
        snapshot = httpx.get(f"{address}api/snapshot", trust_env=False, timeout=30).json()
        assert [each["id"] for each in snapshot["documents"]] == ["a"]
        demo.send_signal(signal.SIGINT)
    os.close(main)
    os.close(terminal)
    assert demo.returncode == 0
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_nothing_outlives_a_demo_that_is_killed(tmp_path, temporary, number):
    with staying(tmp_path / "log", "--stay") as demo:
        assert list(temporary.glob("wirecluster-*"))
        demo.send_signal(number)
    eventually(lambda: not list(temporary.glob("wirecluster-*")))


def test_a_file_is_read_with_the_options_and_its_bad_record_is_named(tmp_path):
    rows = [f'{{"story": "Zorblax ferry strike halts harbour crossing {"ab" * n}"}}' for n in range(1, 9)]
    (tmp_path / "my news.jsonl").write_text("\n".join([*rows, "{broken"]))
    (tmp_path / "stop.txt").write_text("zorblax\n")
    options = ["--column", "text=story", "--stop-words", tmp_path / "stop.txt", "--clusters", 1]
    done = wirecluster("demo", tmp_path / "my news.jsonl", *options)
    assert done.returncode == 3, done.stderr
    assert re.search(r"my news.jsonl\D+9", done.stderr)
    assert "streamed 8 documents" in done.stderr
    assert "fiction" not in done.stderr
    (row,) = (line for line in done.stdout.splitlines() if line.strip().startswith("c1"))
    assert row.lower().count("zorblax") == 1  # in the headline, and not among the keywords


@pytest.mark.parametrize(("name", "code"), [("absent.csv", 2), ("empty.jsonl", 3)])
def test_a_useless_file_is_refused_before_anything_starts(tmp_path, name, code):
    (tmp_path / "empty.jsonl").touch()
    done = wirecluster("demo", tmp_path / name)
    assert done.returncode == code
    assert "starting" not in done.stderr
