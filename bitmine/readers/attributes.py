"""Columns that describe baskets: their types, and one value for each basket."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, united
from bitmine.readers.cells import Cells, as_column
from bitmine.readers.lines import Attribute, agreed
from bitmine.readers.reading import Reading


def typed(cells: Cells, name: str, reading: Reading, separator: str | None = None) -> Attribute:
    """Text becomes numbers or times if it spells them."""
    from bitmine.readers.numbers import numbers_of
    from bitmine.readers.times import times_of

    if isinstance(cells, np.ndarray):
        return cells
    codes, labels = column = as_column(cells)
    if not labels or isinstance(labels[0], int):
        return column
    numbers = numbers_of(labels, f"the column {name!r}", reading.options["decimal"], separator)
    if numbers is not None:  # long codes would lose digits
        return column if (np.abs(numbers) >= 2**53).any() else np.append(numbers, np.nan)[codes]
    times = times_of(labels, f"the column {name!r}", reading.options["dayfirst"])
    return column if times is None else np.append(times, np.array(["NaT"], times.dtype))[codes]


def for_each_basket(attribute: Attribute, name: str, baskets: Array, size: int, ids: Sequence[object]) -> Attribute:
    """From a value on each of a basket's rows. Blanks don't count, and of times the earliest does."""
    if isinstance(attribute, np.ndarray) and attribute.dtype.kind in "mM":
        earliest = np.full(size, "NaT", attribute.dtype)
        np.fmin.at(earliest, baskets, attribute)
        return settled(earliest)
    is_coded = isinstance(attribute, Column)
    values = attribute.codes if isinstance(attribute, Column) else attribute
    found, clash = agreed(size, baskets, values, BLANK if is_coded else np.nan)
    if clash is not None:
        both = values[clash].item(), found[baskets[clash]].item()
        first, second = sorted(attribute.labels[each] if isinstance(attribute, Column) else each for each in both)
        raise DataError(
            f"the attribute {name!r} differs within basket {ids[baskets[clash]]!r}, as {first!r} and {second!r}: "
            "take it out of `attributes`, or make it a part of the key in `basket`"
        )
    return settled(Column(found, attribute.labels) if isinstance(attribute, Column) else found)


def settled(attribute: Attribute) -> Attribute:
    """One form for the same values, whatever the source: whole numbers are labels, and so is a blank column."""
    if isinstance(attribute, Column):
        return attribute
    known = attribute[~np.isnan(attribute)]
    if not len(known):
        return Column(np.full(len(attribute), BLANK, np.int32), [])
    is_whole = known.dtype.kind == "f" and bool(((known == np.trunc(known)) & (np.abs(known) < 2**53)).all())
    return as_column(attribute) if is_whole else attribute


def stacked_attribute(parts: Sequence[Attribute], name: str) -> Attribute:
    """The parts of an attribute from several reads. A blank part goes with any type, and numbers with text."""
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    filled = [part for part in parts if isinstance(part, Column) and part.labels]
    kinds = {array.dtype.kind for array in arrays} | {"f" if isinstance(p.labels[0], int) else "O" for p in filled}
    if len(kinds) > 1 and kinds & {"m", "M"}:
        raise DataError(f"the attribute {name!r} holds times in only a part of the data: make its columns alike")
    if "O" in kinds or not arrays:
        return united(list(map(as_column, parts)))
    kind = arrays[0].dtype
    return np.concatenate([np.array([*p.labels, None], kind)[p.codes] if isinstance(p, Column) else p for p in parts])
