"""Results as an Excel workbook for people: a sheet of rows, and one that says how they were made."""

from __future__ import annotations

import datetime
import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import xlsxwriter  # type: ignore[import-untyped]

from bitmine.errors import DataError, OptionError
from bitmine.writers.about import Fact, about
from bitmine.writers.table import Columns, Export, Lists, Table

MOST_ROWS = (1 << 20) - 1  # below the header
MOST_CHARACTERS = 32_767  # in a cell
UNDATED = datetime.datetime(1980, 1, 1)  # as the files in the archive are, so that a result always gives the same bytes

_NUMBER_FORMATS = {
    **dict.fromkeys(("count", "other_count", "customers"), "#,##0"),
    **dict.fromkeys(("support", "other_support", "antecedent_support", "consequent_support"), "0.000%"),
    **dict.fromkeys(("expected", "lift", "value", "surprise", "strength"), "#,##0.00"),
    "p_value": "0.00E+00",
}


def write(export: Export, file: BinaryIO) -> None:
    """Rows go to a temporary file one by one, so memory holds no cells."""
    chunks, empty = _within_limit(export), export.empty
    separator, complete = _separator(empty), export.complete() if export.complete else empty.complete
    with TemporaryDirectory(prefix="bitmine-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "result.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"created": UNDATED})
        try:
            _add_rows(book, empty, chunks, separator)
            _add_about(book, about(empty, sum(map(len, chunks)), complete, separator))
            book.close()
        except UnicodeError as error:
            raise DataError(f"a workbook can't hold one of the labels ({error}): use jsonl or csv") from error
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        with open(path, "rb") as finished:
            shutil.copyfileobj(finished, file)


def _within_limit(export: Export) -> list[Table]:
    """Counted before the first cell is written, which is the slow part."""
    chunks, rows = [], 0
    for chunk in export.chunks():
        chunks.append(chunk)
        if (rows := rows + len(chunk)) > MOST_ROWS:
            raise OptionError(
                f"a workbook holds at most {MOST_ROWS:,} rows, and there are more {chunk.noun}s: "
                "write csv or parquet, or ask for fewer"
            )
    return chunks


def _separator(table: Table) -> str:
    """Between the items in a cell: one that no item holds."""
    text = "".join(map(str, [*table.words(False), *(table.words(True) if table.naming else ())]))
    return next((separator for separator in (", ", "; ", " | ") if separator.strip() not in text), "\n")


def _names_first(table: Table) -> Columns:
    columns = table.columns()
    return {name: column for name, column in columns.items() if isinstance(column, Lists) and column.named} | columns


def _add_rows(book: xlsxwriter.Workbook, empty: Table, chunks: list[Table], separator: str) -> None:
    sheet, columns = book.add_worksheet(f"{empty.noun.title()}s"), _names_first(empty)
    for at, (name, column) in enumerate(columns.items()):
        if isinstance(column, Lists):
            width, style = 24 if empty.naming and not column.named else 48, {"num_format": "@", "text_wrap": True}
        else:
            width, style = max(len(name) + 4, 12), {"num_format": _NUMBER_FORMATS.get(name, "0.0000")}
        sheet.set_column(at, at, width, book.add_format({**style, "valign": "top"}))
    sheet.write_row(0, 0, columns, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, sum(map(len, chunks)), len(columns) - 1)
    for row, cells in enumerate(_rows(chunks, separator), 1):
        for at, cell in enumerate(cells):
            _put(sheet, row, at, cell)


def _rows(chunks: list[Table], separator: str) -> Iterator[tuple[Fact, ...]]:
    for chunk in chunks:
        columns = _names_first(chunk).values()
        cells = (chunk.cells(column, lambda words: separator.join(map(str, words))) for column in columns)
        yield from zip(*cells, strict=True)


def _add_about(book: xlsxwriter.Workbook, facts: list[tuple[str, Fact]]) -> None:
    sheet = book.add_worksheet("About")
    sheet.set_column(0, 0, 28, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 100, book.add_format({"align": "left", "valign": "top", "text_wrap": True}))
    for row, cells in enumerate(facts):
        for at, cell in enumerate(cells):
            _put(sheet, row, at, cell)


def _put(sheet: xlsxwriter.worksheet.Worksheet, row: int, column: int, cell: Fact) -> None:
    """By its type, for `sheet.write` would make a formula or a link of text that looks like one."""
    if isinstance(cell, str):
        if sheet.write_string(row, column, cell):
            raise OptionError(
                f"a workbook's cell holds at most {MOST_CHARACTERS:,} characters, and one in row {row + 1:,} has "
                "more: write csv or parquet"
            )
    elif isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif cell is not None:
        sheet.write_number(row, column, cell) if math.isfinite(cell) else sheet.write_string(row, column, str(cell))
