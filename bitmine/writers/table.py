"""What a writer needs of a result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.files import Identity
from bitmine.labels import Label
from bitmine.machine import collection_paused
from bitmine.query.naming import Naming
from bitmine.store.store import Store

CHUNK_ROWS = 1 << 14
SHOWN_ROWS = 20


@dataclass(frozen=True)
class Lists:
    """A column with a list of items in each cell."""

    sets: Batch
    named: bool = False  # as display names, not as labels


Columns = dict[str, Lists | Array]  # an array with empty cells is masked


class Table(ABC):
    store: Store
    complete: bool
    noun: str

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def naming(self) -> Naming: ...

    @property
    @abstractmethod
    def sources(self) -> frozenset[Identity]:
        """The files behind the table, which no output may replace."""

    @abstractmethod
    def columns(self) -> Columns:
        """In the order of an export."""

    @abstractmethod
    def shown(self) -> Columns:
        """The few that a screen has room for, in its order."""

    @abstractmethod
    def origin(self) -> dict[str, object]:
        """The options that made the table."""

    @abstractmethod
    def notes(self) -> list[str]:
        """What a reader must know besides the rows."""

    @abstractmethod
    def take(self, rows: Array | slice) -> Self: ...

    def name_of(self, item: object) -> str:
        """What to call an item in front of a reader."""
        return self.naming.name_of(item)

    def words(self, named: bool) -> Array:
        """Each item's display name or label, by its position."""
        return self.naming.names if named else self.store.labels

    def cells(self, column: Lists | Array, container: Callable[[list[Label]], object]) -> list[Any]:
        """A column as Python objects."""
        if isinstance(column, Lists):
            return item_lists(column.sets, self.words(column.named), container)
        return column.tolist()

    def joined(self, parts: Sequence[Self]) -> Self:
        """The rows of `parts`, which have this table's columns. Only a table that streams comes in several."""
        return parts[0] if parts else self

    def chunks(self) -> Iterator[Self]:
        """The table in pieces that fit the cache. An empty table is one piece."""
        return (self.take(slice(at, at + CHUNK_ROWS)) for at in range(0, max(len(self), 1), CHUNK_ROWS))


@dataclass(frozen=True)
class Export:
    """What a writer is given."""

    tables: Iterable[Table]  # as they come
    empty: Table  # has the columns, for there may be no table
    format: str
    rows: int = SHOWN_ROWS  # of the format `table`
    complete: Callable[[], bool] | None = None  # of a stream, which knows it only at its end

    def chunks(self) -> Iterator[Table]:
        return (chunk for table in self.tables if len(table) for chunk in table.chunks())

    def head(self) -> tuple[Table, int]:
        """A table that begins with the first `rows`, and the number of all."""
        heads, total = [], 0
        for table in self.tables:
            if total < self.rows:
                heads.append(table.take(slice(self.rows)))
            total += len(table)
        return self.empty.joined(heads), total


def has_blanks(column: Array) -> bool:
    """Asks the array, for `numpy.ma` is slow to import."""
    return hasattr(column, "mask") and bool(column.mask.any())


def item_lists(sets: Batch, labels: Array, container: Callable[[list[Label]], object]) -> list[Any]:
    """Each set as a `container` of its items' labels."""
    members = labels[sets.members].tolist()
    with collection_paused():
        return [container(members[start:stop]) for start, stop in pairwise(sets.offsets.tolist())]
