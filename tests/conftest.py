import threading

import pytest
import redis
from hypothesis import settings

from tests.support.programs import server_program
from tests.support.webhook import Receiver
from worker.demo.redis_server import PrivateServer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def server(tmp_path):
    with PrivateServer(server_program(), tmp_path / "redis") as running:
        yield running


@pytest.fixture
def client(server):
    with redis.Redis.from_url(server.url) as connection:
        yield connection


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
