"""`wirecluster resend`: rejected entries go back to the input."""

import click

from worker.cli.options import feed_option, option, redis_option
from worker.cli.terminal import plain
from worker.errors import InputError


@click.command()
@redis_option
@feed_option
@option(
    "--kind", "kinds", multiple=True, metavar="KIND", help="Only rejections of this kind, such as poison."
)
@option("--entry", "entries", multiple=True, metavar="ID", help="Only the input entry that had this id.")
@option("--dry-run", is_flag=True, help="List the entries, and move nothing.")
def command(url: str, feed: str, kinds: tuple[str, ...], entries: tuple[str, ...], dry_run: bool) -> None:
    """Move rejected entries back to the input stream, once their cause is mended."""
    from worker.store import rejected
    from worker.store.connection.connect import connect
    from worker.store.keys import Keys

    keys, moved, left = Keys(feed), 0, 0
    with connect(url) as connection, connection.explained():
        for id_, each in rejected.everything(connection, keys):
            if (kinds and each.kind not in kinds) or (entries and each.entry not in entries):
                continue
            if not rejected.can_resend(each):
                left += 1
            elif dry_run or rejected.resend(connection, keys, id_, each):
                moved += 1
                click.echo("\t".join(map(plain, (each.entry, each.kind, each.reason))))
    click.echo(f"{'Would resend' if dry_run else 'Resent'} {moved} to {feed}.", err=True)
    if left:
        raise InputError(f"left {left} in {keys.rejected}: far past the limits on size or fields")
