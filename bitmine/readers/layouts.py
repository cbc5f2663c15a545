"""What the cells of each layout mean: every one comes down to order lines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, OptionError
from bitmine.labels import BLANK, Column, Label, coded, label_of, united
from bitmine.readers.cells import as_column, as_lists, lists_of, rows_of_items, stacked
from bitmine.readers.grid import HEAD_ROWS, NO, YES
from bitmine.readers.lines import Lines
from bitmine.readers.matrices import Matrix, ones_of
from bitmine.readers.orders import from_item_column
from bitmine.readers.ragged import check_first_column, lines_of_cells
from bitmine.readers.reading import EMPTY, Reading
from bitmine.readers.roles import Roles
from bitmine.readers.table import Ask, Block, Table, plain


def from_baskets(baskets: Iterable[object]) -> Lines:
    lists = lists_of(baskets)
    return Lines(len(lists.lengths), rows_of_items(lists), lists.items)


def from_matrix(matrix: Matrix, labels: Sequence[object] | None, quantities: bool = False) -> Lines:
    rows, columns = ones_of(matrix, quantities)
    size, width = matrix.shape
    if labels is not None and len(labels) != width:
        raise OptionError(f"`columns` has {len(labels):,} labels for a matrix of {width:,} columns")
    if labels is not None:
        return Lines(size, rows, coded(columns, _distinct_names(labels)))
    used = np.unique(columns) if width > len(columns) else np.arange(width)
    return Lines(size, rows, Column(used.searchsorted(columns) if len(used) < width else columns, used.tolist()))


def from_table(table: Table, layout: str, reading: Reading) -> Lines:
    reading.fit(layout)
    if layout == "lines" or reading.given("item"):
        return from_item_column(table, layout, reading)
    roles = Roles(table, reading)
    others = roles.positions() | set(map(table.find, reading.columns("ignore")))
    positions = [at for at in table.without_index() if at not in others]
    if layout == "baskets":
        return _from_padded(table, roles, positions, reading)
    names = [table.names[at] for at in positions]
    _distinct_names([name for name in names if name != ""])
    if layout == "table":
        return _from_categorical(table, roles, positions, reading)
    matrix = None if roles.asks or reading.given("keep") else table.as_matrix()
    if matrix is not None and matrix.shape[1] == len(names):
        return from_matrix(matrix, names, reading.given("quantities"))
    return _from_onehot(table, roles, positions, reading)


class _Found:
    """The items that the columns of a table give, and their rows."""

    def __init__(self) -> None:
        self._rows: list[Array] = [np.empty(0, np.int32)]
        self._items: list[Column] = []

    def add(self, rows: Array, items: Column) -> None:
        self._rows.append(rows.astype(np.int32, copy=False))
        self._items.append(items)

    def narrow(self, kept: Array | None) -> None:
        if kept is not None:
            rows, items = self.together()
            self._rows = [(np.cumsum(kept, dtype=np.int32) - 1)[rows[kept[rows]]]]
            self._items = [items.take(kept[rows])]

    def together(self, from_text: bool = False) -> tuple[Array, Column]:
        items = united(self._items)
        items = coded(items.codes, list(map(str, items.labels)), from_text=True) if from_text else items
        return np.concatenate(self._rows), items


def _blocks(table: Table, roles: Roles, asks: Sequence[Ask]) -> Iterable[tuple[int, Block]]:
    """Each block with the number of its first row. After the last, `roles` has its columns."""
    size, parts = 0, []
    for block in table.blocks([*roles.asks.values(), *asks]):
        parts.append(list(islice(block.columns, len(roles.asks))))
        yield size, block
        size += block.size
    roles.load(size, (stacked([part[at] for part in parts]) for at in range(len(roles.asks))))


def _from_padded(table: Table, roles: Roles, positions: Sequence[int], reading: Reading) -> Lines:
    found = _Found()
    for first, block in _blocks(table, roles, [Ask(at, "items") for at in positions]):
        columns = list(block.columns)
        if not first and positions[:1] == [0] and not reading.given("ignore", "basket"):
            heads = (each.take(np.arange(min(block.size, HEAD_ROWS))) for each in columns if isinstance(each, Column))
            check_first_column(table.name, list(zip(*(head.cells() for head in heads), strict=True)))
        for lists in map(as_lists, columns):
            found.add(first + rows_of_items(lists), lists.items)
    found.narrow(roles.apply_keep())
    return lines_of_cells(table.name, roles, *found.together(), reading)


def _from_onehot(table: Table, roles: Roles, positions: Sequence[int], reading: Reading) -> Lines:
    found, spells_false = _Found(), False
    for first, block in _blocks(table, roles, list(map(Ask, positions))):
        for at, cells in zip(positions, map(as_column, block.columns), strict=True):
            truths = _truths(table, at, cells, block, reading)
            spells_false |= not all(truths)
            if len(rows := np.flatnonzero(np.array([*truths, False])[cells.codes])):
                found.add(first + rows, Column(np.zeros(len(rows), np.int32), [_heading(table, at)]))
    # A blank row is a basket only where a blank is how the file says false, and where it lacks no id.
    if table.blank_rows and (spells_false or reading.given("basket") or 0 not in table.without_index()):
        kept = np.ones(roles.size, bool)
        kept[list(table.blank_rows)] = False
        reading.left_out[EMPTY] += len(table.blank_rows)
        roles.narrow(kept)
        found.narrow(kept)
    elif not reading.given("keep"):
        reading.blank_baskets += len(table.blank_rows)
    found.narrow(roles.apply_keep())
    return roles.lines_by_row(*found.together(table.from_text))


def _truths(table: Table, position: int, cells: Column, block: Block, reading: Reading) -> list[bool]:
    """Of each label."""
    truths = [_truth(label, reading) for label in cells.labels]
    if None in truths:
        code = truths.index(None)
        raise DataError(
            f"{block.where(int(np.argmax(cells.codes == code)))}: {cells.labels[code]!r} in the column "
            f"{table.names[position]!r} is neither true nor false (1 or 0). If that column holds no item, name it in "
            "`basket` or `ignore`. If numbers above 0 are true, set `quantities`"
        )
    return list(map(bool, truths))


def _truth(label: Label, reading: Reading) -> bool | None:
    if (word := plain(label)) in YES or word in NO:
        return word in YES
    from bitmine.readers.numbers import numbers_of

    marks = reading.options["decimal"] or ".,"  # either gives the same sign
    readings = [found[0] for mark in marks if (found := numbers_of([label], "", mark, None)) is not None]
    fits = bool(readings) and (reading.given("quantities") or set(readings) in ({0}, {1}))
    return bool(readings[0] > 0) if fits else None


def _from_categorical(table: Table, roles: Roles, positions: Sequence[int], reading: Reading) -> Lines:
    from bitmine.readers.bins import Binning

    binning, found = Binning(table, positions, reading), _Found()
    size, columns = table.whole([*roles.asks.values(), *map(Ask, positions)])
    roles.load(size, columns[: len(roles.asks)])
    kept = roles.apply_keep()
    for at, cells in zip(positions, map(as_column, columns[len(roles.asks) :]), strict=True):
        codes, labels = binning.applied(at, cells if kept is None else cells.take(kept))
        items = coded(codes, [None if label == "?" else f"{_heading(table, at)}={label}" for label in labels])
        found.add(rows := np.flatnonzero(items.codes != BLANK), items.take(rows))
    return roles.lines_by_row(*found.together(table.from_text))._replace(edges=binning.finished())


def _heading(table: Table, position: int) -> Label:
    if (label := label_of(table.names[position])) is None:
        raise DataError(f"{table.name}: column {position + 1} has values, but no name in the header: name it")
    return label


def _distinct_names(names: Sequence[object]) -> list[object]:
    for name, uses in Counter(map(str, names)).most_common(1):
        if uses > 1:
            raise DataError(
                f"{uses} columns are called {name!r}: rename them or, if the first row is data, set `header` false"
            )
    return list(names)
