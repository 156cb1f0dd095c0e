"""Settings of the service."""

import hashlib
import math
from dataclasses import dataclass, field
from datetime import tzinfo

from worker.errors import SettingsError
from worker.settings import ClusterSettings
from worker.store.room import Retention
from worker.window.schedule import WindowRule


@dataclass(frozen=True)
class WorkerOptions:
    feeds: tuple[str, ...] = ("news",)
    rule: WindowRule = field(default_factory=WindowRule)
    clustering: ClusterSettings = field(default_factory=ClusterSettings)
    timezone: tzinfo | None = None
    lease_seconds: float = 10.0
    retention: Retention = field(default_factory=Retention)
    timeout_seconds: float = 60.0
    max_memory_mb: int | None = None
    drain: bool = False

    def __post_init__(self) -> None:
        if not 0.5 <= self.lease_seconds <= 3600:
            raise SettingsError(f"--lease must be from 0.5 to 3600 seconds, not {self.lease_seconds}")
        if not 0 < self.timeout_seconds < math.inf:
            raise SettingsError(f"--timeout must be more than 0 seconds, not {self.timeout_seconds}")

    def memory_limit_bytes(self) -> int:
        """By default several times what a window of this size needs."""
        automatic = 2048 + self.rule.size // 10 + (4096 if self.clustering.encoder else 0)
        return (self.max_memory_mb or automatic) * 2**20

    def fingerprint(self) -> str:
        """Differs when the same documents would make another window."""
        return hashlib.sha256(repr((self.rule.size, self.clustering)).encode()).hexdigest()[:16]
