"""Order lines, each a basket and an item: what every source comes down to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, Label

# Kernels address lines and baskets together with signed 32-bit numbers.
MAX_BASKETS = 500_000_000
MAX_LINES = 1_500_000_000
MAX_ITEMS = 50_000_000
MAX_LABEL_LENGTH = 10_000


@dataclass(frozen=True)
class Baskets:
    """What is known of the baskets besides their items."""

    ids: Sequence[object] = ()  # of the first baskets, ascending; the rest have none
    customers: Column | None = None  # a row for each basket


Attribute = Column | Array  # text or whole numbers, or else floats, moments or times of day
Edges = Mapping[str, list[float] | None]  # of each column's bins, or None if it keeps its values


class Lines(NamedTuple):
    """Of `size` baskets, `baskets[n]` holds the item of row n. Rows may repeat."""

    size: int
    baskets: Array
    items: Column
    details: Baskets = Baskets()
    names: Mapping[Label, str] = {}
    values: Array | None = None  # of each row
    attributes: Mapping[str, Attribute] = {}  # with a row for each basket
    edges: Mapping[str, list[float] | None] = {}


def check_limit(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise DataError(f"the data has over {limit:,} {what}, which is bitmine's limit: split or sample it")


def check_limits(size: int, items: Column) -> None:
    check_limit("baskets", size, MAX_BASKETS)
    check_limit("order lines", len(items.codes), MAX_LINES)
    check_limit("items", len(items.labels), MAX_ITEMS)
    longest = max(items.labels, key=len) if items.labels and isinstance(items.labels[0], str) else ""
    if len(longest) > MAX_LABEL_LENGTH:
        raise DataError(
            f"the item {longest[:40]!r}... is longer than the limit of {MAX_LABEL_LENGTH:,} characters: "
            "check the separator and the item column"
        )


def agreed(size: int, groups: Array, values: Array, blank: float) -> tuple[Array, int | None]:
    """The value of each of `size` groups of rows, and a row that says otherwise, if one does. Blanks don't."""
    known = (values != blank) & (values == values)
    found = np.full(size, blank, values.dtype)
    rows = slice(None) if known.all() else known
    found[groups[rows]] = values[rows]
    clashes = known & (found[groups] != values)
    return found, int(clashes.argmax()) if clashes.any() else None


def customers_of(size: int, baskets: Array, customers: Column, ids: Sequence[object]) -> Column:
    """Each basket's customer, from rows that name one or are blank."""
    codes = customers.codes
    owners, row = agreed(size, baskets, codes, BLANK)
    if row is not None:
        first, second = sorted(customers.labels[code] for code in (codes[row], owners[baskets[row]]))
        raise DataError(
            f"basket {ids[baskets[row]]!r} has two customers, {first!r} and {second!r}: "
            "if ids repeat between customers, name both columns in `basket`"
        )
    return Column(owners, customers.labels)
