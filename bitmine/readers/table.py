"""The shape that every tabular source is given: named columns, in blocks of rows."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from bitmine.errors import DataError, OptionError, a_few, unknown
from bitmine.labels import Column
from bitmine.readers.cells import Cells, Purpose, as_column, stacked
from bitmine.readers.matrices import Matrix


class Ask(NamedTuple):
    position: int
    purpose: Purpose = "labels"


class Block(NamedTuple):
    size: int
    columns: Iterator[Cells]  # one at a time, for a table may be very wide
    where: Callable[[int], str]  # a row's place in the source, for messages


class Table(ABC):
    name: str  # for messages
    names: Sequence[object]
    from_text = False
    separator: str | None = None  # of a text file
    index_names: Collection[object] = ()  # a frame's index, which counts as a column only where it is named
    blank_rows: Sequence[int] = ()  # of a one-hot file: they may be baskets or mere gaps

    @abstractmethod
    def blocks(self, asks: Sequence[Ask]) -> Iterator[Block]: ...

    def first_rows(self) -> Iterable[Sequence[object]]:
        """To show in a message, after which the table is spent."""
        return ()

    def is_boolean(self) -> bool:
        return False

    def as_matrix(self) -> Matrix | None:
        """The table as a matrix, if that is a quicker way to its ones."""
        return None

    def whole(self, asks: Sequence[Ask]) -> tuple[int, list[Cells]]:
        """The number of rows, and the columns that were asked for."""
        blocks = [(block.size, list(block.columns)) for block in self.blocks(asks)]
        return sum(size for size, _ in blocks), [stacked([part[at] for _, part in blocks]) for at in range(len(asks))]

    def columns(self, positions: Iterable[int]) -> list[Column]:
        return list(map(as_column, self.whole(list(map(Ask, positions)))[1]))

    def find(self, name: object) -> int:
        return position_of(name, self.names, self.name)

    def without_index(self) -> list[int]:
        """The positions of the columns, but for what pandas adds when it saves a frame."""
        return [
            at
            for at, name in enumerate(map(str, self.names))
            if name not in self.index_names
            and not re.fullmatch(r"__index_level_\d+__|__null_dask_index__", name)
            and (at or name not in ("", "Unnamed: 0"))
        ]


class Chained(Table):
    """Tables with the same columns, one below another. Each is taken only when its rows are needed."""

    def __init__(self, name: str, first: Table, rest: Iterable[Table]) -> None:
        self.name, self.names, self.index_names = name, first.names, first.index_names
        self.from_text, self.separator = first.from_text, first.separator
        self._first, self._rest = first, rest

    def first_rows(self) -> Iterable[Sequence[object]]:
        return self._first.first_rows()

    def is_boolean(self) -> bool:
        return self._first.is_boolean()

    def blocks(self, asks: Sequence[Ask]) -> Iterator[Block]:
        for table in chain([self._first], self._rest):
            if table.names == self.names:
                yield from table.blocks(asks)
            elif differing := set(map(plain, table.names)) ^ set(map(plain, self.names)):
                raise DataError(f"only some of {self.name} have {a_few(sorted(differing))}: give all the same columns")
            else:
                yield from table.blocks([Ask(table.find(self.names[at]), purpose) for at, purpose in asks])


def position_of(name: object, names: Sequence[object], source: str) -> int:
    """Whatever the letter case of the name, and with spaces or underscores."""
    exact = [at for at, other in enumerate(names) if str(other) == str(name)]
    matches = exact or [at for at, other in enumerate(names) if plain(other) == plain(name)]
    if not matches:
        raise OptionError(f"{source}: {unknown('column', name, names)}")
    if len(matches) > 1:
        raise DataError(f"{source} has {len(matches)} columns called {name!r}: rename all but one")
    return matches[0]


def chosen_table(source: str, tables: Collection[str], given: str | None) -> str:
    """Of a database or an archive."""
    if given is None and len(tables) != 1:
        found = f"the tables {a_few(tables, 8)}: choose one with `table`" if tables else "no table: check the file"
        raise OptionError(f"{source} has {found}")
    matches = [name for name in tables if given is None or plain(name) == plain(given)]
    if not matches:
        raise OptionError(f"{source}: {unknown('table', given, tables)}")
    return given if given and given in matches else matches[0]


def plain(name: object) -> str:
    return " ".join(str(name).replace("_", " ").split()).casefold()
