"""The rows of a sheet in an Excel or OpenDocument workbook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bitmine.errors import DataError, OptionError, a_few, unknown
from bitmine.readers.grid import Row, filled
from bitmine.readers.source import File
from bitmine.readers.table import plain

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def rows_of(file: File, sheet: str | int | None) -> Iterator[Row]:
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


def _cells_of(book: CalamineWorkbook, name: str, has_merges: bool) -> Sequence[Sequence[object]]:
    """A cell that is merged down several rows, as an order's number often is, belongs to each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _sheet_name(names: list[str], sheet: str | int) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)} | {plain(name): name for name in names}
    if plain(sheet) not in choices:
        raise unknown("sheet", sheet, names)
    return choices[plain(sheet)]
