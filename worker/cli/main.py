"""The entry point. A command's module is imported only when it is needed, to keep start-up short."""

import importlib
import os
import sys

import click

from worker.cli.terminal import plain
from worker.errors import WireclusterError

COMMANDS = (
    "demo",
    "run",
    "feed",
    "top",
    "story",
    "watch",
    "view",
    "notify",
    "status",
    "resend",
    "delete",
    "cluster",
    "evaluate",
)


class Commands(click.Group):
    """Each command is the `command` of the module with its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"worker.cli.{cmd_name}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="wirecluster")
def wirecluster() -> None:
    """Find the stories and topics in a Redis stream of Chinese and English news.

    Each option is also an environment variable: --max-wait is WIRECLUSTER_MAX_WAIT.
    """


def main(engine: object = None) -> None:
    """Runs the command line. `engine` is an EngineFactory for `run` to use in place of its own."""
    try:
        sys.exit(wirecluster.main(prog_name="wirecluster", standalone_mode=False, obj=engine))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.ClickException, WireclusterError) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"wirecluster: {plain(message)}", err=True)
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
