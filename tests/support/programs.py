"""The programs that tests run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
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


def succeed(*command, **keywords):
    """The standard output of a command that must exit 0."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
