"""The sets of a page, as its cards show them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bitmine.page.wording import roughly
from bitmine.results.itemsets import Itemsets


class Figure(NamedTuple):
    label: str
    order: str  # what the reader is offered, to sort by it
    written: Callable[[float], str]
    minor: bool = False


FIGURES = {
    "count": Figure("baskets", "Most baskets", "{:,}".format),
    "customers": Figure("customers", "Most customers", "{:,}".format),
    "lift": Figure("vs. chance", "Furthest above chance", lambda lift: f"{roughly(lift)}×"),  # noqa: RUF001
    "surprise": Figure("Evidence", "Strongest evidence", roughly, minor=True),
    "score": Figure("Variety", "Most variety", "{:.0%}".format, minor=True),
    "value": Figure("Value", "Highest value", roughly, minor=True),
}
_DOUBTS = {True: "", False: "May be chance", None: "Too large to test: may be chance"}


class Bundle(NamedTuple):
    items: tuple[int, ...]  # positions in the store, until a catalogue numbers them
    doubt: str  # empty if it is significant
    numbers: tuple[float, ...]  # to sort by
    texts: tuple[str, ...]


def figures_in(sets: Itemsets) -> dict[str, Figure]:
    return {name: figure for name, figure in FIGURES.items() if name == "count" or name in sets.figures}


def bundles_of(sets: Itemsets) -> list[Bundle]:
    columns, figures = {"count": sets.counts, **sets.figures}, figures_in(sets)
    numbers = zip(*(np.nan_to_num(columns[name]).round(4).tolist() for name in figures), strict=True)
    texts = zip(*(map(figure.written, columns[name].tolist()) for name, figure in figures.items()), strict=True)
    doubts = map(_DOUBTS.__getitem__, columns["significant"].tolist())
    return list(map(Bundle, map(tuple, sets.sets.sets()), doubts, numbers, texts))
