"""Numbers as people write them: 1,234.50 or 1.234,50, perhaps with a currency, or in brackets for a loss."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import Label

MISSING = {"?", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}  # among numbers or times

_CURRENCY = re.compile(r"\s*(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b)\s*")
_GROUPED = r"[1-9]\d{0,2}(?:[%s '\u2019\xa0\u202f]\d{3})+"
_NUMBER = r"[-+]?(?:(?:0|[1-9]\d*|%s)(?:[%s]\d*)?|[%s]\d+)(?:[eE][-+]\d+)?"
_WRITTEN = {mark: _NUMBER % (_GROUPED % other, mark, mark) for mark, other in (".,", ",.")}


def numbers_of(labels: Sequence[Label], column: str, decimal: str | None, separator: str | None) -> Array | None:
    """The number that each label spells, or NaN for a missing one. None if some label is no number."""
    if labels and isinstance(labels[0], int):
        return np.array(labels, float)
    readings = {mark: found for mark in decimal or ".," if (found := _read_with(mark, labels)) is not None}
    # A point is a decimal mark, except where semicolons hint at a country that groups thousands with it.
    if len(readings) == 2:
        for at in np.flatnonzero(np.nan_to_num(readings["."]) != np.nan_to_num(readings[","])).tolist():
            if separator == ";" or "," in str(labels[at]):
                raise DataError(f'{labels[at]!r} in {column} can be read in two ways: set `decimal` to "." or ","')
    return next(iter(readings.values()), None)


def first_stray(labels: Sequence[Label], decimal: str | None) -> Label:
    """The label to blame where `numbers_of` gives None: by the mark that fits most of them."""
    strays = ([label for label in labels if _read_with(mark, [label]) is None] for mark in decimal or ".,")
    return min(strays, key=len)[0]


def _read_with(mark: str, labels: Sequence[Label]) -> Array | None:
    numbers, written, fillers = [], re.compile(_WRITTEN[mark], re.ASCII), re.compile(rf"[^-+\deE{mark}]")
    for text in map(str, labels):
        if written.fullmatch(text) or written.fullmatch(text := _bare(text)):
            numbers.append(float(fillers.sub("", text).replace(",", ".")))
        elif text.casefold() in MISSING:
            numbers.append(math.nan)
        else:
            return None
    return np.array(numbers, float)


def _bare(text: str) -> str:
    text = _CURRENCY.sub("", text.strip()).replace("\u2212", "-")
    loss = re.fullmatch(r"\((.+)\)|(.+)-", text)
    return f"-{loss[1] or loss[2]}" if loss else text
