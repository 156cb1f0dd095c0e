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
_BY_HAND = {  # package managers that our tests cannot run, so their commands are only suggested
    "brew": "brew install redis",
    "dnf": "sudo dnf install valkey",
    "zypper": "sudo zypper install valkey",
    "pacman": "sudo pacman -S valkey",
    "apk": "sudo apk add valkey",
    "conda": "conda install -c conda-forge redis-server",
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


def _recipes(name: str) -> Iterator[tuple[str, list[list[str]]]]:
    """What to say and what to run. conda-forge comes first, since it needs no root and starts no service."""
    if shutil.which("micromamba"):
        prefix = str(_home() / name)
        create = ["micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge"]
        yield f"{name} from conda-forge into {prefix}", [[*create, name]]
    if shutil.which("apt-get"):
        apt = ["sudo", "apt-get"] if os.geteuid() else ["apt-get"]
        commands = [[*apt, "update", "-qq"], [*apt, "install", "-y", "--no-install-recommends", name]]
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
    for what, commands in _recipes(names[0]):
        print(f"PATH has no {missing}. Installing {what}:", file=sys.stderr)
        if all(map(_succeeds, commands)):
            _link(names[0])
            if found := find_server(names):
                return found
    advice = next(
        (f"run `{line}`" for name, line in _BY_HAND.items() if shutil.which(name)), "put one on PATH"
    )
    raise StoreError(f"found no {missing}: {advice}, or install micromamba, and try again")


def main(names: Sequence[str]) -> None:
    try:
        for wanted in [[name] for name in names] or [list(SERVERS)]:
            ensure_server(wanted)
    except StoreError as error:
        sys.exit(f"wirecluster: {error}")
    print(os.pathsep.join(_folders()))


if __name__ == "__main__":
    main(sys.argv[1:])
