"""The columns that the caller gave a role, from which every layout gets its ids, customers and attributes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, OptionError
from bitmine.labels import BLANK, Column, zipped
from bitmine.readers.attributes import for_each_basket, settled, typed
from bitmine.readers.cells import Cells, Purpose, as_column, retyped, taken
from bitmine.readers.lines import Attribute, Baskets, Lines, customers_of
from bitmine.readers.reading import NAMING, Reading
from bitmine.readers.table import Ask, Table, plain

Role = tuple[str, object]  # an option, and the column that it names

_PURPOSES: dict[str, Purpose] = {"item": "items", "value": "measures", "attributes": "measures", "keep": "measures"}


def tested(reading: Reading) -> list[str]:
    """The columns that `keep` looks at."""
    if not reading.given("keep"):
        return []
    from bitmine.readers.conditions import columns_in

    return columns_in(reading.options["keep"])


class Roles:
    """Their rows are narrowed together, and each column is given up once it is used, to spare memory."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self._table, self._reading = table, reading
        roles = [(option, name) for option in NAMING for name in reading.columns(option)]
        roles += [("keep", name) for name in tested(reading)]
        self.asks = {role: Ask(table.find(role[1]), _PURPOSES.get(role[0], "labels")) for role in roles}
        self.size = 0
        self.cells: dict[Role, Cells] = {}
        attributes = list(map(plain, reading.columns("attributes")))
        if len(set(attributes)) < len(attributes):
            raise OptionError("`attributes` names a column twice: name each once")

    def positions(self) -> set[int]:
        """Of the columns that are no items. One that `keep` merely looks at still is."""
        return {ask.position for (option, _), ask in self.asks.items() if option != "keep"}

    def load(self, size: int, cells: Iterable[Cells]) -> None:
        self.size, self.cells = size, dict(zip(self.asks, cells, strict=True))

    def peek(self, option: str) -> list[Cells]:
        return [cells for (role, _), cells in self.cells.items() if role == option]

    def pop(self, option: str) -> dict[object, Cells]:
        return {name: self.cells.pop((role, name)) for role, name in list(self.cells) if role == option}

    def narrow(self, kept: Array) -> None:
        self.size = int(np.count_nonzero(kept))
        for role in self.cells:
            cells = taken(self.cells[role], kept)
            is_text = self._table.from_text and isinstance(cells, Column)
            self.cells[role] = retyped(as_column(cells)) if is_text else cells

    def apply_keep(self) -> Array | None:
        """Narrow to the rows that pass, and return which those were."""
        condition = self._reading.options["keep"]
        if condition is None:
            return None
        from bitmine.readers.conditions import passing

        kept = passing(condition, self.size, {name: settled(each) for name, each in self._typed("keep")})
        self._reading.left_out["failing `keep`"] += self.size - int(np.count_nonzero(kept))
        self.narrow(kept)
        return kept

    def keys(self) -> Column | None:
        parts: Sequence[Cells] = list(self.pop("basket").values())
        return zipped(list(map(as_column, parts))) if parts else None

    def lines(self, keys: Column | None, baskets: Array, items: Column) -> Lines:
        """`keys` has the basket of each row. Without them, each row is a basket."""
        places = np.arange(self.size, dtype=np.int32) if keys is None else keys.codes
        size, ids = (self.size, []) if keys is None else (len(keys.labels), keys.labels)
        customers = [customers_of(size, places, as_column(each), ids) for each in self.pop("customer").values()]
        attributes = {name: for_each_basket(each, name, places, size, ids) for name, each in self._typed("attributes")}
        return Lines(size, baskets, items, Baskets(ids, *customers), attributes=attributes)

    def lines_by_row(self, rows: Array, items: Column) -> Lines:
        """For the layouts with a basket to a row: `rows[n]` holds item n."""
        keys = self.keys()
        for row in () if keys is None else np.flatnonzero(keys.codes == BLANK)[:1]:
            raise DataError(f"basket {row + 1:,} has no id in the `basket` column: fill it in, or leave `basket` out")
        return self.lines(keys, rows if keys is None else keys.codes[rows], items)

    def _typed(self, option: str) -> Iterable[tuple[str, Attribute]]:
        for name, cells in self.pop(option).items():
            yield str(name), typed(cells, str(name), self._reading, self._table.separator)
