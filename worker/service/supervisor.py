"""A worker's main thread: starts a lease keeper for each feed, and serves metrics and health checks."""

import gc
import signal
import sys
import threading
import time
from collections import deque
from contextlib import ExitStack
from typing import get_args

import structlog
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from worker.errors import SettingsError, WireclusterError
from worker.service.balance import FairShare
from worker.service.context import WorkerContext
from worker.service.engine_process.handle import EngineFailure, EngineProcess
from worker.service.engine_process.memory_use import Container
from worker.service.engine_process.messages import EngineFactory
from worker.service.engine_process.template import Template, real_engine
from worker.service.http_server import parse_address, serving
from worker.service.lease_keeper import LeaseKeeper
from worker.service.metrics import Monitor
from worker.service.worker_options import WorkerOptions
from worker.store.connection.connect import Connection, connect
from worker.store.connection.safety import check_server
from worker.store.keys import Keys
from worker.store.lease import new_token
from worker.text.matching import fold
from worker.wires.refusal import Kind

_WATCH_SECONDS = 0.05
_STUCK_SECONDS = 120  # far beyond any run of socket timeouts
_SLOW_START_SECONDS = 10


class Supervisor:
    """Watches over the feeds' lease keepers, and keeps a standby's clustering process warm."""

    def __init__(self, options: WorkerOptions, connection: Connection, factory: EngineFactory) -> None:
        self.monitor = Monitor(options.feeds, get_args(Kind))
        self._options = options
        self._factory = factory
        self._template: Template | None = None
        self._stopping = False
        self._share = FairShare(len(options.feeds))
        # A standby keeps one process warm, so that it takes over without loading anything.
        self._spare: EngineProcess | None = None
        self._starting = threading.Lock()
        context = WorkerContext(options, connection, self.monitor, new_token(), self._start_engine)
        self._keepers = [LeaseKeeper(context, feed, self._share) for feed in options.feeds]

    def run(self) -> None:
        """Returns once every feed is drained, or released after `stop`."""
        started, slow = time.monotonic(), False
        for keeper in self._keepers:
            keeper.thread.start()
        try:
            while not self._stopping and (
                working := [each for each in self._keepers if each.thread.is_alive()]
            ):
                if any(keeper.error for keeper in self._keepers):
                    break
                if len(working) < len(self._keepers) and not self._options.drain:
                    raise WireclusterError("a feed's lease thread has died")
                working[0].thread.join(_WATCH_SECONDS)
                self._tend_spare()
                if not slow and time.monotonic() - started > _SLOW_START_SECONDS:
                    slow = True
                    if not self._warm():
                        structlog.get_logger().info("still warming up: a first start compiles the kernels")
        finally:
            for keeper in self._keepers:
                keeper.stop()
            for keeper in self._keepers:
                keeper.thread.join()
            if self._spare:
                self._spare.close()
            if self._template:
                self._template.close()
        for keeper in self._keepers:
            if keeper.error:
                raise keeper.error
        if self._options.drain and self._stopping:
            raise WireclusterError("stopped before the drain was complete; nothing is lost")

    def stop(self, *_: object) -> None:
        """A signal handler, so it takes no lock."""
        self._stopping = True

    async def answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The ASGI application behind `--metrics`. It serves no document's text."""
        checks = {"/healthz": self._unhealthy, "/readyz": self._unready}
        if scope["path"] == "/metrics":
            reply = PlainTextResponse(
                generate_latest(self.monitor.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4
            )
        elif scope["path"] in checks:
            problem = checks[scope["path"]]()
            reply = PlainTextResponse(f"{problem or 'ok'}\n", 503 if problem else 200)
        else:
            reply = PlainTextResponse("try /metrics, /healthz or /readyz\n", 404)
        await reply(scope, receive, send)

    def _unhealthy(self) -> str | None:
        """Says what is wrong, if a restart would mend it. Redis being away is not that."""
        now = time.monotonic()
        stuck = any(each.thread.is_alive() and now - each.ticked > _STUCK_SECONDS for each in self._keepers)
        return "a feed's lease thread is stuck" if stuck else None

    def _unready(self) -> str | None:
        if self._stopping:
            return "stopping"
        if not all(keeper.connected for keeper in self._keepers):
            return "Redis is not answering"
        return None if self._warm() else "the clustering process is warming up"

    def _warm(self) -> bool:
        engines = [runner.engine for keeper in self._keepers if (runner := keeper.runner)]
        if spare := self._spare:
            engines.append(spare)
        return bool(engines) and all(engine.ready for engine in engines)

    def _start_engine(self) -> EngineProcess:
        with self._starting:
            engine, self._spare = self._spare, None
            return engine or self._fork()

    def _fork(self) -> EngineProcess:
        if self._template is None or not self._template.alive:
            self._template = Template(self._factory, self._options.clustering, Container())
        return EngineProcess(self._options, self._template)

    def _tend_spare(self) -> None:
        with self._starting:
            if self._spare is not None:
                try:
                    deque(self._spare.poll(), maxlen=0)
                except EngineFailure:
                    self._spare.close()
                    self._spare = None
            elif (
                not self._share.load
                and not self._options.drain
                and all(each.connected for each in self._keepers)
            ):
                self._spare = self._fork()


def require_posix() -> None:
    """Clustering processes are forked, which Windows cannot do."""
    if sys.platform == "win32":
        raise SettingsError("this needs Linux or macOS: on Windows, run it in WSL or in a container")


def serve(url: str, options: WorkerOptions, metrics: str, factory: EngineFactory | None) -> None:
    """Runs a worker in this process until SIGTERM, SIGINT or the end of a drain."""
    require_posix()
    log = structlog.get_logger()
    address = None if metrics.lower() == "off" else parse_address(metrics, "--metrics")
    feeds = [Keys(feed) for feed in options.feeds]
    with ExitStack() as resources:
        connection = resources.enter_context(connect(url))
        warnings = {warning for keys in feeds for warning in check_server(connection, keys)}
        supervisor = Supervisor(options, connection, factory or real_engine)
        if address:
            port = resources.enter_context(serving(supervisor.answer, address, "--metrics"))
            metrics = f"{address[0]}:{port}"
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, supervisor.stop)
        sys.setswitchinterval(0.001)  # an arrival passes through several threads
        fold("國")  # loads the tables for searching Chinese, or the first window would wait for them
        gc.freeze()
        log.info("started", redis=connection.name, feeds=list(options.feeds), metrics=metrics)
        for warning in sorted(warnings):
            log.warning(warning)
        supervisor.run()
        log.info("stopped")
