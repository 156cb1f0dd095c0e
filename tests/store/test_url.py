import pytest
import redis

from tests.support.topologies import LossyProxy
from worker.errors import SettingsError
from worker.store.connection.connect import connect, redacted
from worker.store.connection.url import parse
from worker.store.keys import Keys


def test_a_sentinel_url_keeps_the_two_passwords_apart():
    target = parse("rediss+sentinel://me:p%40ss@one,[::1]:5000/wires/2?sentinel_password=other")
    assert (target.addresses, target.service) == ([("one", 26379), ("::1", 5000)], "wires")
    assert issubclass(target.socket_class, redis.SSLConnection)
    for options, expected in (
        (target.options, ("me", "p@ss", 2)),
        (target.sentinel_options, (None, "other", 0)),
    ):
        assert (options["username"], options["password"], options["db"]) == expected


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "http://:hunter2@host",
        "redis://:hunter2@host:port",
        "redis://:hunter2@host/first",
        "redis://:hunter2/x@host",
        "redis://me:hunter2?x@host",
        "redis://me:hunter2",
        "redis://:hunter2@one,two",
        "redis+sentinel://:hunter2@host",
        "redis://host?password=hunter2&colour=red",
        "redis://host?password=x@hunter2&colour=red",
    ],
)
def test_a_malformed_url_is_refused_without_its_password(url):
    with pytest.raises(SettingsError) as raised:
        parse(url)
    assert "hunter2" not in str(raised.value) + redacted(url)


def test_a_url_cannot_turn_on_retries_or_decoding(server, client):
    with (
        LossyProxy(server) as proxy,
        connect(f"{proxy.url}?retry_on_timeout=1&decode_responses=1") as connection,
    ):
        primary = connection.primary(Keys("news"))
        proxy.marker = b"INCR"
        with pytest.raises(redis.ConnectionError):
            primary.incr("count")
        assert primary.get("count") == b"1"
