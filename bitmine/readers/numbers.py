"""Numbers as people write them: 1,234.50 or 1.234,50, perhaps with a currency, or in brackets for a loss."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import Label

MISSING = {"?", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}  # among numbers or times

_CURRENCY = re.compile(r"\s*(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b)\s*")
_GROUPED = r"[1-9]\d{0,2}(?:[%s '\u2019\xa0\u202f]\d{3})+"
_NUMBER = r"[-+]?(?:(?:0|[1-9]\d*|%s)(?:[%s]\d*)?|[%s]\d+)(?:[eE][-+]\d+)?"
_WRITTEN = {mark: re.compile(_NUMBER % (_GROUPED % other, mark, mark), re.ASCII) for mark, other in (".,", ",.")}
_FILLERS = {mark: re.compile(rf"[^-+\deE{mark}]") for mark in ".,"}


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


def sifted(labels: Sequence[Label], decimal: str | None) -> tuple[Array, list[Label]]:
    """The numbers among the labels, and the labels that are none, by the mark that fits the most."""
    found = []
    for mark in decimal or ".,":
        numbers = [_number(mark, str(label)) for label in labels]
        strays = [label for label, number in zip(labels, numbers, strict=True) if number is None]
        found.append((np.array([each for each in numbers if each is not None and not math.isnan(each)]), strays))
    return min(found, key=lambda reading: len(reading[1]))


def _read_with(mark: str, labels: Sequence[Label]) -> Array | None:
    numbers = list(takewhile(lambda number: number is not None, (_number(mark, str(label)) for label in labels)))
    return np.array(numbers, float) if len(numbers) == len(labels) else None


def _number(mark: str, text: str) -> float | None:
    if _WRITTEN[mark].fullmatch(text) or _WRITTEN[mark].fullmatch(text := _bare(text)):
        return float(_FILLERS[mark].sub("", text).replace(",", "."))
    return math.nan if text.casefold() in MISSING else None


def _bare(text: str) -> str:
    text = _CURRENCY.sub("", text.strip()).replace("\u2212", "-")
    loss = re.fullmatch(r"\((.+)\)|(.+)-", text)
    return f"-{loss[1] or loss[2]}" if loss else text
