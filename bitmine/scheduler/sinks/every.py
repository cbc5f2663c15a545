"""All the sets, in memory, if they fit."""

from __future__ import annotations

from bitmine.batch import Batch, Pile
from bitmine.machine import available_memory
from bitmine.scheduler.sink import Sink
from bitmine.scheduler.sinks.foresight import Foresight

UNCHECKED_BYTES = 16 << 20


class Every(Sink):
    def __init__(self, foresight: Foresight) -> None:
        self.held, self._foresight, self._room = Pile(), foresight, UNCHECKED_BYTES

    def add(self, found: Batch) -> None:
        self.held.add(found)
        needed = max(self.held.nbytes, self._foresight.least_bytes(found))
        if needed > self._room:
            self._room = (self.held.nbytes + available_memory()) // 3  # the pile grows by copying
            if needed > self._room:
                raise self._foresight.too_many("won't fit in memory (bitmine.stream gives them in batches)")
