import functools

import pytest

from tests.support import archive as support
from worker.store.archive.queries import Archive
from worker.store.connection.connect import connect


@pytest.fixture
def archive(server):
    with connect(server.url) as connection:
        yield Archive(connection, "news")


@pytest.fixture
def file(server):
    return functools.partial(support.file, server.url)
