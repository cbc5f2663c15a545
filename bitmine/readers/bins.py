"""Numeric columns of a table, cut into ranges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, OptionError, whole_number
from bitmine.labels import BLANK, Column, label_of
from bitmine.readers.lines import Edges
from bitmine.readers.numbers import numbers_of, sifted
from bitmine.readers.reading import Reading
from bitmine.readers.table import Table

MOST_VALUES = 50  # of a numeric column that is taken for categorical without a look


def counts_bins(bins: object) -> bool:
    """Whether some edges are left for the data to decide."""
    rules = bins.values() if isinstance(bins, Mapping) else [bins]
    return any(rule is not None and not isinstance(rule, Iterable) for rule in rules)


class Binning:
    def __init__(self, table: Table, positions: Sequence[int], reading: Reading) -> None:
        self._table, self._decimal, bins = table, reading.options["decimal"], reading.options["bins"]
        self._count = None if bins is None or isinstance(bins, Mapping) else whole_number("bins", bins)
        named = bins.items() if isinstance(bins, Mapping) else ()
        self._rules = {table.find(name): _checked(name, rule) for name, rule in named}
        self._edges: dict[str, list[float] | None] = {}
        for at in self._rules.keys() - set(positions):
            raise OptionError(f"`bins` names {table.names[at]!r}, which gives no items: leave it out")

    def applied(self, position: int, cells: Column) -> Column:
        """The column with ranges for labels, if it is to have them."""
        name, rule = str(self._table.names[position]), self._rules.get(position, self._count)
        if rule is None:
            if position in self._rules:
                self._edges[name] = None
            elif len(cells.labels) > MOST_VALUES:
                self._refuse_continuous(name, cells)
            return cells
        numbers = numbers_of(cells.labels, f"the column {name!r}", self._decimal, self._table.separator)
        if numbers is None:
            some, strays = sifted(cells.labels, self._decimal)
            if position in self._rules or len(some) > 2 * len(strays):
                raise DataError(
                    f"{self._table.name}: {strays[0]!r} in the column {name!r} is not a number, so it has no bin: "
                    "mend it, or give `bins` for the other columns by name"
                )
        if numbers is None or (position not in self._rules and np.isnan(numbers).all()):
            return cells
        values = np.append(numbers, np.nan)[cells.codes]
        edges = self._edges[name] = rule if isinstance(rule, list) else _equally_filled(values, rule)
        codes = np.where(np.isnan(values), BLANK, np.searchsorted(edges, values, "right")).astype(np.int32)
        ends = pairwise(["-inf", *map(label_of, edges), "inf"])
        return Column(codes, [f"{'(' if low == '-inf' else '['}{low}, {high})" for low, high in ends])

    def finished(self) -> Edges:
        if self._count and not self._edges:
            raise OptionError(f"{self._table.name} has no numeric column for `bins`: leave it out")
        return self._edges

    def _refuse_continuous(self, name: str, cells: Column) -> None:
        numbers, strays = sifted(cells.labels, self._decimal)
        mostly_unique = 2 * len(numbers) > np.count_nonzero(cells.codes != BLANK)
        if len(numbers) > max(MOST_VALUES, 9 * len(strays)) and (mostly_unique or (numbers % 1 > 0).any()):
            raise DataError(
                f"{self._table.name}: the column {name!r} has {len(numbers):,} different numbers, and each would "
                "be an item. Cut it into ranges with `bins` (where None keeps its values), or name it in `ignore`"
            )


def _checked(name: object, rule: object) -> int | list[float] | None:
    if rule is None or isinstance(rule, str) or not isinstance(rule, Iterable):
        return None if rule is None else whole_number("bins", rule)
    try:
        edges = np.array(list(rule), float)
    except (TypeError, ValueError):
        edges = np.array([np.nan])
    if edges.ndim != 1 or np.isnan(edges).any() or (edges[1:] < edges[:-1]).any():
        raise OptionError(f"the edges for {name!r} in `bins` must be ascending numbers, not {rule!r:.80}")
    return np.unique(edges[np.isfinite(edges)]).tolist()


def _equally_filled(values: Array, count: int) -> list[float]:
    """Each edge is the least value of a bin, so equal values stay together."""
    known = np.sort(values[~np.isnan(values)])
    count = min(count, len(known))
    edges = np.unique(known[np.arange(1, count) * len(known) // max(count, 1)])
    return edges[edges > known[:1]].tolist() if len(edges) else []
