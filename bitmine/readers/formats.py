"""Files as tables or as rows, each format by its library."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from bitmine.errors import DataError, OptionError, a_few, unknown
from bitmine.readers import delimited
from bitmine.readers.grid import Grid, Row, filled, under_header
from bitmine.readers.reading import Reading
from bitmine.readers.source import File
from bitmine.readers.table import Table, plain

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# Two things that Weka allows and the ARFF library doesn't: a comment after a line, and the type date.
_ARFF_COMMENT = re.compile(r"""('(?:\\.|[^'])*'|"(?:\\.|[^"])*")|%.*""")
_ARFF_DATE = re.compile(r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""", re.IGNORECASE)


def format_of(file: File) -> str:
    if file.extension in (".parquet", ".pq") or (file.extension in ("-", "") and file.starts_with(b"PAR1\x15")):
        return "Parquet"
    return "Excel" if file.extension in _WORKBOOKS else "ARFF" if file.extension == ".arff" else "text"


def table_of(file: File, reading: Reading, wanted: Sequence[Any], kind: str) -> AbstractContextManager[Table]:
    """`wanted` are the columns that the caller named, and `kind` is the layout, or "tree"."""
    format = format_of(file)
    if format == "Parquet":
        from bitmine.readers.sql import parquet_table

        reading.refuse("Parquet", "header", "separator", "encoding", "sheet")
        return parquet_table(file, reading, keep_order=kind != "lines")
    if format == "ARFF":
        reading.refuse("ARFF", "header", "separator", "sheet")
        return nullcontext(_arff(file, reading))
    if format == "text" and kind == "lines":
        from bitmine.readers.sql import csv_table

        reading.refuse("a text file", "sheet")
        return csv_table(file, reading, delimited.separator_of(file, reading, wanted, ragged=False))
    rows = rows_of(file, reading, wanted, ragged=False)
    return nullcontext(under_header(file.name, rows, reading, wanted, format == "text", kind))


def rows_of(file: File, reading: Reading, wanted: Sequence[Any], ragged: bool) -> Iterator[Row]:
    """Of a text file or a workbook."""
    if format_of(file) == "Excel":
        reading.refuse("a workbook", "separator", "encoding")
        return _sheet(file, reading.options["sheet"])
    reading.refuse("a text file", "sheet")
    return delimited.rows_of(file, reading, delimited.separator_of(file, reading, wanted, ragged))


def _sheet(file: File, sheet: str | int | None) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file.path) as book:
            names = book.sheet_names if sheet is None else [_sheet_name(book.sheet_names, sheet)]
            sheets = {name: _cells_of(book, name, file.extension != ".ods") for name in names}
    except (CalamineError, OSError) as error:
        raise DataError(f"{file.name} is not a readable workbook ({error}): save it again") from error
    used = [name for name, rows in sheets.items() if any(map(filled, rows))]
    if len(used) > 1:
        raise OptionError(f"{file.name} has the sheets {a_few(used)}: choose one with `sheet`")
    rows = sheets[used[0]] if used else []
    margin = next((at for at, cells in enumerate(zip(*rows, strict=True)) if filled(cells)), 0)
    for line, cells in enumerate(rows, 1):
        yield line, [cell.strip() if isinstance(cell, str) else cell for cell in cells[margin:]]


def _cells_of(book: Any, name: str, has_merges: bool) -> list[list[Any]]:
    """A cell that is merged down several rows, as an order's number often is, belongs to each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _sheet_name(names: list[str], sheet: str | int) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)} | {plain(name): name for name in names}
    if plain(sheet) not in choices:
        raise unknown("sheet", sheet, names)
    return choices[plain(sheet)]


def _arff(file: File, reading: Reading) -> Grid:
    import arff

    line = 0

    def counted() -> Iterator[str]:
        nonlocal line
        for line, text in enumerate(file.lines(reading), 1):  # noqa: B007
            yield (_ARFF_DATE.sub(r"\1string", _ARFF_COMMENT.sub(r"\1", text)) if "%" in text or "@" in text else text)

    def parsed() -> Iterator[Any]:
        try:
            relation = arff.load(counted(), return_type=arff.DENSE_GEN)
            yield [name for name, _ in relation["attributes"]]
            yield from ((line, cells) for cells in relation["data"])
        except DataError:
            raise
        except (arff.ArffException, ValueError) as error:
            raise DataError(f"{file.name}, line {line}: not valid ARFF ({type(error).__name__}): mend it") from error

    rows = parsed()
    return Grid(file.name, next(rows), rows, from_text=False, ragged=False)
