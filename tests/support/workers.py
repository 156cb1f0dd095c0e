"""Real worker processes. As a program, this is `wirecluster` with the engine that its first word names."""

import contextlib
import json
import os
import pkgutil
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import psutil

REAL = None
QUICK = "tests.support.engines:FirstWordEngine"
TREACHEROUS = "tests.support.engines:TreacherousEngine"
BROKEN = "tests.support.engines:BrokenEngine"

_ROOT = Path(__file__).parents[2]


def eventually(condition, seconds=90, tolerate=()):
    """Polls until the condition returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except tolerate:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() <= deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.02)


def have_ended(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


class Worker:
    def __init__(self, url, log, arguments, engine):
        start = ["-m", "worker"] if engine is REAL else ["-m", "tests.support.workers", engine]
        command = [sys.executable, *start, "run", "--redis", url, "--metrics", "127.0.0.1:0"]
        environment = os.environ | {"PYTHONPATH": str(_ROOT)}
        self.log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [*command, *map(str, arguments)], stderr=output, env=environment, start_new_session=True
            )
        self.pid = self.process.pid

    def logs(self, containing=""):
        lines = self.log.read_text().split("\n")[:-1]
        events = [json.loads(line) for line in lines if line.startswith("{")]
        return [each for each in events if containing in each["event"]]

    def get(self, path):
        address = eventually(lambda: self.logs("started"))[0]["metrics"]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://{address}{path}", timeout=30) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, feed="news", **labels):
        from prometheus_client.parser import text_string_to_metric_families

        for family in text_string_to_metric_families(self.get("/metrics")[1]):
            for sample in family.samples:
                if sample.name == f"wirecluster_{name}" and sample.labels == {"feed": feed, **labels}:
                    return sample.value
        return None

    def ready(self):
        eventually(lambda: self.get("/readyz")[0] == 200, seconds=280)  # the first start compiles kernels
        return self

    def wait(self):
        return self.process.wait(280)

    def stop(self):
        self.process.terminate()
        assert self.wait() == 0, self.log.read_text()

    def kill(self):
        """The worker alone: its children must notice and end by themselves."""
        self.process.kill()
        self.process.wait()

    def family(self):
        parent = psutil.Process(self.pid)
        return [parent, *parent.children(recursive=True)]

    def engines(self):
        return [each for each in self.family()[1:] if each.ppid() != self.pid]


class Workers:
    """Starts workers, and leaves none of their processes behind."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def start(self, url, *arguments, engine=QUICK):
        log = self.folder / f"worker{len(self.started)}.log"
        self.started.append(Worker(url, log, arguments, engine))
        return self.started[-1]

    def drain(self, url, *arguments, engine=QUICK):
        worker = self.start(url, "--drain", *arguments, engine=engine)
        assert worker.wait() == 0, worker.log.read_text()
        return worker

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.started:
            if worker.process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(worker.pid, signal.SIGKILL)
                worker.process.wait()
        for worker in self.started[-4:]:
            print(f"--- {worker.log.name}\n{worker.log.read_text()[-3000:]}")  # shown if the test failed
        assert not [each for worker in self.started for each in worker.logs("unexpected")]


if __name__ == "__main__":
    from worker.cli.main import main

    main(pkgutil.resolve_name(sys.argv.pop(1)))
