"""What a writer needs of a result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.machine import collection_paused
from bitmine.store.store import Store

Columns = dict[str, Batch | Array]  # a batch is a column of item lists

CHUNK_ROWS = 1 << 14


class Table(ABC):
    store: Store
    noun: str

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def columns(self) -> Columns: ...

    @abstractmethod
    def name_of(self, item: Any) -> str:
        """What to call an item in front of a reader."""

    @abstractmethod
    def notes(self) -> list[str]:
        """What a reader must know besides the rows."""

    @abstractmethod
    def take(self, rows: Array | slice) -> Self: ...

    def joined(self, parts: Sequence[Self]) -> Self:
        """The rows of `parts`, which have this table's columns. Only a table that streams comes in several."""
        return parts[0] if parts else self

    def chunks(self) -> Iterator[Self]:
        """The table in pieces that fit the cache. An empty table is one piece."""
        return (self.take(slice(at, at + CHUNK_ROWS)) for at in range(0, max(len(self), 1), CHUNK_ROWS))


def item_lists(sets: Batch, labels: Array, container: Any) -> list[Any]:
    """Each set as a `container` of its items' labels."""
    members = labels[sets.members].tolist()
    with collection_paused():
        return [container(members[start:stop]) for start, stop in pairwise(sets.offsets.tolist())]
