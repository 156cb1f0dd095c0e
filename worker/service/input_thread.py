"""Reads and parses the input on a thread of its own, one batch for each request."""

import queue
import threading
from collections import deque
from collections.abc import Callable
from datetime import tzinfo

from worker.store.input import Input, InputBatch
from worker.store.rejected import without_resend_mark
from worker.window.changes import Fields
from worker.window.feed_state import Reading
from worker.wires.entry import document_from_entry
from worker.wires.refusal import Refusal


def read_entry(entry: str, fields: Fields, timezone: tzinfo | None) -> Reading:
    fields, resent_from = without_resend_mark(fields)
    document = fault = None
    try:
        document = document_from_entry(list(zip(fields[::2], fields[1::2], strict=True)), timezone)
    except Refusal as refusal:
        document, fault = refusal.notice, (refusal.kind, str(refusal))
    except Exception as error:  # not even a fault of ours lets one entry stop the feed
        fault = "poison", f"reading it raised {type(error).__name__}"
    return Reading(entry, fields, document, fault, resent_from)


class InputThread:
    """`ask` for a batch, and `poll` for it once `wake` has been called."""

    def __init__(self, source: Input, timezone: tzinfo | None, wake: Callable[[], None]) -> None:
        self.holding = False  # has entries that `poll` has not yet handed over
        self._asked = False
        self._source = source
        self._timezone = timezone
        self._wake = wake
        self._requests: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._results: deque[tuple[InputBatch, list[Reading]] | Exception] = deque()
        threading.Thread(target=self._run, daemon=True).start()

    def ask(self) -> None:
        if not self._asked:
            self._asked = True
            self._requests.put(True)

    def poll(self) -> tuple[InputBatch, list[Reading]] | None:
        if not self._results:
            return None
        result = self._results.popleft()
        if isinstance(result, Exception):
            raise result
        self._asked = self.holding = False
        return result

    def close(self) -> None:
        self._requests.put(False)

    def _run(self) -> None:
        while self._requests.get():
            try:
                self._results.append(self._read())
            except Exception as error:
                self._results.append(error)
            self._wake()
        self._source.close()

    def _read(self) -> tuple[InputBatch, list[Reading]]:
        batch = self._source.read()
        self.holding = bool(batch.entries)
        return batch, [read_entry(*entry, self._timezone) for entry in batch.entries]
