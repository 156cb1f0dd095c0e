"""`wirecluster run`: the service."""

from datetime import tzinfo

import click

from worker.cli.options import cluster_options, option, redis_option
from worker.cli.reading import timezone_option
from worker.service.engine_process.messages import EngineFactory
from worker.settings import ClusterSettings

_STEP = 200


def feed_names(values: tuple[str, ...]) -> tuple[str, ...]:
    """Commas part names too, as people write them in an environment variable."""
    return tuple(dict.fromkeys(name for value in values for name in value.split(",") if name or not value))


@click.command()
@redis_option
@option("--feed", "feeds", multiple=True, default=["news"], metavar="NAME", help="A feed; give any number.")
@option("--window", default=2000, metavar="N", help="A window is the newest N live documents.")
@option("--step", type=int, metavar="N", help=f"Recluster after N new documents.  [default: {_STEP}]")
@option("--max-wait", default=5.0, metavar="SECONDS", help="Recluster once any change has waited this long.")
@option("--max-age", type=float, metavar="SECONDS", help="Also drop documents this long after they arrived.")
@cluster_options
@timezone_option
@option("--drain", is_flag=True, help="Work through what is in the stream, publish it, and exit.")
@option("--lease", default=10.0, metavar="SECONDS", help="How long a dead worker keeps a feed.")
@option("--history", type=click.IntRange(1, 10**9), default=100_000, metavar="N", help="Updates to keep.")
@option("--history-mb", type=click.IntRange(1), default=40, metavar="MB", help="The most that they may take.")
@option("--archive-days", default=30.0, metavar="DAYS", help="How long the archive keeps a document.")
@option("--archive-documents", default=300_000, metavar="N", help="The most documents in the archive.")
@option("--timeout", default=60.0, metavar="SECONDS", help="Clustering that takes longer has hung.")
@option("--max-memory", type=click.IntRange(1), metavar="MB", help="The most for one feed's clustering.")
@option("--metrics", default="127.0.0.1:9464", metavar="HOST:PORT|off", help="Metrics and health checks.")
@option("--log-format", type=click.Choice(["auto", "json", "text"]), default="auto", help="Style of logs.")
@click.pass_obj
def command(
    engine: EngineFactory | None,
    *,
    url: str,
    feeds: tuple[str, ...],
    window: int,
    step: int | None,
    max_wait: float,
    max_age: float | None,
    clustering: ClusterSettings,
    timezone: tzinfo | None,
    drain: bool,
    lease: float,
    history: int,
    history_mb: int,
    archive_days: float,
    archive_documents: int,
    timeout: float,
    max_memory: int | None,
    metrics: str,
    log_format: str,
) -> None:
    """Cluster the documents of one or more feeds, and publish the results."""
    from worker.service import logs
    from worker.service.supervisor import serve
    from worker.service.worker_options import WorkerOptions
    from worker.store.archive.writer import ArchiveLimits
    from worker.store.room import Retention
    from worker.window.schedule import WindowRule

    options = WorkerOptions(
        feeds=feed_names(feeds) or ("",),
        rule=WindowRule(window, min(_STEP, window) if step is None else step, max_wait, max_age),
        clustering=clustering,
        timezone=timezone,
        lease_seconds=lease,
        retention=Retention(history, history_mb * 2**20, ArchiveLimits(archive_days, archive_documents)),
        timeout_seconds=timeout,
        max_memory_mb=max_memory,
        drain=drain,
    )
    logs.configure(log_format)
    serve(url, options, metrics, engine)
