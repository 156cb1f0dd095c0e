"""`wirecluster view`."""

import signal
import threading

import click

from worker.cli.options import feed_option, option, redis_option
from worker.errors import SettingsError, StoreError


@click.command("view")
@redis_option
@feed_option
@option("--listen", default="127.0.0.1:8464", metavar="HOST:PORT", help="Where to serve the page.")
@option("--token", metavar="SECRET", help="What readers must give. Needed anywhere but on loopback.")
@option("--allow-host", "hosts", multiple=True, metavar="NAME", help="A name that readers use for this host.")
def command(url: str, feed: str, listen: str, token: str | None, hosts: tuple[str, ...]) -> None:
    """Serve the live page and the JSON API. It only reads from Redis."""
    from worker.view.server import PageServer

    host, _, port = listen.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise SettingsError(f"--listen must be HOST:PORT, not {listen!r}")
    stop = threading.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: stop.set())
    with PageServer(url, feed, host.strip("[]"), int(port), token, hosts) as page:
        click.echo(page.address)
        try:
            page.feeds.connection(feed)
        except StoreError as error:
            click.echo(f"wirecluster: the page will wait for Redis; {error}", err=True)
        stop.wait()
