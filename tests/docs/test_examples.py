"""The manual's examples, and the first release's, run as printed against a real server and worker."""

import json
import re
import shlex
import sys
from pathlib import Path

import msgspec
import pytest
from jsonschema import validate

from tests.docs.pages import DOCS, URL, examples, run
from tests.docs.schemas import schemas
from tests.support.programs import program
from tests.support.workers import REAL, Workers, eventually
from worker.model import Update
from worker.notify.payloads import Notice, payload
from worker.store.keys import Keys

RELEASED = Path(__file__).with_name("released")

each_manual = pytest.mark.parametrize("folder", [DOCS, RELEASED], ids=["current", "released"])


@pytest.fixture
def service(server, tmp_path):
    with Workers(tmp_path) as workers:
        yield workers.start(server.url, "--max-wait", 0.2, engine=REAL).ready()


@each_manual
def test_the_python_examples_print_what_their_comments_say(folder, server, client, service):
    found = examples(folder / "python.md", "python")
    assert len(found) >= 3
    for code in found:
        assert URL in code or "worker.cluster(" in code, "needs a URL to replace"
        if "worker.document(" in code:
            eventually(
                lambda: len(json.loads(client.get(Keys("news").snapshot) or "{}").get("documents", ())) == 3
            )
        printed = run(sys.executable, "-c", code.replace(URL, server.url))
        assert printed.splitlines() == re.findall("^# (.*)", code, re.MULTILINE)


@each_manual
def test_the_redis_cli_examples(folder, server, client, service):
    cli = f"{shlex.quote(program('redis-cli'))} -e -p {server.port}"
    produce, subscribe, reject = (
        each.replace("redis-cli", cli) for each in examples(folder / "messages.md", "sh")
    )

    def titles(snapshot):
        return [each["title"] for each in json.loads(snapshot)["documents"]] if snapshot else None

    assert len(run("sh", "-ec", produce).split()) == 5
    eventually(lambda: titles(client.get(Keys("news").snapshot)) == ["央行降准0.5个百分点"])
    assert "kind\nbad_embargo\n" in run("sh", "-ec", reject)
    service.stop()
    assert titles(run("sh", "-ec", subscribe)) == ["央行降准0.5个百分点"]  # and no update: all are in it
    client.xadd(Keys("news").updates, {"json": "a later update"})
    assert run("sh", "-ec", subscribe).endswith("json\na later update\n")


@each_manual
def test_the_example_update_fits_its_schema(folder):
    (update,) = examples(folder / "messages.md", "json")
    validate(json.loads(update), schemas()["update"])


def test_the_example_update_has_every_field():
    (update,) = examples(DOCS / "messages.md", "json")
    assert json.loads(update) == msgspec.to_builtins(msgspec.json.decode(update, type=Update))


def test_the_example_notification_is_what_would_be_posted():
    (posted,) = examples(DOCS / "notify.md", "json")
    assert json.loads(posted) == payload(msgspec.json.decode(posted, type=Notice), "json")
