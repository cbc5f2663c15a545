"""A table from rows of cells, as a CSV file or a sheet has them: perhaps under a title, perhaps headless."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from bitmine.errors import DataError, a_few
from bitmine.labels import column_of
from bitmine.readers.reading import EMPTY, TITLE, Reading
from bitmine.readers.table import Block, Table, plain

Row = tuple[int, Sequence[Any]]  # its line number, and its cells

HEAD_ROWS = 200
BLOCK_CELLS = 1 << 19


class Grid(Table):
    header_line = 0

    def __init__(self, name: str, names: list[Any], rows: Iterator[Row], from_text: bool, ragged: bool) -> None:
        self.name, self.names, self.from_text = name, names, from_text
        self._rows, self._ragged = rows, ragged

    def blocks(self, positions: Sequence[int]) -> Iterator[Block]:
        width = len(self.names)
        while rows := list(islice(self._rows, max(256, BLOCK_CELLS // max(width, 1)))):
            flat: list[Any] = []
            for line, cells in rows:
                flat += cells if len(cells) == width else self._fit(line, cells)
            columns = (column_of(flat[at::width], from_text=self.from_text) for at in positions)
            yield Block(len(rows), columns, lambda row, rows=rows: f"{self.name}, line {rows[row][0]}")  # type: ignore[misc]

    def values(self, position: int) -> list[Any]:
        return [self._fit(line, cells)[position] for line, cells in self._rows]

    def _fit(self, line: int, cells: Sequence[Any]) -> list[Any]:
        width = len(self.names)
        if filled(cells[width:]) or (len(cells) < width and not self._ragged):
            raise DataError(
                f"{self.name}, line {line}: {len(cells)} cells where the table has {width} columns: "
                "mend the row, or check the quotes and the `separator`"
            )
        return [*cells[:width], *[""] * (width - len(cells))]


def filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if (cell.strip() if isinstance(cell, str) else cell is not None)]


def without_empty(rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        if (cells and isinstance(cells[0], str) and cells[0].strip()) or filled(cells):
            yield row
        else:
            reading.left_out[EMPTY] += 1


def under_header(
    name: str, rows: Iterator[Row], reading: Reading, wanted: Sequence[Any], from_text: bool, kind: str
) -> Grid:
    """The table among `rows`, of which the caller named the `wanted` columns. `kind` is its layout, or "tree"."""
    rows = without_empty(rows, reading)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise DataError(f"{name} is empty: check the file")
    at = find_header(name, [cells for _, cells in head], reading.options["header"], wanted, kind)
    if at is None:
        names: list[Any] = [str(number + 1) for number in range(max(len(cells) for _, cells in head))]
    else:
        names = [cell.strip() if isinstance(cell, str) else cell for cell in head[at][1]]
        reading.left_out[TITLE] += at
    body = chain(head[0 if at is None else at + 1 :], rows)
    grid = Grid(name, names, body, from_text, ragged=kind == "tree")
    grid.header_line = 0 if at is None else head[at][0]
    return grid


def row_naming(rows: Sequence[Sequence[Any]], wanted: Sequence[Any]) -> int | None:
    """The first row that holds all the `wanted` names."""
    names = set(map(plain, wanted))
    return next((at for at, cells in enumerate(rows) if names <= set(map(plain, cells))), None)


def find_header(
    name: str, rows: Sequence[Sequence[Any]], header: bool | None, wanted: Sequence[Any], kind: str
) -> int | None:
    """Which of the first rows is the header, if any. A title above it fills one cell, or far fewer."""
    if header is False:
        return None
    named = row_naming(rows, wanted) if wanted else None
    if named is not None:
        return named
    widest = max(len(filled(cells)) for cells in rows)
    first = next(at for at, cells in enumerate(rows) if not _is_title(cells, widest))
    if header or wanted or kind == "onehot":
        return first
    cells = list(map(plain, rows[first]))
    below = [list(map(plain, row)) for row in rows[first + 1 :]]
    if kind == "tree":  # a category comes up again, and no column is called by a number
        again = set(chain.from_iterable(below))
        looks_like_data = cells[0].removesuffix(".0").isdigit() or any(cell in again for cell in cells if cell)
        if not looks_like_data:
            return first
        doubtful = first > 0 or (not cells[0].removesuffix(".0").isdigit() and not again & set(cells[1:2]))
    else:
        recurring = sum(any(row[at : at + 1] == [cell] for row in below) for at, cell in enumerate(cells) if cell)
        if not recurring:
            return first
        doubtful = first > 0 or 2 * recurring <= len(cells)
    if doubtful:
        raise DataError(f"{name}: can't tell whether {a_few(rows[first])} is a header or data: set `header`")
    return None


def _is_title(cells: Sequence[Any], widest: int) -> bool:
    count = len(filled(cells))
    return bool(filled(cells[:1])) and count < widest and (count == 1 or 2 * count < widest)
