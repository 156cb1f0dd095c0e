"""The process that each feed's is forked from, and the container that they all share."""

import pytest

from tests.support.checker import check, key, send
from tests.support.engines import TreacherousEngine
from tests.support.workers import TREACHEROUS, eventually, have_ended
from worker.engine.protocol import Received
from worker.errors import SettingsError
from worker.model import Document
from worker.service.engine_process.handle import EngineFailure, EngineProcess
from worker.service.engine_process.memory_use import Container, resident_bytes
from worker.service.engine_process.template import Template
from worker.service.supervisor import serve
from worker.service.worker_options import WorkerOptions
from worker.settings import ClusterSettings

MB = 2**20


def finish(engine):
    eventually(lambda: [*engine.poll(), not engine.busy][-1])


def test_one_feeds_crash_touches_no_other_feeds_process(server, client, workers):
    worker = workers.start(server.url, "--feed", "news,other", "--max-wait", 0, engine=TREACHEROUS).ready()
    ids = send(client, range(5), "other")
    check(client, ids, "other")
    client.xadd(key("in"), {"id": "guilty", "title": "flood", "text": "crash"})
    check(client, ["guilty"])
    check(client, ids + send(client, range(5, 10), "other"), "other")
    assert {each["feed"] for each in worker.logs("crashed")} == {"news"}


def test_a_killed_template_is_replaced_when_it_is_next_needed(server, client, workers):
    worker = workers.start(server.url, "--max-wait", 0).ready()
    ids = send(client, range(5))
    check(client, ids)
    for process in worker.family()[1:]:
        process.kill()
    check(client, ids + send(client, range(5, 10)))
    assert len(worker.engines()) == 1


def test_a_hung_process_does_not_outlive_a_killed_worker(server, client, workers):
    client.xadd(key("in"), {"id": "guilty", "title": "flood", "text": "hang"})
    worker = workers.start(server.url, "--max-wait", 0, engine=TREACHEROUS).ready()
    eventually(lambda: client.exists(key("updates")))
    children = worker.family()[1:]
    worker.kill()
    eventually(lambda: have_ended(children))


def fill(folder, limit, used):
    """Writes the files as cgroup v2 does."""
    (folder / "memory.max").write_text(f"{limit}\n")
    (folder / "stat").write_text(f"anon {used}\nfile {900 * MB}\nshmem 0\n")
    (folder / "stat").replace(folder / "memory.stat")


@pytest.fixture
def fork(tmp_path):
    """Starts a process on one document, in the container that `tmp_path` describes."""
    template, engines = Template(TreacherousEngine, ClusterSettings(), Container(tmp_path)), []

    def start(text):
        engines.append(engine := EngineProcess(WorkerOptions(), template))
        engine.read({"key": Received(Document("id", "flood", text), 0)}, ())
        engine.recluster(["key"], 0)
        return engine

    yield start
    for engine in engines:
        engine.close()
    template.close()


def test_an_allocation_that_would_fill_the_container_fails_in_its_own_process(tmp_path, fork):
    fill(tmp_path, 1000 * MB, 800 * MB)
    finish(fork("harmless"))
    with pytest.raises(EngineFailure, match="MemoryError") as failure:
        finish(fork("swell"))
    assert failure.value.cause == "memory"


def test_in_a_nearly_full_container_only_the_largest_process_is_ended(tmp_path, fork):
    fill(tmp_path, "max", 0)
    small, large = fork("harmless"), fork("swell")
    finish(small)
    eventually(lambda: resident_bytes(large._pid or 0) > 200 * MB)
    fill(tmp_path, 1000 * MB, 950 * MB)
    with pytest.raises(EngineFailure, match="container"):
        finish(large)
    assert list(small.poll()) == []


def test_windows_is_refused_with_what_to_do(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    with pytest.raises(SettingsError, match="WSL"):
        serve("redis://127.0.0.1:1", WorkerOptions(), "off", None)
