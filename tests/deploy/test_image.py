"""Follows the Dockerfile without a container engine: its files, its install, its user and its variables."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.support.programs import ROOT, succeed
from tests.support.workers import eventually
from worker.client.send import send
from worker.demo.redis_server import free_port
from worker.demo.sample import SAMPLE
from worker.sources.reader import read_documents
from worker.store.keys import Keys

pytestmark = pytest.mark.skipif(
    not os.environ.get("WIRECLUSTER_TEST_IMAGE"),
    reason="needs root and downloads packages: set WIRECLUSTER_TEST_IMAGE to a Python that any user can run",
)


class Image:
    """The Dockerfile's paths, moved under a temporary root. The step that adds the user is left out."""

    def __init__(self, root):
        self.root = root
        text = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", " ")
        text = re.sub(r"(?<=[ =])(?=/(?:opt|var/cache)/wirecluster)", str(root), text)
        self.steps = [line.split(" ", 1) for line in text.splitlines() if line[:1].isupper()]
        self.uid, self.gid = map(int, self.step("USER").split(":"))
        path = {"PATH": os.defpath, "HOME": "/nonexistent", "TMPDIR": str(root / "tmp")}
        pairs = shlex.split(self.step("ENV").replace("$PATH", os.defpath))
        self.environment = path | dict(pair.split("=", 1) for pair in pairs)

    def step(self, instruction):
        (arguments,) = (rest for first, rest in self.steps if first == instruction)
        return arguments

    def build(self):
        source = self.root / "source"
        source.mkdir()
        python = shlex.quote(os.environ["WIRECLUSTER_TEST_IMAGE"])
        for instruction, rest in self.steps:
            if instruction == "COPY" and not rest.startswith("--from"):
                *names, target = rest.split()
                succeed("cp", "-r", *(ROOT / name for name in names), source / target)
            elif instruction == "RUN" and not rest.startswith("useradd"):
                succeed("sh", "-c", re.sub("^python", python, rest), cwd=source, umask=0o022)
        shutil.rmtree(source)
        succeed("chmod", "-R", "a-w", self.root / "opt")
        succeed("install", "-d", "-m", "1777", self.root / "tmp")

    def start(self, arguments, **variables):
        return subprocess.Popen(
            [*json.loads(self.step("ENTRYPOINT")), *arguments],
            env=self.environment | variables,
            cwd=self.root,
            user=self.uid,
            group=self.gid,
            extra_groups=[],
        )


@pytest.fixture
def image():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users
        Path(folder).chmod(0o755)
        built = Image(Path(folder))
        built.build()
        yield built


def get(address, path, **headers):
    return httpx.get(f"http://{address}{path}", headers=headers, trust_env=False, timeout=30)


@pytest.mark.skipif(sys.platform != "linux", reason="the image is Linux")
@pytest.mark.timeout(900)
def test_the_image_clusters_and_serves_as_an_unprivileged_user(image, server, client):
    metrics, page, token = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}", "t" * 48
    command = json.loads(image.step("CMD"))
    worker = image.start(command, WIRECLUSTER_REDIS=server.url, WIRECLUSTER_METRICS=metrics)
    view = image.start(["view", "--listen", page], WIRECLUSTER_REDIS=server.url, WIRECLUSTER_TOKEN=token)
    try:
        send(read_documents([SAMPLE]), server.url)
        eventually(
            lambda: worker.poll() is not None or get(metrics, "/readyz").is_success,
            seconds=600,
            tolerate=httpx.TransportError,
        )
        assert get(metrics, "/healthz").is_success
        eventually(lambda: client.exists(Keys("news").snapshot))
        eventually(lambda: get(page, "/healthz").is_success, tolerate=httpx.TransportError)
        assert get(page, "/api/snapshot").status_code == 401
        assert len(get(page, "/api/snapshot", Authorization=f"Bearer {token}").json()["clusters"]) > 1
        for process in (worker, view):
            process.terminate()
            assert process.wait(60) == 0
    finally:
        for process in (worker, view):
            process.kill()
            process.wait()

    written = [path for path in image.root.rglob("*") if path.lstat().st_uid == image.uid]
    volume, temporary = image.step("VOLUME"), image.root / "tmp"
    assert all(path.is_relative_to(volume) or path.is_relative_to(temporary) for path in written)
    assert any(path.suffix == ".nbc" and path.is_relative_to(volume) for path in written)
