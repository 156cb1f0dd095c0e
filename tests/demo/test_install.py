"""PATH holds only stand-ins for the package managers, so that nothing is really installed."""

import shutil
import subprocess
import sys

import pytest

from tests.support.programs import server_program
from worker.demo.install import ensure_server
from worker.errors import StoreError

LN, MKDIR = shutil.which("ln"), shutil.which("mkdir")


class Machine:
    def __init__(self, folder):
        self.bin = folder / "bin"
        self.bin.mkdir()
        self.calls = folder / "calls"
        self.calls.touch()
        self.server = server_program()

    def has(self, name, script):
        (self.bin / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{self.calls}"\n{script}\n')
        (self.bin / name).chmod(0o755)

    def has_conda(self):
        """Like the real Valkey package, each of its packages also has a redis-server."""
        link = f'{LN} -sf "{self.server}" "$4/bin'
        self.has("micromamba", f'{MKDIR} -p "$4/bin"; {link}/$8"; {link}/redis-server"')

    def ran(self):
        return [line for line in self.calls.read_text().splitlines() if "--version" not in line]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path)
    monkeypatch.setenv("PATH", str(made.bin))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return made


@pytest.mark.parametrize("name", ["redis-server", "valkey-server"])
def test_a_server_on_path_is_used_and_nothing_is_installed(machine, capfd, name):
    machine.has_conda()
    (machine.bin / name).symlink_to(machine.server)
    assert ensure_server() == str(machine.bin / name)
    assert machine.ran() == []
    assert capfd.readouterr() == ("", "")


def test_conda_forge_comes_first_is_announced_and_is_needed_once(machine, capfd):
    machine.has_conda()
    machine.has("apt-get", "")
    assert ensure_server() == ensure_server()
    (call,) = machine.ran()
    assert call.endswith("--override-channels -c conda-forge redis-server")
    assert "Installing redis-server from conda-forge" in capfd.readouterr().err


def test_a_server_that_is_too_old_is_passed_over(machine):
    machine.has_conda()
    machine.has("redis-server", "echo Redis server v=6.0.16")
    assert ensure_server() != str(machine.bin / "redis-server")


def test_the_system_manager_is_next_and_asks_for_root(machine, monkeypatch, capfd):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    machine.has("micromamba", "exit 1")
    machine.has("sudo", '"$@"')
    machine.has("apt-get", f'[ "$1" = update ] || {LN} -s "{machine.server}" "{machine.bin}/$4"')
    assert ensure_server() == str(machine.bin / "redis-server")
    assert "sudo apt-get install -y --no-install-recommends redis-server" in machine.ran()
    assert "Installing the system's redis-server package" in capfd.readouterr().err


def test_with_no_way_to_install_the_error_says_what_to_do(machine):
    with pytest.raises(StoreError, match="put one on PATH"):
        ensure_server()


def test_another_package_manager_is_suggested_and_not_run(machine):
    machine.has("brew", "")
    with pytest.raises(StoreError, match="run `brew install redis`"):
        ensure_server()
    assert machine.ran() == []


def test_make_gets_a_path_with_both_servers_and_neither_hides_the_other(machine):
    machine.has_conda()
    (machine.bin / "redis-server").symlink_to(machine.server)
    command = [sys.executable, "-m", "worker.demo.install", "redis-server", "valkey-server"]
    path = subprocess.check_output(command, text=True).strip()
    assert shutil.which("redis-server", path=path) == str(machine.bin / "redis-server")
    assert shutil.which("valkey-server", path=path)
