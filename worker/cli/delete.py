"""`wirecluster delete`: removes every key of a feed."""

import click

from worker.cli.options import option, redis_option
from worker.cli.terminal import counted
from worker.errors import SettingsError


@click.command("delete")
@redis_option
@option("--feed", required=True, metavar="NAME", help="The feed to remove.")
@option("--yes", is_flag=True, help="Do not ask first.")
def command(url: str, feed: str, yes: bool) -> None:
    """Remove a feed: its input, windows, archive, and memory of withdrawals and embargoes."""
    from worker.store.archive.size import archive_size
    from worker.store.connection.connect import connect
    from worker.store.keys import Keys
    from worker.store.lease import owner_name

    keys = Keys(feed)
    with connect(url) as connection, connection.explained():

        def removable() -> set[bytes]:
            if owner := connection.ask(keys, ("GET", keys.lease))[0]:
                raise SettingsError(
                    f"the worker {owner_name(owner)} is running the feed {feed}: stop it first"
                )
            if not (found := set(connection.primary(keys).scan_iter(keys.prefix + "*", count=10_000))):
                raise SettingsError(f"there is no feed {feed!r} at {connection.name}")
            return found

        if not yes:
            removable()
            held = counted(archive_size(connection, keys).documents, "archived document")
            if not _confirmed(f"Remove the feed {feed} at {connection.name} for good, with its {held}?"):
                raise click.ClickException("nothing was removed; --yes removes the feed without asking")
        connection.write(keys, [("DEL", *removable())])
    click.echo(f"Removed the feed {feed}.")


def _confirmed(question: str) -> bool:
    try:
        return click.confirm(question, err=True)
    except click.Abort:  # as in a script, where there is nobody to answer
        return False
