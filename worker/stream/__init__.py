"""Pure: which documents are in the window, and what changed since the last one."""

from worker.stream.ledger import latest

__all__ = ["latest"]
