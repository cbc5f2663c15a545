"""The most diverse maximal sets."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Unpack, cast

from bitmine.mining.answers import ranked, why_empty
from bitmine.options import takes
from bitmine.options.mining import Diverse, Indexing
from bitmine.query.resolve import Placement, make_query
from bitmine.ranking.diverse import ByDiversity
from bitmine.ranking.figures import Deferred, figures_of
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.settings import strategy_for
from bitmine.store.store import as_store
from bitmine.strategies.base import Strategy

if TYPE_CHECKING:
    from bitmine.strategies.fpstar.index import FPStarTree


@takes(Diverse)
def diverse(data: object, tree: object, **options: Unpack[Diverse]) -> Itemsets:
    """The `k` maximal itemsets with the highest DiverseRank under `tree`, in rank order.

    `tree` is whatever `bitmine.read_tree` takes.
    """
    placement = Placement(as_tree(tree), options["unplaced"])
    strategy = plan_diverse(data, placement, options)
    found = ranked(strategy, options, placement, why_empty(strategy.query))
    scores = dict(found.figures)
    if options["ties"] == "length":
        return replace(found, figures=Deferred(scores, found.store, found.sets))
    census = cast(ByDiversity, strategy.ranking).census
    return replace(found, figures=scores | figures_of(found.store, census, found.sets))


@takes(Indexing)
def fpstar_tree(data: object, tree: object = None, **options: Unpack[Indexing]) -> FPStarTree:
    """The header table and posting lists of the FP*-tree and, given a category `tree`, the tail bounds."""
    from bitmine.strategies.fpstar.index import FPStarTree

    placement = None if tree is None else Placement(as_tree(tree), options["unplaced"])
    query = make_query(as_store(data), "maximal", options, options["order"], placement)
    return FPStarTree(query, ByDiversity(query, placement.ancestors, "tail") if placement else None)


def plan_diverse(data: object, placement: Placement, options: Diverse) -> Strategy:
    strategy = strategy_for("maximal", options)
    query = make_query(as_store(data, options.get("progress")), "maximal", options, options.get("order"), placement)
    return strategy(query, ByDiversity(query, placement.ancestors, options["bound"], options.get("ties", "surprise")))
