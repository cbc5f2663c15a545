"""Files with a basket to a row, whose rows are as long as their baskets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, a_few
from bitmine.labels import BLANK, Column, label_of
from bitmine.readers.cells import Lists, cells_of, lists_of, retyped, rows_of_items
from bitmine.readers.grid import HEAD_ROWS, Grid, Row, filled, is_number, row_naming, without_empty, without_repeats
from bitmine.readers.lines import Lines
from bitmine.readers.reading import TITLE, Reading
from bitmine.readers.roles import Roles, tested
from bitmine.readers.splitting import refuse_lists, split

FEWEST_ROWS = 10  # in which a run of numbers is no accident


def from_rows(name: str, rows: Iterator[Row], reading: Reading, separator: str | None) -> Lines:
    """`separator` is that of a text file, and None for a sheet."""
    rows = without_empty(rows, reading)
    head = list(islice(rows, HEAD_ROWS))
    header = _take_header(name, head, reading)
    rows = without_repeats(chain(head, rows), header, reading) if header else chain(head, rows)
    width = max((len(cells) for _, cells in head), default=0)
    names = [*header, *map(str, range(len(header) + 1, width + 1))]
    table = Grid(name, names, iter(()), from_text=separator is not None, ragged=True)
    table.separator = separator
    roles = Roles(table, reading)
    others = roles.positions() | set(map(table.find, reading.columns("ignore")))
    others |= {0} if header and 0 not in table.without_index() else set()
    if not others and not reading.given("ignore"):
        check_first_column(name, [cells for _, cells in head])
    named: list[list[object]] = [[] for _ in roles.asks]
    positions = [ask.position for ask in roles.asks.values()]
    baskets = _set_apart(rows, positions, named, others) if positions or others else (cells for _, cells in rows)
    lists = lists_of(baskets, table.from_text)
    cells = (cells_of(raw, ask.purpose, table.from_text) for raw, ask in zip(named, roles.asks.values(), strict=True))
    roles.load(len(lists.lengths), cells)
    if (kept := roles.apply_keep()) is not None:
        items = lists.items.take(kept.repeat(lists.lengths))
        lists = Lists(lists.lengths[kept], retyped(items) if table.from_text else items)
    return lines_of_cells(name, roles, rows_of_items(lists), lists.items, reading)


def lines_of_cells(name: str, roles: Roles, rows: Array, cells: Column, reading: Reading) -> Lines:
    """A cell is an item, unless there is an `item_separator`."""
    if separator := reading.options["item_separator"]:
        lists = split(cells, separator)
        rows, cells = rows.repeat(lists.lengths), lists.items
    elif separator is None and _one_cell_each(rows, cells, roles.size):
        refuse_lists(name, cells.take(cells.codes != BLANK))
    return roles.lines_by_row(rows, cells)


def _one_cell_each(rows: Array, cells: Column, size: int) -> bool:
    used = cells.codes != BLANK
    return bool(np.count_nonzero(used) <= size and np.bincount(rows[used]).max(initial=0) == 1)


def _set_apart(
    rows: Iterator[Row], positions: Sequence[int], named: list[list[object]], others: set[int]
) -> Iterator[list[object]]:
    """Each row's items. Its cells at `positions` are added to the `named` columns."""
    for _, cells in rows:
        for column, at in zip(named, positions, strict=True):
            column.append(cells[at] if at < len(cells) else "")
        yield [cell for at, cell in enumerate(cells) if at not in others]


def _take_header(name: str, head: list[Row], reading: Reading) -> list[object]:
    """There is one only if the caller says so, or names columns."""
    rows = [cells for _, cells in head]
    wanted = [column for column in (*reading.named, *tested(reading)) if not is_number(column)]
    if not rows or reading.options["header"] is False:
        return []
    if not wanted and not reading.options["header"]:
        if _numbers_the_columns(rows):
            raise DataError(f"{name}: the first row, {a_few(rows[0])}, seems to number the columns: set `header`")
        return []
    at = (row_naming(rows, wanted) if wanted else 0) or 0
    reading.left_out.update({TITLE: at, "as the header": 1})
    del head[: at + 1]
    return [cell.strip() if isinstance(cell, str) else cell for cell in rows[at]]


def _numbers_the_columns(rows: Sequence[Sequence[object]]) -> bool:
    """As 0,1,2 or V1,V2,V3 do, above rows of other text."""
    first, below = _texts(filled(rows[0])), {text for cells in rows[1:] for text in _texts(filled(cells))}
    stem = re.sub(r"\d+$", "", first[0])
    if not any(first == [f"{stem}{start + at}" for at in range(len(first))] for start in (0, 1)):
        return False
    spans_all = len(rows[0]) >= max(len(filled(cells)) for cells in rows)
    if stem:
        return spans_all and len(first) > 1 and bool(below) and not any(text.startswith(stem) for text in below)
    return spans_all and 2 * sum(not is_number(text) for text in below) >= len(below) > 0


def check_first_column(name: str, rows: Sequence[Sequence[object]]) -> None:
    """Of the first rows. An id or a length before each basket would pass for an item."""
    firsts, lengths = _texts([cells[0] for cells in rows]), [len(filled(cells)) - 1 for cells in rows]
    if len(rows) < FEWEST_ROWS or not any(lengths) or not all(map(is_number, firsts)):
        return
    numbers = list(map(int, firsts))
    are_ids = numbers == list(range(numbers[0], numbers[0] + len(rows)))
    if are_ids or numbers in (lengths, [length + 1 for length in lengths]):
        raise DataError(
            f"{name}: the first column {'numbers the rows' if are_ids else 'counts the cells of each row'}. Name it in "
            "`basket` or `ignore` (without a header it is 1). If it does hold items, give an empty `ignore`"
        )


def _texts(cells: Sequence[object]) -> list[str]:
    return [str(label_of(cell)).strip() for cell in cells]
