import subprocess

import httpx
import pytest

from tests.support.programs import WIRECLUSTER, wirecluster


def test_it_prints_its_address_serves_and_stops_cleanly(server):
    command = [*WIRECLUSTER, "view", "--redis", server.url, "--listen", "127.0.0.1:0", "--feed", "desk"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            reply = httpx.get(process.stdout.readline().strip() + "api/snapshot", trust_env=False, timeout=60)
        finally:
            process.terminate()
    assert (reply.json()["feed"], process.returncode) == ("desk", 0)


@pytest.mark.parametrize(
    ("listen", "cause"), [("8464", "HOST:PORT"), ("0.0.0.0:0", "--token"), ("127.0.0.1:{port}", "in use")]
)
def test_a_wrong_place_to_listen_gets_one_line(server, listen, cause):
    result = wirecluster("view", "--redis", server.url, "--listen", listen.format(port=server.port))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr


def test_started_before_redis_it_says_so_and_waits(server):
    server.kill()
    command = [*WIRECLUSTER, "view", "--redis", server.url, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip() + "api/snapshot"
            assert "will wait for Redis" in process.stderr.readline()
            assert httpx.get(address, trust_env=False, timeout=60).status_code == 503
            server.start()
            assert httpx.get(address, trust_env=False, timeout=60).status_code == 200
        finally:
            process.terminate()
