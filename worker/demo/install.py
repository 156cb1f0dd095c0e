"""Finds a Redis or Valkey server, or installs one. The demo and the Makefile share this.

`python -m worker.demo.install [PROGRAM...]` makes sure of each program, or of either one if none is named,
and prints a PATH on which they are found.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from worker.errors import StoreError

SERVERS = ("redis-server", "valkey-server")
_OLDEST_MAJOR = 7
_CONDAS = ("micromamba", "mamba", "conda")
# Each manager's commands. The last takes the package, which is the program's name or its first word.
_MANAGERS = {
    "apt-get": ("update -qq", "install -y --no-install-recommends {program}"),
    "dnf": ("install -y {product}",),
    "zypper": ("--non-interactive install {product}",),
    "pacman": ("-S --noconfirm {product}",),
    "apk": ("add {product}",),
    "brew": ("install {product}",),
}


def _home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wirecluster"


def _folders() -> list[str]:
    """Ours comes first: it holds a server only because PATH had none that would do."""
    return [str(_home() / "bin"), *os.get_exec_path()]


def _is_recent(program: str) -> bool:
    try:
        banner = subprocess.run([program, "--version"], capture_output=True, check=False).stdout
    except OSError:
        return False
    version = re.search(rb"v=(\d+)\.", banner)
    return version is not None and int(version[1]) >= _OLDEST_MAJOR


def find_server(names: Sequence[str] = SERVERS) -> str | None:
    found = (shutil.which(name, path=os.pathsep.join(_folders())) for name in names)
    return next((program for program in found if program and _is_recent(program)), None)


def _recipes(names: Sequence[str]) -> Iterator[tuple[str, list[list[str]]]]:
    """What to say and what to run. conda-forge comes first, since it needs no root and starts no service."""
    for conda in filter(shutil.which, _CONDAS):
        prefix = str(_home() / names[0])
        create = [conda, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", names[0]]
        yield f"{names[0]} from conda-forge into {prefix}", [create]
    for manager in filter(shutil.which, _MANAGERS):
        root = [] if manager == "brew" or os.geteuid() == 0 else ["sudo"]
        for name in names:
            lines = [line.format(program=name, product=name.split("-")[0]) for line in _MANAGERS[manager]]
            commands = [[*root, manager, *line.split()] for line in lines]
            yield f"the system's {name} package, which may also start a service of its own", commands


def _succeeds(command: list[str]) -> bool:
    print(f"  {shlex.join(command)}", file=sys.stderr)
    try:
        return subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0
    except OSError as error:
        print(f"  {error}", file=sys.stderr)
        return False


def _link(name: str) -> None:
    """Only the product's own programs go on PATH: Valkey's package also has a `redis-server`."""
    for program in (_home() / name / "bin").glob(f"{name.split('-')[0]}-*"):
        link = _home() / "bin" / program.name
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(program)


def ensure_server(names: Sequence[str] = SERVERS) -> str:
    """The path of one of these programs. Says on standard error what it installs, if anything."""
    if found := find_server(names):
        return found
    missing = f"{' or '.join(names)}, version {_OLDEST_MAJOR} or later"
    for what, commands in _recipes(names):
        print(f"PATH has no {missing}. Installing {what}:", file=sys.stderr)
        if all(map(_succeeds, commands)):
            _link(names[0])
            if found := find_server(names):
                return found
    raise StoreError(f"could not install {missing}: put one on PATH, or install micromamba and try again")


def main(names: Sequence[str]) -> None:
    try:
        for wanted in [[name] for name in names] or [list(SERVERS)]:
            ensure_server(wanted)
    except StoreError as error:
        sys.exit(f"wirecluster: {error}")
    print(os.pathsep.join(_folders()))


if __name__ == "__main__":
    main(sys.argv[1:])
