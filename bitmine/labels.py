"""The rules for labels (of items, baskets and customers), and columns coded by them."""

from __future__ import annotations

import datetime
import decimal
import math
import numbers
import operator
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError

Label = int | str

BLANK = -1  # the code of a cell that holds no label
_SPELLED = ("UUID", "Interval", "Period", "timedelta", "Timedelta")  # types whose text is their label
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_WHOLE_NUMBER = re.compile(rf"({_PLAIN_INTEGER.pattern})(?:\.0+)?")


class Column(NamedTuple):
    """A column of labels: each row's code, and the ascending distinct labels that the codes stand for."""

    codes: Array
    labels: list[Any]  # all ints, all text, or all tuples of these

    def cells(self, blank: str | None = None) -> list[Any]:
        """Each row's label."""
        return list(map([*self.labels, blank].__getitem__, self.codes.tolist()))

    def take(self, rows: Array) -> Column:
        """These rows alone, without the labels that none of them uses."""
        codes = self.codes[rows]
        used = np.zeros(len(self.labels) + 1, bool)
        used[codes] = True
        if used[:-1].all():
            return Column(codes, self.labels)
        renumbered = np.append(np.cumsum(used[:-1], dtype=np.int32) - 1, np.int32(BLANK))
        return Column(renumbered[codes], [self.labels[code] for code in np.flatnonzero(used[:-1]).tolist()])


class CategoryItems(tuple[Label, ...]):
    """The items of whole categories. A store need not hold every one of them."""

    def __add__(self, other: tuple[Any, ...]) -> tuple[Any, ...]:
        both = (*self, *other)
        return CategoryItems(both) if isinstance(other, CategoryItems) else both


def listed(items: object) -> list[object]:
    """One label or several, as a list."""
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def label_of(value: object) -> Label | None:
    """The label that a cell stands for. A blank has none, and a whole float is an int."""
    if isinstance(value, str):
        return str(value) or None
    if isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, numbers.Real | decimal.Decimal):
        number: Any = value
        if math.isnan(number):
            return None
        return int(number) if math.isfinite(number) and number == int(number) else str(number)
    if isinstance(value, datetime.date | datetime.time | np.datetime64) or type(value).__name__ in _SPELLED:
        return str(value).removesuffix(" 00:00:00")
    raise DataError(f"{value!r:.80} can't be a label: use text or whole numbers")


def coded(codes: Array, values: Sequence[Any], *, from_text: bool = False) -> Column:
    """Apply the label rules to a column given as `codes` into raw `values`.

    Labels are all ints or all text. Cells `from_text` are trimmed, and are ints if every one looks it.
    """
    labels = _typed(list(map(str.strip, values)), True) if from_text else _typed(values, False)
    if None not in labels and all(map(operator.lt, labels, islice(labels, 1, None))):
        return Column(codes, labels)
    distinct = sorted(set(labels) - {None})
    code_of = dict(zip(distinct, range(len(distinct)), strict=True))
    code_of[None] = BLANK
    renumbered = np.fromiter(map(code_of.__getitem__, [*labels, None]), np.int32, len(labels) + 1)
    return Column(renumbered[codes], distinct)


def _typed(values: Sequence[Any], from_text: bool) -> list[Any]:
    kinds = set(map(type, values))
    if from_text and all(map(_PLAIN_INTEGER.fullmatch, filter(None, values))):
        return [int(text) if text else None for text in values]
    if kinds == {int} or (kinds == {str} and "" not in values):
        return list(values)
    labels = list(map(label_of, values))
    if any(isinstance(label, str) for label in labels):
        return [None if label is None else str(label) for label in labels]
    return labels


class Coder(dict[object, int]):
    """Numbers raw values as it meets them."""

    def __missing__(self, value: object) -> int:
        self[value] = code = len(self)
        return code

    def codes(self, cells: Iterable[object]) -> Array:
        try:
            return np.fromiter(map(self.__getitem__, cells), np.int32)
        except TypeError as error:
            raise DataError(f"a label must be text or a whole number ({error})") from error

    def codes_of_numbers(self, numbers: Array) -> Array:
        """As `codes`, but each distinct one is looked up once. None may be negative."""
        distinct, ranks = ranked(numbers)
        return self.codes(distinct.tolist()).take(ranks)


def ranked(numbers: Array) -> tuple[Array, Array]:
    """The distinct numbers, none of which may be negative, and each one's place among them."""
    if (size := int(numbers.max(initial=0)) + 1) > 16 * len(numbers):  # memory follows the data, not the largest id
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return distinct, ranks.astype(np.int32)
    places, seen = np.empty(size, np.int32), np.zeros(size, bool)
    seen[numbers] = True
    distinct = np.flatnonzero(seen)
    places[distinct] = np.arange(len(distinct))
    return distinct, places[numbers]


def column_of(cells: Iterable[object], *, from_text: bool = False) -> Column:
    coder = Coder()
    return coded(coder.codes(cells), list(coder), from_text=from_text)


def united(columns: Sequence[Column]) -> Column:
    """The rows of several columns, one after another. If ints and text meet, all become text."""
    if len(columns) == 1:
        return columns[0]
    labels = [label for column in columns for label in column.labels]
    renumbered, labels = coded(np.arange(len(labels), dtype=np.int32), labels)
    codes, row, first = np.empty(sum(len(column.codes) for column in columns), np.int32), 0, 0
    for column in columns:
        own = np.append(renumbered[first : first + len(column.labels)], np.int32(BLANK))
        codes[row : row + len(column.codes)] = own[column.codes]
        row, first = row + len(column.codes), first + len(column.labels)
    return Column(codes, labels)


def zipped(columns: Sequence[Column]) -> Column:
    """The column whose labels are tuples of the given columns' labels. A blank part makes it blank."""
    if len(columns) == 1:
        return columns[0]
    filled = np.logical_and.reduce([column.codes != BLANK for column in columns])
    keys = np.zeros(np.count_nonzero(filled), np.int64)
    for column in columns:
        keys = keys << 32 | column.codes[filled]
        _, first, keys = np.unique(keys, return_index=True, return_inverse=True)
    codes = np.full(len(filled), BLANK, np.int32)
    codes[filled] = keys
    parts = [Column(column.codes[filled][first], column.labels).cells() for column in columns]
    return Column(codes, list(zip(*parts, strict=True)))


def match_key(label: Label) -> Label:
    """What a label is matched by between a store and a tree: 7, `7` and `7.0` agree, `007` differs."""
    number = _WHOLE_NUMBER.fullmatch(label) if isinstance(label, str) else None
    return int(number[1]) if number else label
