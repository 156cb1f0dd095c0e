import pytest

from tests.support.web import Site


@pytest.fixture
def site():
    with Site() as running:
        yield running
