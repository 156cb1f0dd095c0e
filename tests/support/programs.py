"""The programs that tests run."""

import shutil
import subprocess
import sys

import pytest

WIRECLUSTER = [sys.executable, "-m", "worker"]


def server_program():
    found = shutil.which("redis-server") or shutil.which("valkey-server")
    if found is None:
        pytest.fail("neither redis-server nor valkey-server is on PATH; `make test` installs one")
    return found


def program(name):
    """A program that only some tests need. `.ci/run` installs them all."""
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def wirecluster(*arguments, **keywords):
    """Runs the command to its end."""
    return subprocess.run([*WIRECLUSTER, *map(str, arguments)], capture_output=True, text=True, **keywords)
