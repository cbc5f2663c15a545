"""The shape that every tabular source is given: named columns, in blocks of rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from bitmine.errors import DataError, OptionError, unknown
from bitmine.labels import Column, united


class Block(NamedTuple):
    size: int
    columns: Iterator[Column]  # one at a time, for a table may be very wide
    where: Callable[[int], str]  # a row's place in the source, for messages


class Table(ABC):
    name: str  # for messages
    names: list[Any]
    from_text = False

    @abstractmethod
    def blocks(self, positions: Sequence[int]) -> Iterator[Block]: ...

    @abstractmethod
    def values(self, position: int) -> list[Any]:
        """One column's cells as they are, which may be lists."""

    def columns(self, positions: Sequence[int]) -> list[Column]:
        blocks = [list(block.columns) for block in self.blocks(positions)]
        return [united([block[at] for block in blocks]) for at in range(len(positions))]

    def find(self, name: Any) -> int:
        """The position of a column, whatever the letter case of its name, and with spaces or underscores."""
        exact = [at for at, other in enumerate(self.names) if str(other) == str(name)]
        matches = exact or [at for at, other in enumerate(self.names) if plain(other) == plain(name)]
        if not matches:
            raise OptionError(f"{self.name}: {unknown('column', name, self.names)}")
        if len(matches) > 1:
            raise DataError(f"{self.name} has {len(matches)} columns called {name!r}: rename all but one")
        return matches[0]


def plain(name: Any) -> str:
    return " ".join(str(name).replace("_", " ").split()).casefold()
