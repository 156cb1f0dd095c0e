"""The manual's examples, run as they are printed against a private server and a real worker."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import validate

from tests.docs.schemas import schemas
from tests.support.programs import program
from tests.support.workers import REAL, Workers, eventually
from worker.store.keys import Keys

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def run(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def service(server, tmp_path):
    with Workers(tmp_path) as workers:
        yield workers.start(server.url, "--max-wait", 0.2, engine=REAL).ready()


def test_the_python_examples_print_what_their_comments_say(server, service):
    found = examples("python.md", "python")
    assert len(found) == 3
    for code in found:
        assert not re.search(r"(send|subscribe)\((?!.*redis://127.0.0.1:6379/0)", code), (
            "needs a URL to replace"
        )
        printed = run(sys.executable, "-c", code.replace("redis://127.0.0.1:6379/0", server.url))
        assert printed.splitlines() == re.findall("^# (.*)", code, re.MULTILINE)


def test_the_redis_cli_examples(server, client, service):
    cli = f"{shlex.quote(program('redis-cli'))} -e -p {server.port}"
    produce, subscribe, reject = (each.replace("redis-cli", cli) for each in examples("messages.md", "sh"))

    def titles(snapshot):
        return [each["title"] for each in json.loads(snapshot)["documents"]] if snapshot else None

    assert len(run("sh", "-ec", produce).split()) == 5
    eventually(lambda: titles(client.get(Keys("news").snapshot)) == ["央行降准0.5个百分点"])
    assert "kind\nbad_embargo\n" in run("sh", "-ec", reject)
    service.stop()
    assert titles(run("sh", "-ec", subscribe)) == ["央行降准0.5个百分点"]  # and no update: all are in it
    client.xadd(Keys("news").updates, {"json": "a later update"})
    assert run("sh", "-ec", subscribe).endswith("json\na later update\n")


def test_the_example_update_fits_its_schema():
    (update,) = examples("messages.md", "json")
    validate(json.loads(update), schemas()["update"])
