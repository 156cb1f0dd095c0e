"""Reads and parses the input on a thread of its own, one batch for each request."""

import queue
import threading
from collections import deque
from datetime import tzinfo

from worker.model import Document
from worker.store.input import Batch, Input
from worker.window.changes import Fields
from worker.wires.entry import document_from_entry
from worker.wires.refusal import Refusal


def parse(fields: Fields, timezone: tzinfo | None) -> Document | Refusal:
    try:
        return document_from_entry(dict(zip(fields[::2], fields[1::2], strict=True)), timezone)
    except Refusal as refusal:
        return refusal
    except Exception as error:  # not even a fault of ours lets one entry stop the feed
        return Refusal("poison", f"reading it raised {type(error).__name__}")


class InputThread:
    def __init__(self, source: Input, timezone: tzinfo | None, wake: threading.Event) -> None:
        self.asked = False
        self.holding = False  # has entries that `poll` has not yet handed over
        self._source = source
        self._timezone = timezone
        self._wake = wake
        self._requests: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._results: deque[tuple[Batch, list[Document | Refusal]] | Exception] = deque()
        threading.Thread(target=self._run, daemon=True).start()

    def ask(self) -> None:
        if not self.asked:
            self.asked = True
            self._requests.put(True)

    def poll(self) -> tuple[Batch, list[Document | Refusal]] | None:
        if not self._results:
            return None
        result = self._results.popleft()
        if isinstance(result, Exception):
            raise result
        self.asked = self.holding = False
        return result

    def close(self) -> None:
        self._requests.put(False)

    def _run(self) -> None:
        while self._requests.get():
            try:
                batch = self._source.read()
                self.holding = bool(batch.entries)
                self._results.append((batch, [parse(fields, self._timezone) for _, fields in batch.entries]))
            except Exception as error:
                self._results.append(error)
            self._wake.set()
        self._source.close()
