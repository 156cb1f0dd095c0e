"""docs/commands.md lists exactly what the command line has."""

import re
from pathlib import Path

import click

from worker.cli.main import COMMANDS, wirecluster
from worker.errors import WireclusterError

PAGE = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
ROWS = [line[2:].split("|") for line in PAGE.splitlines() if line.startswith("| ")]
OPTION_ROWS = [
    (flag, command, row[2].strip())
    for row in ROWS
    for flag in re.findall(r"`(--[a-z-]+)", row[0])
    for command in row[1].strip().split(", ")
]


def options():
    for name in COMMANDS:
        for each in wirecluster.get_command(click.Context(wirecluster), name).params:
            if isinstance(each, click.Option) and not each.hidden:
                yield from (((flag, name), each) for flag in each.opts + each.secondary_opts)


def test_every_command_is_listed():
    assert [found[1] for row in ROWS if (found := re.match("`([a-z]+)", row[0]))] == list(COMMANDS)


def test_every_option_is_listed_once_with_the_commands_that_have_it():
    assert sorted((flag, command) for flag, command, _ in OPTION_ROWS) == sorted(dict(options()))


def test_the_defaults_are_the_real_ones():
    listed = {(flag, command): default for flag, command, default in OPTION_ROWS}
    for key, option in options():
        default = option.default[0] if isinstance(option.default, list) else option.default
        if type(default) in (str, int, float) and default != "":
            assert listed[key] == f"`{str(default).removesuffix('.0')}`", key


def test_every_option_has_its_environment_variable():
    for _, option in options():
        assert option.envvar == "WIRECLUSTER_" + option.opts[0][2:].upper().replace("-", "_")


def test_every_errors_exit_code_is_listed():
    listed = {int(row[0]) for row in ROWS if row[0].strip().isdecimal()}
    assert {each.exit_code for each in (WireclusterError, *WireclusterError.__subclasses__())} <= listed
