import pytest

from tests.support.workers import Workers


@pytest.fixture
def workers(tmp_path):
    with Workers(tmp_path) as started:
        yield started


@pytest.fixture
def report(capsys):
    """Prints a measured figure even when the test passes."""

    def show(line):
        with capsys.disabled():
            print(f"\n{line}")

    return show
