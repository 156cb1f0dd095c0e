"""`wirecluster view`."""

import signal
import threading

import click

from worker.cli.options import feed_option, option, redis_option
from worker.errors import StoreError


@click.command("view")
@redis_option
@feed_option
@option("--listen", default="127.0.0.1:8464", metavar="HOST:PORT", help="Where to serve the page.")
@option("--token", metavar="SECRET", help="What readers must give. Needed anywhere but on loopback.")
@option("--allow-host", "hosts", multiple=True, metavar="NAME", help="A name that readers use for this host.")
def command(url: str, feed: str, listen: str, token: str | None, hosts: tuple[str, ...]) -> None:
    """Serve the live page and the JSON API. It only reads from Redis."""
    from worker.service.http_server import parse_address
    from worker.view.server import PageServer

    host, port = parse_address(listen, "--listen")
    stop = threading.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: stop.set())
    with PageServer(url, feed, host, port, token, hosts) as page:
        click.echo(page.address)
        try:
            page.feeds.connection(feed)
        except StoreError as error:
            click.echo(f"wirecluster: the page will wait for Redis; {error}", err=True)
        stop.wait()
