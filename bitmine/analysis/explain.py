"""`bitmine.explain`: why a set ranks as it does, and which baskets are behind it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from bitmine.batch import Batch
from bitmine.categories.tree import CategoryTree, Path, spell
from bitmine.errors import OptionError
from bitmine.labels import Label
from bitmine.query.census import census_by_size
from bitmine.query.naming import Naming
from bitmine.ranking.figures import ALPHA, chosen_from, measure
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.results.rules import Rules
from bitmine.store.store import Store
from bitmine.terminal import aligned_rows, plural, printable

SHOWN_BASKETS = 8
_VERDICTS = {True: "significant", False: "may be chance", None: "too long to test"}


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """A set's figures, and what lies behind them. Print it to read them."""

    items: tuple[Label, ...]
    names: tuple[str, ...]
    count: int
    support: float
    expected: float  # the count if the two sides of `split` met by chance
    split: tuple[tuple[Label, ...], tuple[Label, ...]]  # the one that expects the most
    lift: float
    surprise: float
    significant: bool | None
    customers: int | None = None
    value: float | None = None
    paths: tuple[Path, ...] | None = None  # these three need a tree
    score: float | None = None
    shares: dict[str, float] | None = None  # what each level adds to the score
    _store: Store = field(repr=False, compare=False)

    @property
    def baskets(self) -> list[Any]:
        """The ids of the baskets that hold the set."""
        return self._store.baskets(self.items)

    def __str__(self) -> str:
        labels = ["" if name == str(item) else str(item) for item, name in zip(self.items, self.names, strict=True)]
        paths = [spell(path) if path else "" for path in self.paths or [()] * len(self.items)]
        columns = [column for column in (labels, self.names, paths) if any(column)]
        baskets = ", ".join(map(str, self.baskets[:SHOWN_BASKETS])) + (", ..." if self.count > SHOWN_BASKETS else "")
        rows = aligned_rows(list(zip(*columns, strict=True)), 0)
        return "\n  ".join(map(printable, [self._facts(), *rows, *self._chance(), f"baskets: {baskets or 'none'}"]))

    def _facts(self) -> str:
        facts = [f"{plural(self.count, 'basket')} ({self.support:.3%})"]
        facts += [] if self.customers is None else [plural(self.customers, "customer")]
        facts += [f"lift {self.lift:,.4g}", f"surprise {self.surprise:,.1f} ({_VERDICTS[self.significant]})"]
        facts += [] if self.value is None else [f"value {self.value:,.2f}"]
        if self.shares is not None:
            shares = " + ".join(f"{share:.3f} {level}" for level, share in self.shares.items())
            facts.append(f"score {self.score:.4f} = {shares}")
        return ", ".join(facts)

    def _chance(self) -> list[str]:
        name_of = dict(zip(self.items, self.names, strict=True))
        one, other = (" + ".join(name_of[item] for item in side) for side in self.split)
        return [f"expected {self.expected:,.4g} if {one} met {other} by chance"] if one and other else []


def explain(result: Itemsets | Rules, tree: object = None, *, unplaced: str | None = None) -> list[Explanation]:
    """An explanation of each row of `result`, so slice a long one first. A rule's is that of its whole set.

    A top k brings its own `tree` and `unplaced`. Other results need a tree only for paths and scores.
    """
    if not isinstance(result, Itemsets | Rules):
        raise OptionError("explain takes itemsets or rules: for one row, pass a slice such as result[:1]")
    source = result.itemsets if isinstance(result, Rules) else result
    store, tree = source.store, source.tree if tree is None else as_tree(tree)
    sets, naming = result.sets if isinstance(result, Itemsets) else _whole_sets(result), Naming.of(store, tree)
    measured = measure(store, census_by_size(store), sets)
    figures = measured.figures(sets.lengths, chosen_from(store, source.parameters.get("alpha", ALPHA)))
    if source is result and "significant" in source.figures:  # sets that were not chosen here have a lower cut
        figures["significant"] = source.figures["significant"]
    columns, unplaced = (
        {name: each.tolist() for name, each in figures.items()},
        unplaced or source.parameters.get("unplaced"),
    )

    def explained(row: int, positions: list[int]) -> Explanation:
        items, count = tuple(store.labels[positions]), int(measured.counts[row])
        side = tuple(items[at] for at in measured.one_side(row, len(items)))
        return Explanation(
            items=items,
            names=tuple(map(naming.name_of, items)),
            count=count,
            support=count / max(len(store), 1),
            split=(side, tuple(item for item in items if item not in side)),
            _store=store,
            **{name: column[row] for name, column in columns.items()},
            **({} if tree is None else _in_tree(tree, items, unplaced or "error")),
        )

    return [explained(row, positions) for row, positions in enumerate(sets.sets())]


def _whole_sets(rules: Rules) -> Batch:
    return Batch.of([rules.store.positions(rule.antecedent + rule.consequent) for rule in rules], rules.counts.tolist())


def _in_tree(tree: CategoryTree, items: tuple[Label, ...], unplaced: str) -> dict[str, Any]:
    shares = tree.shares(items, unplaced=unplaced)
    by_level = dict(zip(tree.levels, map(float, shares), strict=True))
    return {"paths": tuple(map(tree.path, items)), "score": float(sum(shares)), "shares": by_level}
