"""docs/recipes.md, run as it is printed against a private server and a real worker."""

import contextlib
import os
import shlex
import sqlite3
import subprocess
import sys
import time

import msgspec
import pytest

import worker
from tests.docs.pages import DOCS, URL, examples
from tests.support.programs import ROOT, WIRECLUSTER, succeed
from tests.support.workers import REAL, Workers, eventually
from worker.demo.sample import dated
from worker.model import Event, iso_time
from worker.store.keys import Keys

PAGE = DOCS / "recipes.md"
MONTH = 30 * 86400


@pytest.fixture
def environment(server):
    return os.environ | {"WIRECLUSTER_REDIS": server.url, "PYTHONPATH": str(ROOT)}


def snapshot(server):
    with contextlib.closing(worker.subscribe(server.url)) as messages:
        return next(messages)


def test_a_backfill_is_a_replay_that_stops_breaking_once_the_feed_is_live(server, environment, tmp_path):
    past = list(dated(time.time() - 2 * MONTH))
    (tmp_path / "past.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(past))
    (script,) = examples(PAGE, "sh")
    script = script.replace("wirecluster", shlex.join(WIRECLUSTER))
    printed = succeed("sh", "-ec", script, cwd=tmp_path, env=environment)

    typhoon = worker.top(server.url, match="台风")[0]
    assert typhoon.headline in printed
    assert typhoon.breaking
    assert past[0].published <= typhoon.broke <= past[-1].published
    killed = {each.id for each in past if each.status == "canceled"}
    assert {each.id for each in past if not worker.document(each.id, server.url)} == killed

    subjects = ["harbour", "orchestra", "election", "orchard", "railway", "museum", "glacier", "marathon"]
    worker.send([{"title": each, "published": iso_time(time.time())} for each in subjects], server.url)
    with Workers(tmp_path) as workers:
        workers.drain(server.url, engine=REAL)
    breaking = {each.id: each.breaking for each in snapshot(server).stories}
    assert typhoon.id in breaking
    assert not any(breaking.values())


def test_the_related_coverage_table_keeps_up_with_the_archive(server, client, environment, tmp_path):
    (program,), (query,) = examples(PAGE, "python"), examples(PAGE, "sql")
    sample = list(dated(time.time()))

    def select(sql, **values):
        with contextlib.closing(sqlite3.connect(tmp_path / "related.db")) as db:
            return [value for (value,) in db.execute(sql, values)]

    def run_until(position):
        command = [sys.executable, "-c", program.replace(URL, server.url)]
        with subprocess.Popen(command, cwd=tmp_path, env=environment) as process:
            try:
                eventually(
                    lambda: process.poll() or select("SELECT position FROM place") == [position],
                    tolerate=sqlite3.OperationalError,
                )
                assert process.poll() is None
            finally:
                process.kill()

    with Workers(tmp_path) as workers:
        for documents in (sample[:60], [*sample[60:], {"id": sample[2].id, "status": "canceled"}]):
            worker.send(documents, server.url)
            workers.drain(server.url, "--window", 60, engine=REAL)
            run_until(snapshot(server).position)

    timelines = {each.id: timeline for each in sample if (timeline := worker.story(each.id, server.url))}
    assert set(select("SELECT document FROM coverage")) == set(timelines)
    assert sample[2].id not in timelines
    for id_, timeline in timelines.items():
        assert {id_, *select(query, article=id_)} == {each.id for each in timeline.documents}

    # The sample need not merge any stories, so this update does.
    heir, merged = worker.top(server.url, limit=2)
    last = snapshot(server)
    event = Event("merged", [heir.id, merged.id], [heir.id])
    update = worker.Update(feed="news", seq=last.seq + 1, type="window", time=last.time, story_events=[event])
    position = f"{last.position.partition('-')[0]}-{update.seq}"
    client.xadd(Keys("news").updates, {"json": msgspec.json.encode(update)}, position)
    run_until(position)
    assert len(select(query, article=merged.first)) == heir.size + merged.size - 1
