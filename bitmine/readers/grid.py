"""A table from rows of cells, as a CSV file or a sheet has them: perhaps under a title, perhaps headless."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from bitmine.errors import DataError, a_few
from bitmine.readers.cells import cells_of
from bitmine.readers.reading import EMPTY, REPEATED, TITLE, Reading
from bitmine.readers.table import Ask, Block, Table, plain

Row = tuple[int, Sequence[object]]  # its line number, and its cells

HEAD_ROWS = 200
BLOCK_CELLS = 1 << 19

YES = {"1", "1.0", "true", "t", "yes", "y", "x"}
NO = {"0", "0.0", "false", "f", "no", "n", "?"}


class Grid(Table):
    header_line = 0
    unit = "line"  # what the rows' numbers count

    def __init__(self, name: str, names: list[object], rows: Iterator[Row], from_text: bool, ragged: bool) -> None:
        self.name, self.names, self.from_text = name, names, from_text
        self._rows, self._ragged = rows, ragged

    def first_rows(self) -> list[Sequence[object]]:
        return [cells for _, cells in islice(self._rows, 2)]

    def blocks(self, asks: Sequence[Ask]) -> Iterator[Block]:
        width = len(self.names)
        while rows := list(islice(self._rows, max(256, BLOCK_CELLS // max(width, 1)))):
            flat: list[object] = []
            for line, cells in rows:
                flat += cells if len(cells) == width else self._fit(line, cells)
            columns = (cells_of(flat[at::width], purpose, self.from_text) for at, purpose in asks)
            yield Block(len(rows), columns, partial(self._where, rows))

    def _where(self, rows: Sequence[Row], row: int) -> str:
        return f"{self.name}, {self.unit} {rows[row][0]}"

    def _fit(self, line: int, cells: Sequence[object]) -> list[object]:
        width = len(self.names)
        if filled(cells[width:]) or (len(cells) < width and not self._ragged):
            raise DataError(
                f"{self.name}, line {line}: {len(cells)} cells where the table has {width} columns: "
                "mend the row, or check the quotes and the `separator`"
            )
        return [*cells[:width], *[""] * (width - len(cells))]


def filled(cells: Sequence[object]) -> list[object]:
    return [cell for cell in cells if (cell.strip() if isinstance(cell, str) else cell is not None)]


def without_empty(rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        if (cells and isinstance(cells[0], str) and cells[0].strip()) or filled(cells):
            yield row
        else:
            reading.left_out[EMPTY] += 1


def without_repeats(rows: Iterable[Row], header: Sequence[object], reading: Reading) -> Iterator[Row]:
    """Files that were joined end to end repeat their header. One of numbers, or of true and false, could be data."""
    titles = list(map(plain, header))
    at = next(
        (at for at, title in enumerate(titles) if len(title) > 1 and title[0].isalpha() and title not in YES | NO), None
    )
    spellings = () if at is None else {header[at], f"{header[at]} ", titles[at], titles[at].upper(), titles[at].title()}
    for row in rows:
        cells = row[1]
        if at is not None and at < len(cells) and cells[at] in spellings and list(map(plain, cells)) == titles:
            reading.left_out[REPEATED] += 1
        else:
            yield row


def _with_blank_rows(rows: Iterable[Row], width: int, noted: list[int], reading: Reading) -> Iterator[Row]:
    """Keep, and note, the blank rows that have all their cells and are not at the end."""
    waiting: list[Row] = []
    done = 0
    for row in rows:
        if filled(row[1][:1]) or filled(row[1]):
            noted += range(done, done + len(waiting))
            done += len(waiting) + 1
            yield from (*waiting, row)
            waiting = []
        elif len(row[1]) >= width:
            waiting.append(row)
        else:
            reading.left_out[EMPTY] += 1
    reading.left_out[EMPTY] += len(waiting)


def under_header(
    name: str, rows: Iterator[Row], reading: Reading, wanted: Sequence[object], separator: str | None, kind: str
) -> Grid:
    """The table among `rows`, of which the caller named the `wanted` columns. `kind` is its layout, or "tree".

    Rows with a `separator` are the text of a file.
    """
    head, used = _head_of(rows)
    if not used:
        raise DataError(f"{name} is empty: check the file")
    at = find_header(name, [head[row][1] for row in used], reading.options["header"], wanted, kind)
    first = used[0] if at is None else used[at] + 1
    reading.left_out[TITLE] += at or 0
    reading.left_out[EMPTY] += first - (0 if at is None else at + 1)
    body: Iterator[Row] = chain(head[first:], rows)
    if at is None:
        names: list[object] = [str(number + 1) for number in range(max(len(head[row][1]) for row in used))]
    else:
        names = [cell.strip() if isinstance(cell, str) else cell for cell in head[used[at]][1]]
        body = without_repeats(body, names, reading)
    blank_rows: list[int] = []
    body = _with_blank_rows(body, len(names), blank_rows, reading) if kind == "onehot" else without_empty(body, reading)
    grid = Grid(name, names, body, separator is not None, ragged=kind == "tree")
    grid.separator = separator
    grid.header_line, grid.blank_rows = 0 if at is None else head[used[at]][0], blank_rows
    return grid


def _head_of(rows: Iterator[Row]) -> tuple[list[Row], list[int]]:
    """The first rows, and which of them are not empty."""
    head: list[Row] = []
    used: list[int] = []
    while len(used) < HEAD_ROWS and (row := next(rows, None)):
        used += [len(head)] if filled(row[1]) else []
        head.append(row)
    return head, used


def is_number(name: object) -> bool:
    """Without a header, a column is called by its number."""
    return str(name).isdecimal()


def row_naming(rows: Sequence[Sequence[object]], wanted: Sequence[object]) -> int | None:
    """The first row that holds all the `wanted` names."""
    names = set(map(plain, wanted))
    return next((at for at, cells in enumerate(rows) if names <= set(map(plain, cells))), None)


def find_header(
    name: str, rows: Sequence[Sequence[object]], header: bool | None, wanted: Sequence[object], kind: str
) -> int | None:
    """Which of the first rows is the header, if any. A title above it fills one cell, or far fewer."""
    if header is False:
        return None
    if wanted and all(map(is_number, wanted)) and not header:  # a row of data may hold those numbers too
        if list(map(plain, rows[0])) == list(map(str, range(len(rows[0])))) and kind != "lines":
            return 0
        if kind == "lines" and "0" not in map(str, wanted):
            raise DataError(f"{name}: can't tell whether {a_few(rows[0])} is a header or data: set `header`")
        wanted = wanted if kind == "lines" else ()
    named = row_naming(rows, wanted) if wanted else None
    if named is not None:
        return named
    widest = max(len(filled(cells)) for cells in rows)
    first = next(at for at, cells in enumerate(rows) if not _is_title(cells, widest))
    if header or wanted or kind == "onehot":
        return first
    cells = list(map(plain, rows[first]))
    below = [list(map(plain, row)) for row in rows[first + 1 :]]
    others = [row for row in below if row != cells]
    if len(cells) > 1 and cells in below and len(others) > 3 and not set(cells) & set(chain.from_iterable(others)):
        raise DataError(f"{name}: can't tell whether {a_few(rows[first])}, which recurs, is a header: set `header`")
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


def _is_title(cells: Sequence[object], widest: int) -> bool:
    count = len(filled(cells))
    return bool(filled(cells[:1])) and count < widest and (count == 1 or 2 * count < widest)
