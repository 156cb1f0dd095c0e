"""`wirecluster demo`, installed outside the checkout. It borrows its dependencies, to download nothing."""

import os
import shutil
import site
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.programs import ROOT, program, succeed


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "worker", folder / "source/worker", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder / "source")
    return folder


def built_wheel(source):
    """By way of the source distribution, as a release is built."""
    succeed(sys.executable, "-m", "build", "--no-isolation", "--outdir", source.parent / "dist", source)
    (wheel,) = source.parent.glob("dist/*.whl")
    return wheel


def git_url(source):
    git = [program("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Test"]):
        succeed(*git, *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("origin", [built_wheel, git_url])
def test_the_demo_runs(place, tmp_path, origin):
    prefix = place / "venv"
    succeed(sys.executable, "-m", "venv", "--clear", "--without-pip", prefix)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    # A folder named in a .pth file is not searched for .pth files, so the editable install stays unseen.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    outside = {"cwd": tmp_path, "env": environment | {"NUMBA_CACHE_DIR": str(place / "kernels")}}
    python = prefix / "bin/python"
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    succeed(python, "-m", "pip", "install", *options, origin(place / "source"), **outside)
    imported = succeed(python, "-c", "import worker; print(worker.__file__)", **outside)
    assert Path(imported.strip()).is_relative_to(packages)

    def files(root):
        return {path.relative_to(root) for path in root.rglob("*.*") if "__pycache__" not in path.parts}

    assert files(packages / "worker") == files(place / "source/worker")
    # numba's cache goes by path and time, so this lets the two installs share one compilation.
    for path in packages.rglob("*.py"):
        os.utime(path, (10**9, 10**9))
    assert "台风" in succeed(prefix / "bin/wirecluster", "demo", "--rate", 0, **outside)
