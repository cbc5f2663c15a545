"""Rows of CSV and its kin, by the standard library. Nothing is sniffed but the separator."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from bitmine.errors import DataError, OptionError, a_few
from bitmine.readers.grid import HEAD_ROWS, Row, filled, row_naming
from bitmine.readers.reading import Reading
from bitmine.readers.source import File

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = (",", ";", "\t", "|")
_QUOTED = re.compile(r'"[^"]*"')
_DECLARED = re.compile(r"sep=(.)\n", re.IGNORECASE)  # a first line that Excel understands


def rows_of(file: File, reading: Reading, separator: str) -> Iterator[Row]:
    reader = _reader(file.lines(reading), separator, strict=True)
    line = 1
    try:
        for cells in reader:
            if line > 1 or not _DECLARED.fullmatch(f"{separator.join(cells)}\n"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{file.name}, line {line}: {error}: check the quotes in that row") from error


def first_rows(head: str, separator: str) -> Iterator[Row]:
    """Leniently, for `head` may end within a cell, and the separator may be the wrong one."""
    reader = _reader(io.StringIO(head[: csv.field_size_limit()]), separator, strict=False)
    for _, cells in zip(range(HEAD_ROWS), reader, strict=False):
        yield reader.line_num, cells


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def separator_of(file: File, reading: Reading, wanted: Sequence[object], ragged: bool) -> str:
    """The separator given, or the one that yields the `wanted` header, or the only one that fits."""
    if (given := reading.options["separator"]) is not None:
        separator = {"tab": "\t", "\\t": "\t"}.get(given, given)
        if len(separator) != 1 or separator in '"\r\n':
            raise OptionError(f'`separator` must be one character or "tab", not {given!r}')
        return separator
    head = file.head(reading)
    if declared := _DECLARED.match(head):
        return declared[1]
    unquoted = _QUOTED.sub("", head)
    present = [separator for separator in SEPARATORS if separator in unquoted]
    if len(present) <= 1 or (file.extension == ".tsv" and "\t" in present):
        return "\t" if file.extension == ".tsv" and (not present or "\t" in present) else [*present, ","][0]
    parsed = {each: [cells for _, cells in first_rows(head, each) if filled(cells)] for each in present}
    naming = [each for each in present if wanted and row_naming(parsed[each], wanted) is not None]
    fitting = naming or [each for each in present if not ragged and _is_rectangular(parsed[each])]
    if len(fitting) > 1 and not naming:  # decimal commas make a table too, but one that the header doesn't fit
        fits = {each: max(Counter(map(len, parsed[each])).values()) for each in fitting}
        fitting = [each for each in fitting if fits[each] == max(fits.values())]
    if len(fitting) != 1:
        raise DataError(f"{file.name}: the separator could be any of {a_few(fitting or present)}: set `separator`")
    return fitting[0]


def _is_rectangular(rows: list[Sequence[object]]) -> bool:
    """Judged by the later rows, below any title, and without the last, which may be cut short."""
    widths = {len(cells) for cells in rows[len(rows) // 2 : -1] or rows[-1:]}
    return len(widths) == 1 and widths != {1}
