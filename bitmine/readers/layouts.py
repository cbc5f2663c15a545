"""What the cells of each layout mean: every one comes down to order lines."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, OptionError
from bitmine.labels import BLANK, Coder, Column, coded, label_of, united, zipped
from bitmine.readers.frames import Frame, ones_of
from bitmine.readers.lines import MAX_LINES, Baskets, Lines, check_limit, customers_of
from bitmine.readers.reading import EMPTY, Reading
from bitmine.readers.table import Block, Table, plain

_YES = {"1", "1.0", "true", "t", "yes", "y", "x"}
_NO = {"0", "0.0", "false", "f", "no", "n", "?"}
_INDEX_NAMES = ("", "Unnamed: 0", "__index_level_0__")  # what pandas calls its row numbers in a file

# A column's name and cells, and where its rows are, to the item of each row or BLANK.
ItemsOf = Callable[[Any, Column, Block], Column]


def from_baskets(baskets: Iterable[Any], from_text: bool = False) -> Lines:
    coder, codes = Coder(), [np.empty(0, np.int32)]
    lengths: list[int] = []
    baskets, lines = iter(baskets), 0
    while some := list(islice(baskets, 1 << 14)):
        if not set(map(type, some)) <= {list, tuple, set, frozenset}:
            some = list(map(_as_basket, some))
        lengths += map(len, some)
        codes.append(_codes_of(some, coder))
        lines += len(codes[-1])
        check_limit("order lines", lines, MAX_LINES)
    items = coded(np.concatenate(codes), list(coder), from_text=from_text)
    return Lines(len(lengths), np.arange(len(lengths), dtype=np.int32).repeat(lengths), items)


def _codes_of(baskets: list[Any], coder: Coder) -> Array:
    """Item numbers go several times faster by way of an array."""
    if type(next(chain.from_iterable(baskets), None)) is int:
        with suppress(TypeError, OverflowError):
            numbers = array("I")
            for basket in baskets:
                numbers.fromlist(list(basket))
            return coder.codes_of_numbers(np.asarray(numbers))
    return coder.codes(chain.from_iterable(baskets))


def _as_basket(basket: Any) -> list[Any]:
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
        raise DataError(
            f"a basket must be a list of items, not {basket!r:.60}: write [['milk', 'egg'], ['tea']] for two "
            "baskets (a list of file names works only if the files exist)"
        )
    return basket.tolist() if isinstance(basket, np.ndarray) else list(basket)


def from_matrix(matrix: Any, labels: Sequence[Any] | None) -> Lines:
    size, width = matrix.shape
    if labels is not None and len(labels) != width:
        raise OptionError(f"`columns` has {len(labels):,} labels for a matrix of {width:,} columns")
    rows, columns = ones_of(matrix)
    if labels is not None:
        return Lines(size, rows, coded(columns, _distinct_names(labels)))
    used = np.unique(columns) if width > len(columns) else np.arange(width)
    return Lines(size, rows, Column(used.searchsorted(columns) if len(used) < width else columns, used.tolist()))


def from_table(table: Table, layout: str, reading: Reading) -> Lines:
    if layout == "lines":
        return _from_lines(table, reading)
    if layout == "baskets" and reading.options["item"] is not None:  # a column of lists
        reading.refuse("a column of lists", "basket", "customer")
        return from_baskets([] if cell is None else cell for cell in table.values(table.find(reading.options["item"])))
    reading.refuse(f"the {layout} layout", "item")
    if layout == "onehot" and isinstance(table, Frame) and not reading.named:
        matrix = None if table.names[:1] and table.names[0] in _INDEX_NAMES else table.as_matrix()
        if matrix is not None:
            return from_matrix(matrix, table.names)
    return _from_rows(table, layout, reading)


def _from_lines(table: Table, reading: Reading) -> Lines:
    if not reading.basket or reading.options["item"] is None:
        raise OptionError("order lines need both a `basket` and an `item` column")
    positions = [table.find(name) for name in reading.named]
    columns = table.columns(positions)
    if table.from_text:
        columns = _without_headers(columns, [table.names[at] for at in positions], reading)
    keys = zipped(columns[: len(reading.basket)])
    items, *customers = columns[len(reading.basket) :]
    del columns
    if (keys.codes == BLANK).any() or (items.codes == BLANK).any():
        no_key, no_item = keys.codes == BLANK, items.codes == BLANK
        reasons = {EMPTY: no_key & no_item, "without a basket": no_key > no_item, "without an item": no_item > no_key}
        reading.left_out.update({reason: int(rows.sum()) for reason, rows in reasons.items()})
        keys, items, *customers = (column.take(~(no_key | no_item)) for column in (keys, items, *customers))
    return _keyed(keys, keys.codes, items, customers)


def _without_headers(columns: list[Column], names: Sequence[str], reading: Reading) -> list[Column]:
    """Files that were joined end to end repeat their header."""
    if reading.options["header"] is False or not all(
        name in column.labels for name, column in zip(names, columns, strict=True)
    ):
        return columns
    headers = np.logical_and.reduce([c.codes == c.labels.index(name) for name, c in zip(names, columns, strict=True)])
    reading.left_out["repeating the header"] += int(headers.sum())
    kept = (column.take(~headers) for column in columns)
    return [coded(column.codes, column.labels, from_text=True) for column in kept]


def _keyed(keys: Column, baskets: Array, items: Column, customers: list[Column]) -> Lines:
    size = len(keys.labels)
    owners = customers_of(size, keys.codes, customers[0], keys.labels) if customers else None
    return Lines(size, baskets, items, Baskets(keys.labels, owners))


def _from_rows(table: Table, layout: str, reading: Reading) -> Lines:
    """The layouts with a basket to a row. Named columns hold its id and its customer."""
    named = [table.find(name) for name in reading.named]
    positions = [at for at in range(len(table.names)) if at not in named]
    if layout != "baskets":
        positions = [at for at in positions if at or table.names[at] not in _INDEX_NAMES]
        _distinct_names([table.names[at] for at in positions if table.names[at] != ""])
    items_of: ItemsOf = {"onehot": _ticked, "table": _categorical, "baskets": lambda _, cells, __: cells}[layout]
    size, rows, found, details = 0, [np.empty(0, np.int32)], [], []
    for block in table.blocks([*named, *positions]):
        details.append(list(islice(block.columns, len(named))))
        for at, cells in zip(positions, block.columns, strict=True):
            items = items_of(table.names[at], cells, block)
            filled = np.flatnonzero(items.codes != BLANK)
            rows.append(filled.astype(np.int32) + size)
            found.append(items.take(filled))
        size += block.size
    items = united(found)
    if table.from_text:
        items = coded(items.codes, list(map(str, items.labels)), from_text=True)
    columns = [united(parts) for parts in zip(*details, strict=True)]
    return _identified(size, np.concatenate(rows), items, columns, reading)


def _identified(size: int, rows: Array, items: Column, named: list[Column], reading: Reading) -> Lines:
    if not reading.basket or not named:
        return Lines(size, rows, items, Baskets((), named[0] if named else None))
    keys = zipped(named[: len(reading.basket)])
    for row in np.flatnonzero(keys.codes == BLANK)[:1]:
        raise DataError(f"basket {row + 1:,} has no id in the `basket` column: fill it in, or leave `basket` out")
    return _keyed(keys, keys.codes[rows], items, named[len(reading.basket) :])


def _ticked(name: Any, cells: Column, block: Block) -> Column:
    for code, label in enumerate(cells.labels):
        if plain(label) not in _YES | _NO:
            raise DataError(
                f"{block.where(int(np.argmax(cells.codes == code)))}: {label!r} in the column {name!r} is neither "
                "true nor false (1 or 0). If that column holds ids, name it as `basket`"
            )
    ticks = np.array([*(0 if plain(label) in _YES else BLANK for label in cells.labels), BLANK], np.int32)
    return Column(ticks[cells.codes], [_named(name, ticks.max() == 0, block)])


def _categorical(name: Any, cells: Column, block: Block) -> Column:
    name = _named(name, bool(cells.labels), block)
    return coded(cells.codes, [None if label == "?" else f"{name}={label}" for label in cells.labels])


def _named(name: Any, used: bool, block: Block) -> Any:
    if used and label_of(name) is None:
        raise DataError(f"{block.where(0)}: a column with values has no name in the header: name it")
    return label_of(name)


def _distinct_names(names: Sequence[Any]) -> list[Any]:
    for name, uses in Counter(map(str, names)).most_common(1):
        if uses > 1:
            raise DataError(
                f"{uses} columns are called {name!r}: rename them or, if the first row is data, set `header` false"
            )
    return list(names)
