"""Compiled kernels are reused, but never after a source that they depend on has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import worker

CALLER = """
from worker.callee import scaled
from worker.numeric.kernels import kernel

@kernel
def answer():
    return scaled(2)
"""
CALLEE = """
from worker.factor import FACTOR
from worker.numeric.kernels import kernel

@kernel
def scaled(number):
    return FACTOR * number
"""
ASK = "from worker.caller import answer; print(answer(), answer.stats.cache_hits.total())"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "worker"
    shutil.copytree(Path(worker.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for name, source in {"caller": CALLER, "callee": CALLEE, "factor": "FACTOR = 3"}.items():
        (copy / f"{name}.py").write_text(source)
    return copy


def answer_and_hits(package, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_CACHE")}
    command = [sys.executable, "-B", "-c", ASK]
    return subprocess.check_output(
        command, cwd=package.parent, env=inherited | environment, text=True
    ).split()


def test_a_change_two_imports_away_recompiles_the_kernel(package):
    assert answer_and_hits(package) == ["6", "0"]
    assert answer_and_hits(package) == ["6", "1"]
    (package / "factor.py").write_text("FACTOR = 5")
    assert answer_and_hits(package) == ["10", "0"]


def test_two_releases_may_share_a_folder(package):
    for factor, expected in ((3, ["6", "0"]), (5, ["10", "0"]), (3, ["6", "1"]), (5, ["10", "1"])):
        (package / "factor.py").write_text(f"FACTOR = {factor}")
        assert answer_and_hits(package) == expected


def test_kernels_run_with_no_folder_to_write_in(package):
    # A file where each folder would be stops root too, which permissions do not.
    blocked = package / "__pycache__"
    blocked.touch()
    assert answer_and_hits(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["6", "0"]
