"""What becomes of the sets that a search finds."""

from __future__ import annotations

from abc import ABC, abstractmethod

from bitmine.batch import Batch
from bitmine.strategies.goal import Bar


class Sink(ABC):
    ordered = True  # whether it needs the sets in the search's own order
    bar: Bar | None = None  # what a set must beat to matter to it

    @abstractmethod
    def add(self, found: Batch) -> None: ...
