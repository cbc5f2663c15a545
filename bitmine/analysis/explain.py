"""`bitmine.explain`: why a set ranks as it does, and which baskets are behind it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from bitmine.categories.tree import CategoryTree, Path, spell
from bitmine.errors import OptionError
from bitmine.labels import Label
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets, display_name
from bitmine.results.rules import Rules
from bitmine.store.store import Store
from bitmine.terminal import aligned_rows, plural, printable

SHOWN_BASKETS = 8


@dataclass(frozen=True)
class Explanation:
    items: tuple[Label, ...]
    names: tuple[str, ...]
    count: int
    support: float
    lift: float  # the count, over what it would be if the items were independent
    customers: int | None
    paths: tuple[Path, ...] | None  # these three need a tree
    score: float | None
    shares: dict[str, float] | None  # what each level adds to the score
    _store: Store = field(repr=False, compare=False)

    @property
    def baskets(self) -> list[Any]:
        """The ids of the baskets that hold the set."""
        return self._store.baskets(self.items)

    def __str__(self) -> str:
        facts = [f"{plural(self.count, 'basket')} ({self.support:.3%})", f"lift {self.lift:,.4g}"]
        if self.customers is not None:
            facts.insert(1, plural(self.customers, "customer"))
        if self.shares is not None:
            shares = " + ".join(f"{share:.3f} {level}" for level, share in self.shares.items())
            facts.append(f"score {self.score:.4f} = {shares}")
        labels = ["" if name == str(item) else str(item) for item, name in zip(self.items, self.names, strict=True)]
        paths = [spell(path) if path else "" for path in self.paths or [()] * len(self.items)]
        columns = [column for column in (labels, self.names, paths) if any(column)]
        baskets = ", ".join(map(str, self.baskets[:SHOWN_BASKETS])) + (", ..." if self.count > SHOWN_BASKETS else "")
        lines = [*aligned_rows(list(zip(*columns, strict=True)), 0), printable(f"baskets: {baskets}")]
        return "\n  ".join([printable(", ".join(facts)), *lines])


def explain(result: Itemsets | Rules, tree: Any = None, *, unplaced: str | None = None) -> list[Explanation]:
    """An explanation of each row of `result`, so slice a long one first. A rule's is that of its whole set.

    A top k brings its own `tree` and `unplaced`. Other results need a tree only for paths and scores.
    """
    if not isinstance(result, Itemsets | Rules):
        raise OptionError("explain takes itemsets or rules: for one row, pass a slice such as result[:1]")
    source = result.itemsets if isinstance(result, Rules) else result
    tree = source.tree if tree is None else as_tree(tree)
    unplaced = unplaced or source.parameters.get("unplaced", "error")
    if isinstance(result, Rules):
        sets = [tuple(sorted(rule.antecedent + rule.consequent)) for rule in result]
    else:
        sets = [found.items for found in result]
    return [_explain(source.store, items, tree, unplaced) for items in sets]


def _explain(store: Store, items: tuple[Label, ...], tree: CategoryTree | None, unplaced: str) -> Explanation:
    positions = store.positions(items)
    baskets = store.tidset_at(positions)
    lift = Fraction(len(baskets) * len(store) ** (len(items) - 1), math.prod(store.counts[positions].tolist()))
    shares = None if tree is None else dict(zip(tree.levels, tree.shares(items, unplaced=unplaced), strict=True))
    return Explanation(
        items=items,
        names=tuple(display_name(item, store, tree) for item in items),
        count=len(baskets),
        support=len(baskets) / len(store),
        lift=float(lift) if lift < 1e300 else math.inf,
        customers=None if store.details.customers is None else store.customers_in(baskets),
        paths=None if tree is None else tuple(map(tree.path, items)),
        score=None if shares is None else float(sum(shares.values())),
        shares=None if shares is None else {level: float(share) for level, share in shares.items()},
        _store=store,
    )
