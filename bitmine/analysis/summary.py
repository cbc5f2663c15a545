"""`bitmine.info`: what the data is like, and which threshold to try."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.labels import Label
from bitmine.query.naming import Naming
from bitmine.query.postings import posting_lists
from bitmine.query.resolve import make_query, threshold
from bitmine.readers.trees import as_tree
from bitmine.store.store import Store, as_store
from bitmine.terminal import aligned_rows

LADDER = (90, 80, 50, 20, 10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)  # percent
MOST_PAIRS = 100_000_000  # the ladder ends above a threshold at which more could be frequent
TOP_ITEMS = 10


class Rung(NamedTuple):
    """How many items and pairs are frequent at one threshold."""

    min_support: str
    min_count: int
    items: int
    pairs: int

    def cells(self) -> tuple[str, ...]:
        return self.min_support, *(f"{number:,}" for number in (self.min_count, self.items, self.pairs))


@dataclass(frozen=True, repr=False)
class Summary:
    """What `bitmine.info` found: sizes, the top items, and what is frequent at a ladder of thresholds."""

    baskets: int
    items: int
    lines: int
    customers: int | None
    density: float
    lengths: dict[str, float]  # of the baskets
    top_items: list[tuple[Label, str, int]]  # each with its display name and count
    ladder: list[Rung]

    def facts(self) -> dict[str, str]:
        counts = {"baskets": self.baskets, "items": self.items, "lines": self.lines, "customers": self.customers}
        return {
            **{name: f"{count:,}" for name, count in counts.items() if count is not None},
            "density": f"{100 * self.density:.3g}%",
            "basket length": ", ".join(f"{name} {round(length, 1):,g}" for name, length in self.lengths.items()),
        }

    def __repr__(self) -> str:
        top = [(f"{count:,}", f"{count / self.baskets:.2%}", name) for _, name, count in self.top_items]
        ladder = [rung.cells() for rung in self.ladder]
        sections = (
            aligned_rows(list(self.facts().items()), 0),
            aligned_rows([("count", "support", "top items"), *top], 2),
            aligned_rows([("min support", "min count", "frequent items", "frequent pairs"), *ladder], 4),
        )
        return "\n\n".join(map("\n".join, sections))


def info(data: object, tree: object = None) -> Summary:
    """Density, basket lengths, top items, and how many items and pairs are frequent at a ladder of thresholds.

    A `tree` lends its display names.
    """
    store, tree = as_store(data), None if tree is None else as_tree(tree)
    lengths = np.zeros(max(len(store), 1), np.int32)
    np.add.at(lengths, store.all_tids(), np.int32(1))
    lines, customers = int(store.counts.sum()), store.details.customers
    top = np.argsort(-store.counts, kind="stable")[:TOP_ITEMS]
    naming = Naming.of(store, tree)
    shortest, median, longest = np.percentile(lengths, [0, 50, 100]).tolist()
    return Summary(
        baskets=len(store),
        items=len(store.items),
        lines=lines,
        customers=None if customers is None else len(customers.labels),
        density=lines / max(len(store) * len(store.items), 1),
        lengths={"shortest": shortest, "median": median, "mean": float(lengths.mean()), "longest": longest},
        top_items=[
            (item, naming.name_of(item), count)
            for item, count in zip(store.labels[top], store.counts[top].tolist(), strict=True)
        ],
        ladder=_ladder(store, lengths),
    )


def _ladder(store: Store, lengths: Array) -> list[Rung]:
    pairs_in_baskets = float(lengths @ lengths.astype(float)) / 2
    supports: dict[int, str] = {}
    for percent in LADDER:
        count = threshold(len(store), f"{percent}%", None)
        items = np.count_nonzero(store.counts >= count)
        if supports and (count < 2 or min(items * items / 2, pairs_in_baskets / count) > MOST_PAIRS):
            break
        if not items:  # of the rungs with nothing, the lowest says it all
            supports.clear()
        supports.setdefault(count, f"{percent}%")
    query = make_query(store, "maximal", {"min_count": min(supports)})
    pairs = posting_lists(query, query.min_count).counts
    return [
        Rung(support, count, int(np.count_nonzero(store.counts >= count)), int(np.count_nonzero(pairs >= count)))
        for count, support in supports.items()
    ]
