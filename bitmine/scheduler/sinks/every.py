"""All the sets, in memory, if they fit."""

from __future__ import annotations

from bitmine.batch import Batch
from bitmine.machine import available_memory
from bitmine.scheduler.sink import Sink
from bitmine.scheduler.sinks.foresight import Foresight

UNCHECKED_BYTES = 16 << 20


class Every(Sink):
    def __init__(self, foresight: Foresight) -> None:
        self._held: list[Batch] = []
        self._foresight, self._bytes, self._room = foresight, 0, UNCHECKED_BYTES

    def add(self, found: Batch) -> None:
        self._held.append(found)
        self._bytes += found.nbytes
        needed = max(self._bytes, self._foresight.least_bytes(found))
        if needed > self._room:
            self._room = (self._bytes + available_memory()) // 3  # joining them takes as much again
            if needed > self._room:
                raise self._foresight.too_many("won't fit in memory (bitmine.stream gives them in batches)")

    def result(self) -> Batch:
        return Batch.join(self._held)
