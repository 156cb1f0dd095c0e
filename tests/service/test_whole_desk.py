"""The real engine, seen through everything that a desk reads."""

import json
import subprocess
import time

import httpx
import msgspec
import pytest
import redis

import worker
from tests.support.checker import Checker, in_window, key, send, snapshot, story, updates
from tests.support.programs import WIRECLUSTER, succeed
from tests.support.topologies import documented
from tests.support.workers import REAL, eventually
from worker.demo.sample import dated
from worker.view.server import PageServer

OPTIONS = ("--window", 60, "--step", 20, "--max-wait", 0.05, "--lease", 1)
# Each report's own words, like its id and its source, hold "zq", so that one search finds any trace.
BRIDGE = "Harbour bridge collapses after cargo ship strikes pier, divers search river for missing drivers"
FERRY = "Island ferry crews begin strike over pensions, union pickets terminal and strands tourists"


def report(name, text, minutes_ago, secret=False):
    mark = f"zq{name}" if secret else name
    published = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 60 * minutes_ago))
    return {
        "id": mark,
        "title": f"{mark.title()}ton {text[:45]}",
        "text": f"{mark.title()}ton said: {text}. {mark.title()}ton, of {mark.title()}ville, saw it.",
        "source": f"{mark} wire",
        "published": published,
    }


def add(client, *entries):
    for fields in entries:
        client.xadd(key("in"), fields)


def all_that_is_read(url, web, stories):
    """Every answer that the narrow user can get, but the old updates."""
    paths = ["page/pulse", "page/window", "page/matches?match=zq", "api/snapshot"]
    paths += [f"api/feeds/news/{path}" for path in ("stories", "stories.atom", "documents")]
    answers = {path: web.get(path).raise_for_status().text for path in paths}
    answers |= {id_: web.get(f"api/feeds/news/stories/{id_}", follow_redirects=True).text for id_ in stories}
    answers["found"] = repr([*worker.search("zq", url), *worker.top(url, match="zq")])
    answers["briefing"] = succeed(*WIRECLUSTER, "top", "--markdown", "--redis", url)
    for path in ("page/pulse", "page/window", "api/snapshot"):  # these must name what is withdrawn
        answers[path] = json.dumps(json.loads(answers[path]) | {"withdrawn": []})
    return answers


@pytest.mark.parametrize("moment", ["in the window", "after it has left", "with no worker", "in a burst"])
def test_nothing_of_a_killed_report_remains(server, client, workers, moment):
    reader = documented(server, "wirecluster-reader")
    running = workers.start(server.url, *OPTIONS, engine=REAL).ready()
    send(client, range(40))
    eventually(lambda: len(in_window(client)) == 40)
    position = snapshot(client)["update_id"]
    killed = [report(name, BRIDGE, 50 - n, secret=True) for n, name in enumerate(["ab", "cd", "ef"])]
    killed.append(report("gh", FERRY, 30, secret=True))
    reprint = report("uv", "Fire guts the old corn exchange overnight, and two neighbours are hurt", 15)
    killed.append(reprint | {"id": "zqst", "source": "zqst wire", "published": killed[0]["published"]})
    add(client, *killed, reprint, report("ij", FERRY, 20))
    add(client, report("kl", BRIDGE, 5, secret=True) | {"embargo": "2999-01-01T00:00:00Z"})
    eventually(lambda: "ij" in in_window(client))
    add(client, report("mn", BRIDGE, 10), report("op", BRIDGE, 9))
    eventually(lambda: "op" in in_window(client))
    stories = {id_: worker.document(id_, reader).story for id_ in ("zqab", "zqcd", "zqgh", "ij", "op", "uv")}
    assert stories["zqab"] == stories["op"] != stories["ij"] == stories["zqgh"]
    assert worker.document("uv", reader).duplicate_of == "zqst"

    if moment == "after it has left":
        send(client, range(40, 110))
        eventually(lambda: "d109" in in_window(client))
    with PageServer(reader, "news") as page, httpx.Client(base_url=page.address, trust_env=False) as web:
        before = str(all_that_is_read(reader, web, set(stories.values())))
        assert "Zq" in before and "zqkl" not in before.lower()
        if moment == "with no worker":
            running.kill()
        if moment == "in a burst":
            send(client, range(40, 70))
        add(client, *({"id": each["id"], "status": "canceled"} for each in killed))
        if moment == "with no worker":
            workers.start(server.url, *OPTIONS, engine=REAL)
        eventually(lambda: len(snapshot(client)["withdrawn"]) == len(killed))
        told = snapshot(client)["seq"]
        for follow_up in (None, report("qr", BRIDGE, 1)):
            if follow_up:
                add(client, follow_up)
                eventually(lambda: "qr" in in_window(client))
            for name, answer in all_that_is_read(reader, web, set(stories.values())).items():
                assert "zq" not in answer.lower(), name
    assert [each.id for each in worker.story("qr", reader).documents] == ["mn", "op", "qr"]
    later = [each | {"removed": []} for each in updates(client) if each["seq"] >= told]
    assert "zq" not in str(later).lower()
    Checker().follow(client)

    resumed = worker.subscribe(reader, after=position)
    missed = [next(resumed) for _ in range(int(position.split("-")[1]), told)]
    labels = [
        (each.headline, each.keywords) for update in missed for each in update.clusters + update.stories
    ]
    assert missed[-1].seq == told and "Zq" in str(updates(client)) and "zq" not in str(labels).lower()


def test_a_breaking_story_is_posted_briefed_taken_back_and_deleted(server, client, workers, receiver):
    documents = list(dated(time.time()))
    running = workers.start(server.url, "--max-wait", 0.05, engine=REAL).ready()
    worker.send(documents[:130], server.url)
    eventually(lambda: len(in_window(client)) > 120)
    url = documented(server, "wirecluster-notify")
    with subprocess.Popen([*WIRECLUSTER, "notify", "--redis", url, "--webhook", receiver.url]) as notify:
        try:
            eventually(lambda: client.exists(key("notify")))
            worker.send(documents[130:], server.url)
            notice = eventually(lambda: [each for each in receiver.accepted if "台风" in each["text"]], 30)[0]
            assert notice["type"] == "breaking"
            assert "台风" in succeed(*WIRECLUSTER, "top", "--since", "8h", "--markdown", "--redis", url)
            assert notice["title"] in succeed(*WIRECLUSTER, "story", notice["story"], "--redis", url)
            add(client, {"id": notice["document"], "status": "canceled"})
            eventually(lambda: [notice["id"]] in (each.get("follows") for each in receiver.accepted), 30)
            assert notice["title"] not in msgspec.json.encode(worker.story(notice["story"], url)).decode()
        finally:
            notify.terminate()
    running.stop()
    succeed(*WIRECLUSTER, "delete", "--feed", "news", "--yes", "--redis", server.url)
    assert client.keys() == []


def test_a_server_that_the_past_has_filled_takes_kills_again(server, client, workers):
    add(client, {"id": "early", "status": "canceled"})
    send(client, range(3000))
    workers.drain(server.url, "--window", 300, "--history-mb", 1, engine=REAL)
    sizes = {name: client.hlen(key(name)) for name in ("state", "past", "archive:documents")}
    client.config_set("maxmemory", client.info()["used_memory"] - 200_000)
    with pytest.raises(redis.ResponseError, match="maxmemory"):
        add(client, {"id": "d2999", "status": "canceled"})

    running = workers.start(server.url, "--window", 300, "--history-mb", 1, engine=REAL)
    eventually(lambda: all(client.hlen(key(name)) < 0.9 * size for name, size in sizes.items()), 30)
    assert running.logs("the oldest documents are forgotten")[0]["level"] == "error"
    oldest = min(int(id_[1:]) for id_ in client.hkeys(key("archive:documents")))
    kill = {"id": f"d{oldest}", "status": "canceled"}
    eventually(lambda: client.xadd(key("in"), kill), 30, tolerate=redis.ResponseError)
    eventually(lambda: worker.document(kill["id"], server.url) is None, 30)
    eventually(lambda: client.xadd(key("in"), story(1) | {"id": "early"}), 30, tolerate=redis.ResponseError)
    eventually(lambda: running.logs("kept out"), 30)
