"""Tables with an `item` column: an order line to a row, or a whole basket in each cell."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, OptionError
from bitmine.labels import BLANK, Column, Label
from bitmine.readers.cells import Cells, Lists, as_column, rows_of_items
from bitmine.readers.lines import Lines, agreed
from bitmine.readers.reading import EMPTY, REPEATED, Reading
from bitmine.readers.roles import Roles
from bitmine.readers.splitting import refuse_lists, split
from bitmine.readers.table import Table

_BOTH = "order lines need both a `basket` and an `item` column"


def from_item_column(table: Table, layout: str, reading: Reading) -> Lines:
    if not reading.given("item") or (layout == "lines" and not reading.given("basket")):
        raise OptionError(_BOTH)
    reading.refuse("data whose `item` column is named", "ignore")
    roles = Roles(table, reading)
    roles.load(*table.whole(list(roles.asks.values())))
    if table.from_text and reading.options["header"] is not False:
        _drop_headers(table, roles, reading)
    roles.apply_keep()
    [cells], separator = roles.peek("item"), reading.options["item_separator"]
    if isinstance(cells, Lists):
        reading.refuse("a column of lists", "item_separator")
    elif separator or (separator == "" and not reading.given("basket")):
        cells = split(as_column(cells), separator)
    elif reading.given("basket"):
        del cells
        return _from_order_lines(table, roles, reading)
    elif as_column(cells).labels:
        raise OptionError(f"{_BOTH}. If each cell holds a whole basket, give its `item_separator`")
    else:
        cells = split(as_column(cells), "")
    reading.refuse("a whole basket in each cell", "name", "value")
    return roles.lines_by_row(rows_of_items(cells), cells.items)


def _from_order_lines(table: Table, roles: Roles, reading: Reading) -> Lines:
    _drop_incomplete(roles, reading)
    keys, items = roles.keys(), as_column(*roles.pop("item").values())
    assert keys is not None
    if len(keys.labels) == len(keys.codes) and not reading.given("item_separator"):
        refuse_lists(table.name, items)
    names = [_names_of(items, as_column(cells)) for cells in roles.pop("name").values()]
    values = [_values_of(cells, name, table, reading) for name, cells in roles.pop("value").items()]
    lines = roles.lines(keys, keys.codes, items)
    return lines._replace(names=names[0] if names else {}, values=values[0] if values else None)


def _drop_incomplete(roles: Roles, reading: Reading) -> None:
    no_key = np.logical_or.reduce([as_column(part).codes == BLANK for part in roles.peek("basket")])
    no_item = as_column(*roles.peek("item")).codes == BLANK
    if no_key.any() or no_item.any():
        reasons = {EMPTY: no_key & no_item, "without a basket": no_key > no_item, "without an item": no_item > no_key}
        reading.left_out.update({reason: int(rows.sum()) for reason, rows in reasons.items()})
        roles.narrow(~(no_key | no_item))


def _drop_headers(table: Table, roles: Roles, reading: Reading) -> None:
    """Files that were joined end to end repeat their header, and may not agree on it."""
    keys = {ask.position: roles.cells[role] for role, ask in roles.asks.items() if role[0] in ("basket", "item")}
    columns = {str(table.names[at]): as_column(cells) for at, cells in keys.items()}
    spellings = {each for name in map(str, table.names) for each in (name, name.lower(), name.upper(), name.title())}
    found = {name: _codes_of(spellings, column) for name, column in columns.items()}
    if not all(found.values()):
        return
    headers = np.logical_and.reduce([np.isin(columns[name].codes, codes) for name, codes in found.items()])
    for name, column in columns.items():
        strays = [label for label in column.take(headers).labels if label.casefold() != name.casefold()]
        if strays and len(columns) > 1:
            raise DataError(
                f"{table.name} has a second header, with {strays[0]!r} in the place of {name!r}: "
                "give the files that were joined as a list"
            )
        headers &= np.isin(column.codes, _codes_of(spellings - set(strays), column))
    reading.left_out[REPEATED] += int(headers.sum())
    roles.narrow(~headers)


def _codes_of(texts: set[str], column: Column) -> list[int]:
    labels = column.labels if column.labels and isinstance(column.labels[0], str) else []
    return [at for text in texts if labels[(at := bisect_left(labels, text)) : at + 1] == [text]]


def _names_of(items: Column, names: Column) -> dict[Label, str]:
    """An item with several names gets its most common one, or the first of those."""
    codes, clash = agreed(len(items.labels), items.codes, names.codes, BLANK)
    if clash is not None:
        named = names.codes != BLANK
        pairs, uses = np.unique(items.codes[named].astype(np.int64) << 32 | names.codes[named], return_counts=True)
        pairs = pairs[np.lexsort((-uses, pairs >> 32))]
        owners, best = np.unique(pairs >> 32, return_index=True)
        codes[owners] = pairs[best] & 0xFFFF_FFFF
    titles = zip(items.labels, Column(codes, names.labels).cells(), strict=True)
    return {item: str(name) for item, name in titles if name is not None}


def _values_of(cells: Cells, name: object, table: Table, reading: Reading) -> Array:
    """A blank counts as 0."""
    from bitmine.readers.numbers import numbers_of, sifted

    decimal, column = reading.options["decimal"], f"the `value` column {name!r}"
    if not isinstance(cells, np.ndarray):
        codes, labels = as_column(cells)
        numbers = numbers_of(labels, column, decimal, table.separator)
        if numbers is None:
            raise DataError(f"{table.name}: {sifted(labels, decimal)[1][0]!r} in {column} is not a number: mend it")
        cells = np.append(numbers, 0)[codes]
    if cells.dtype.kind != "f" or np.isinf(cells).any():
        raise DataError(f"{table.name}: {column} must hold finite numbers: mend it, or name another")
    blank = np.isnan(cells)
    return np.where(blank, 0, cells) if blank.any() else cells
