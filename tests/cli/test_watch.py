import contextlib
import subprocess

from msgspec.structs import replace

from tests.support.programs import WIRECLUSTER, wirecluster
from tests.support.published import Publisher, window, with_stories
from worker.demo.redis_server import free_port
from worker.model import Event

HOSTILE = "\x1b[2J\x9b31m [bold]央行\u2028降准"


@contextlib.contextmanager
def watching(server, *options):
    command = [*WIRECLUSTER, "watch", "--redis", server.url, *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(lines, wanted):
    text = ""
    while wanted not in text:
        line = lines.readline()
        assert line, text
        text += line
    return text


def test_it_prints_the_clusters_and_then_each_change(server, client):
    feed = Publisher(client)
    feed.window(window({"c1": [HOSTILE], "c2": ["flood warning"]}))
    with watching(server) as process:
        text = read_until(process.stdout, "flood warning")
        feed.arrival("a", "c2")
        feed.window(window({"c1": ["rate cut"]}, [Event("merged", ["c1", "c2"], ["c1"])]))
        text += read_until(process.stdout, "merged")
    assert "2 topics, 2 documents" in text
    assert "1 arrival: c2 +1" in text
    assert "merged: c1 rate cut, c2 flood warning -> c1 rate cut" in text
    assert "[bold]央行" in text
    assert not {"\x1b", "\x9b", "\u2028"} & set(text)


def test_json_is_only_what_the_feed_published(server, client):
    feed = Publisher(client, "desk")
    with watching(server, "--json", "--feed", "desk") as process:
        assert "no window yet" in process.stderr.readline()
        feed.window(window({"c1": [HOSTILE]}))
        line = process.stdout.readline()
    assert line.encode() == client.xrange(feed.keys.updates)[0][1][b"json"] + b"\n"


def test_an_unreachable_server_gets_one_line():
    result = wirecluster("watch", "--redis", f"redis://127.0.0.1:{free_port()}")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (4, "", 1)


def test_it_prints_the_stories_and_marks_the_breaking_ones(server, client):
    made = window({"c1": ["dam bursts", "dam gives way", "fete opens", "fete begins"]})
    placed = [replace(each, story=f"s-{each.id[:3]}", time="2027-01-01T00:00:00Z") for each in made.documents]
    Publisher(client).window(with_stories(replace(made, documents=placed), breaking=["s-dam"]))
    with watching(server) as process:
        lines = read_until(process.stdout, "s-fet").splitlines()
    assert [line.split() for line in lines[-2:]] == [
        ["s-dam", "c1", "2", "BREAKING", "dam", "bursts"],
        ["s-fet", "c1", "2", "fete", "opens"],
    ]
