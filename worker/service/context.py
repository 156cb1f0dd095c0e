"""What all the feeds of a worker share."""

from collections.abc import Callable
from dataclasses import dataclass

from worker.service.engine_process.handle import EngineProcess
from worker.service.metrics import Monitor
from worker.service.worker_options import WorkerOptions
from worker.store.connection.connect import Connection


@dataclass(frozen=True)
class WorkerContext:
    options: WorkerOptions
    connection: Connection
    monitor: Monitor
    token: str  # names this worker in its leases
    start_engine: Callable[[], EngineProcess]
