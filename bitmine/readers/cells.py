"""The three forms in which a column of a table comes back: labels, measures, or a list of items to a row."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import BLANK, Coder, Column, coded, column_of, label_of, united
from bitmine.readers.lines import MAX_LINES, check_limit

# What a column is read for. "items" may come as Lists, and "measures" as an array of floats or times.
Purpose = Literal["labels", "items", "measures"]

LISTS = (list, tuple, set, frozenset, np.ndarray)
_TRUTHS = {bool, np.bool_}


class Lists(NamedTuple):
    lengths: Array
    items: Column  # of one row after another


Cells = Column | Array | Lists


def cells_of(raw: list[object], purpose: Purpose, from_text: bool = False) -> Cells:
    if from_text or purpose == "labels":
        return column_of(raw, from_text=from_text)
    kinds = set(map(type, raw))
    if purpose == "measures":
        return np.array(raw, float) if float in kinds and kinds <= {float, int, type(None)} else column_of(raw)
    if any(issubclass(kind, LISTS) for kind in kinds):
        return lists_of(cell if isinstance(cell, LISTS) or label_of(cell) is not None else () for cell in raw)
    coder = _ItemCoder()
    return coded(coder.codes_of_items(raw), list(coder))


def lists_of(baskets: Iterable[Any], from_text: bool = False) -> Lists:
    coder, codes = _ItemCoder(), [np.empty(0, np.int32)]
    lengths: list[int] = []
    baskets, lines = iter(baskets), 0
    while some := list(islice(baskets, 1 << 14)):
        if not set(map(type, some)) <= {list, tuple, set, frozenset}:
            some = list(map(_as_basket, some))
        lengths += map(len, some)
        items: list[object] = []
        for basket in some:
            items += basket
        codes.append(coder.codes_of_items(items))
        lines += len(items)
        check_limit("order lines", lines, MAX_LINES)
    return Lists(np.array(lengths, np.int64), coded(np.concatenate(codes), list(coder), from_text=from_text))


class _ItemCoder(Coder):
    def __init__(self) -> None:
        self._kinds: set[type] = set()  # of the cells that equal 0 or 1

    def codes_of_items(self, items: list[object]) -> Array:
        """To Python, True is 1 and False is 0. They must not become that item."""
        codes = self._any_codes(items)
        suspects = [self[number] for number in (0, 1) if number in self]
        self._kinds |= {type(items[at]) for code in suspects for at in np.flatnonzero(codes == code).tolist()}
        if self._kinds & _TRUTHS and {*self._kinds, *map(type, self)} - {*_TRUTHS, str, type(None)}:
            raise DataError("True or False stands among numbers, where it would pass for item 1 or 0: remove it")
        return codes

    def _any_codes(self, items: list[object]) -> Array:
        """Item numbers go several times faster by way of an array."""
        if items and type(items[0]) is int:
            with suppress(TypeError, OverflowError):
                return self.codes_of_numbers(np.asarray(array("I", cast(list[int], items))))
        return self.codes(items)


def _as_basket(basket: object) -> list[object]:
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable) or hasattr(basket, "columns"):
        raise DataError(
            f"a basket must be a list of items, not {basket!r:.60}: write [['milk', 'egg'], ['tea']] for two "
            "baskets (a list of file names works only if the files exist)"
        )
    return basket.tolist() if isinstance(basket, np.ndarray) else list(basket)


def taken(cells: Cells, kept: Array) -> Cells:
    """The rows where `kept` is true."""
    if isinstance(cells, Lists):
        return Lists(cells.lengths[kept], cells.items.take(kept.repeat(cells.lengths)))
    return cells.take(kept) if isinstance(cells, Column) else cells[kept]


def stacked(parts: Sequence[Cells]) -> Cells:
    """The rows of several parts of a column, which need not have come in the same form."""
    if len(parts) == 1:
        return parts[0]
    if any(isinstance(part, Lists) for part in parts):
        lists = list(map(as_lists, parts))
        return Lists(np.concatenate([part.lengths for part in lists]), united([part.items for part in lists]))
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    if len(arrays) == len(parts) and len({part.dtype for part in arrays}) == 1:
        return np.concatenate(arrays)
    return united(list(map(as_column, parts)))


def as_column(cells: Cells) -> Column:
    if isinstance(cells, Lists):
        raise DataError("a column holds lists where labels are needed: name it as `item`, or in `ignore`")
    if isinstance(cells, Column):
        return cells
    distinct, codes = np.unique(cells, return_inverse=True)
    return coded(codes.astype(np.int32), distinct.tolist())


def as_lists(cells: Cells) -> Lists:
    if isinstance(cells, Lists):
        return cells
    column = as_column(cells)
    filled = column.codes != BLANK
    return Lists(filled.view(np.int8), Column(column.codes[filled], column.labels))


def rows_of_items(lists: Lists) -> Array:
    return np.arange(len(lists.lengths), dtype=np.int32).repeat(lists.lengths)


def retyped(column: Column) -> Column:
    """A column of a text file, once rows are gone that may have been all that kept it from being ints."""
    ends = [*column.labels[:1], *column.labels[-1:]]
    may_be_ints = bool(ends) and all(isinstance(label, str) and label.lstrip("-").isdecimal() for label in ends)
    return coded(column.codes, column.labels, from_text=True) if may_be_ints else column
