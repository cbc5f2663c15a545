"""Tables with different columns, such as products, aisles and departments, joined on those that they share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, a_few
from bitmine.labels import BLANK, Column, match_key
from bitmine.readers.table import Ask, Block, Table, plain


def are_linked(tables: Sequence[Table], wanted: Sequence[object]) -> bool:
    """Whether they add columns to each other. Otherwise they add rows."""
    names = [{plain(table.names[at]) for at in table.without_index()} for table in tables]
    if all(each == names[0] for each in names):
        return False
    if len(wanted) > 1 and all(set(map(plain, wanted)) <= each for each in names):
        return False
    return any(names[0] & each for each in names[1:])


class Joined(Table):
    """Every row of the items' table, with blanks where another table has no match."""

    def __init__(self, tables: Sequence[Table], item: object) -> None:
        self.name = " and ".join(dict.fromkeys(table.name for table in tables))
        waiting = [(table.name, _columns_of(table)) for table in tables]
        _, self._columns = waiting.pop(_items_table([columns for _, columns in waiting], item))
        self._own = list(self._columns)
        self._keys: set[str] = set()
        self.titles: dict[str, str] = {}  # the column that puts a key into words
        while waiting:
            linked = [at for at, (_, columns) in enumerate(waiting) if columns.keys() & self._columns.keys()]
            if not linked:
                raise DataError(f"{waiting[0][0]} shares no column with the other tables: give its key the same name")
            self._join(*waiting.pop(linked[0]))
        spelled = {plain(name): name for table in reversed(tables) for name in table.names}
        self.names = [spelled[key] for key in self._columns]

    def blocks(self, asks: Sequence[Ask]) -> Iterator[Block]:
        columns = list(self._columns.values())
        yield Block(len(columns[0].codes), (columns[at] for at, _ in asks), lambda row: f"{self.name}, row {row + 1}")

    def likely_levels(self, others: Sequence[int]) -> list[int]:
        """Of `others`, general to specific, without ids that have words, and without the items' own names."""
        keys, columns = list(self._columns), list(self._columns.values())
        sizes = [len(np.unique(column.codes[column.codes != BLANK])) for column in columns]
        is_title = [
            key in self._own and key not in self._keys and size == sizes[0]
            for key, size in zip(keys, sizes, strict=True)
        ]
        levels = [at for at in others if keys[at] not in self.titles and not is_title[at]]
        return sorted(levels, key=lambda at: (sizes[at], -at))

    def _join(self, name: str, columns: dict[str, Column]) -> None:
        shared = [key for key in columns if key in self._columns]
        added = [key for key in columns if key not in shared]
        rows = _matches(
            name,
            [self._columns[key] for key in shared],
            [columns[key] for key in shared],
            [columns[key] for key in added],
        )
        if (rows == BLANK).all():
            raise DataError(f"no row of {name} matches the other tables in {a_few(shared)}: check those columns' names")
        self._columns |= {key: Column(np.append(columns[key].codes, BLANK)[rows], columns[key].labels) for key in added}
        self._keys |= set(shared)
        for key in filter(_is_id, shared):
            words = [other for other in added if not _is_id(other)]
            if words and key != self._own[0]:
                self.titles[key] = words[0]


def _is_id(key: str) -> bool:
    return key.split()[-1:] in (["id"], ["code"], ["key"], ["no"], ["number"]) or key.endswith("id")


def _columns_of(table: Table) -> dict[str, Column]:
    positions = [
        at for at in range(len(table.names)) if at in table.without_index() or table.names[at] in table.index_names
    ]
    return dict(zip((plain(table.names[at]) for at in positions), table.columns(positions), strict=True))


def _items_table(tables: Sequence[dict[str, Column]], item: object) -> int:
    """The first that has the `item` column, or else the first whose own first column no other table refers to."""
    for at, columns in enumerate(tables):
        referred = any(next(iter(columns)) in list(other)[1:] for other in tables)
        if plain(item) in columns if item is not None else not referred:
            return at
    return 0


def _matches(name: str, left: Sequence[Column], right: Sequence[Column], added: Sequence[Column]) -> Array:
    """For each row on the left, its row on the right."""
    first: dict[tuple[object, ...], int] = {}
    for row, key in enumerate(_keys(right)):
        known = first.setdefault(key, row) if None not in key else row
        if known != row and any(column.codes[known] != column.codes[row] for column in added):
            raise DataError(f"{name} has different rows for {a_few(key)}: keep one")
    return np.array([first.get(key, BLANK) for key in _keys(left)], np.intp)


def _keys(columns: Sequence[Column]) -> Iterator[tuple[object, ...]]:
    return zip(*(Column(codes, list(map(match_key, labels))).cells() for codes, labels in columns), strict=True)
