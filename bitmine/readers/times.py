"""Dates and times from text, by DuckDB's parsers. One with a zone becomes UTC."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from arro3.core import Array as ArrowArray
from arro3.core import DataType

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.readers.database import NO_TIME, fetched, sealed
from bitmine.readers.numbers import MISSING

_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p")
_YEARS = ("%y", "%Y")  # in this order, for %Y would take 24 for the year 24
_SPELLED = ("%d %b ", "%d %B ", "%b %d, ", "%B %d, ", "%b %d ", "%B %d ", "%d-%b-", "%a, %d %b ", "%A, %B %d, ")


def times_of(labels: Sequence[str], column: str, dayfirst: bool | None) -> Array | None:
    """Each label's moment (datetime64) or time of day (timedelta64). None unless most are one or the other."""
    sample = [label for label in labels[:: len(labels) // 50 + 1] if label.casefold() not in MISSING]
    if 2 * sum(re.search(r"\d[-/.:, ].*\d", label) is not None for label in sample) <= len(sample):
        return None  # which spares most text the hundreds of formats
    known = np.array([label.casefold() not in MISSING for label in labels], bool)
    if 2 * _parsed(sample, f"coalesce({_moment(True)}, {_moment(False)})")[1].sum() > len(sample):
        times, fits = _moments(labels, known, column, dayfirst)
    elif 2 * _parsed(sample, _strptime(_CLOCKS))[1].sum() > len(sample):
        times, fits = _parsed(labels, _strptime(_CLOCKS))
        times = times - np.datetime64("1900-01-01")
    else:
        return None
    for at in np.flatnonzero(known > fits)[:1]:
        raise DataError(f"{labels[at]!r} in {column} is not a time like the others: mend it, or check `dayfirst`")
    return times


def _moments(labels: Sequence[str], known: Array, column: str, dayfirst: bool | None) -> tuple[Array, Array]:
    if dayfirst is not None:
        return _parsed(labels, _moment(dayfirst))
    one, other = _parsed(labels, _moment(True)), _parsed(labels, _moment(False))
    if one[1][known].all() and other[1][known].all():
        for at in np.flatnonzero(known & (one[0] != other[0]))[:1]:
            raise DataError(f"{labels[at]!r} in {column} could have the day or the month first: set `dayfirst`")
    return max(one, other, key=lambda reading: reading[1].sum())


def _moment(dayfirst: bool) -> str:
    order = ("%d", "%m") if dayfirst else ("%m", "%d")
    starts = [*(mark.join([*order, ""]) for mark in "/.-"), *_SPELLED]
    year_first = _strptime(_with_clocks(["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"]))
    with_seconds = r"regexp_replace(label, '([T ]\d\d:\d\d)([-+Z])', '\1:00\2')"  # which DuckDB 1 needs before a zone
    iso = f"coalesce(try_cast({with_seconds} AS TIMESTAMPTZ)::TIMESTAMP, {year_first})"
    others = _strptime(_with_clocks([start + year for start in starts for year in _YEARS]))
    return (
        rf"CASE WHEN regexp_matches(label, '^\d{{4}}\D') THEN {iso} WHEN regexp_matches(label, '\d') THEN {others} END"
    )


def _with_clocks(dates: Sequence[str]) -> list[str]:
    return [
        date + clock for date in dates for clock in ("", *(gap + clock for gap in (" ", ", ") for clock in _CLOCKS))
    ]


def _strptime(formats: Sequence[str]) -> str:
    return f"try_strptime(label, {list(formats)})"


def _parsed(labels: Sequence[str], expression: str) -> tuple[Array, Array]:
    """The times, and which labels gave one."""
    with sealed({"label": ArrowArray(labels, DataType.large_string())}) as db:
        [micros] = fetched(
            db.sql(f"SELECT coalesce(epoch_us({expression}), {NO_TIME}) FROM given"), len(labels), ["i8"]
        )
    return micros.view("M8[us]"), micros != NO_TIME
