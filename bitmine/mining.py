"""The miners that users call."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack, cast

from bitmine.batch import NO_SETS, Batch
from bitmine.errors import whole_number
from bitmine.options import takes
from bitmine.options.mining import Counting, Discovering, Diverse, Indexing, Mining, Searching
from bitmine.query.query import Query
from bitmine.query.resolve import Placement, make_query
from bitmine.ranking.diverse import ByDiversity
from bitmine.ranking.diverserank import exact_scores
from bitmine.ranking.figures import figures_of
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.results.spectrum import Spectrum
from bitmine.results.stream import Stream
from bitmine.scheduler.rounds import best_sets
from bitmine.scheduler.run import Run
from bitmine.scheduler.settings import strategy_for
from bitmine.scheduler.sinks.every import Every
from bitmine.scheduler.sinks.foresight import Foresight
from bitmine.scheduler.sinks.lengths import Lengths
from bitmine.store.store import as_store
from bitmine.strategies.base import Stats, Strategy
from bitmine.terminal import log, plural

if TYPE_CHECKING:
    from bitmine.strategies.fpstar.index import FPStarTree


@takes(Mining)
def maximal(data: Any, **options: Unpack[Mining]) -> Itemsets:
    """The frequent itemsets that have no frequent superset.

    `data` is whatever `bitmine.read` takes. Give one threshold, `min_support` or `min_count`.
    """
    return _collected(data, "maximal", options)


@takes(Mining)
def closed(data: Any, **options: Unpack[Mining]) -> Itemsets:
    """The frequent itemsets that have no superset with the same count. Called as `maximal` is."""
    return _collected(data, "closed", options)


@takes(Mining)
def frequent(data: Any, **options: Unpack[Mining]) -> Itemsets:
    """All frequent itemsets. Called as `maximal` is."""
    return _collected(data, "frequent", options)


@takes(Mining)
def stream(data: Any, *, target: str = "maximal", **options: Unpack[Mining]) -> Stream:
    """The `target` itemsets (maximal, closed or frequent) as batches, in bounded memory."""
    strategy = plan(data, target, options)
    empty = Itemsets(strategy.query.store, NO_SETS, _parameters(strategy.query, options))
    return Stream(Run(strategy, options), empty, _why_empty(strategy.query))


@takes(Counting)
def spectrum(data: Any, *, target: str = "frequent", **options: Unpack[Counting]) -> Spectrum:
    """How many `target` itemsets (frequent, closed or maximal) there are of each length, without listing them."""
    searching = cast(Searching, options)
    strategy = strategy_for(target, searching)
    query = replace(make_query(as_store(data, options["progress"]), target, options), counting=True)
    lengths = Lengths(query)
    run = Run(strategy(query, None), searching, lengths).to_the_end()
    return Spectrum(lengths.result(), run.complete, run.stats)


@takes(Diverse)
def diverse(data: Any, tree: Any, **options: Unpack[Diverse]) -> Itemsets:
    """The `k` maximal itemsets with the highest DiverseRank under `tree`, in rank order.

    `tree` is whatever `bitmine.read_tree` takes.
    """
    placement = Placement(as_tree(tree), options["unplaced"])
    strategy = plan_diverse(data, placement, options)
    found, ranking = (
        ranked(strategy, options, placement, _why_empty(strategy.query)),
        cast(ByDiversity, strategy.ranking),
    )
    scores = exact_scores(placement.ancestors, found.sets)[0]
    return replace(found, figures={"score": scores, **figures_of(found.store, ranking.census, found.sets)})


@takes(Indexing)
def fpstar_tree(data: Any, tree: Any = None, **options: Unpack[Indexing]) -> FPStarTree:
    """The header table and posting lists of the FP*-tree and, given a category `tree`, the tail bounds."""
    from bitmine.strategies.fpstar.index import FPStarTree

    placement = None if tree is None else Placement(as_tree(tree), options["unplaced"])
    query = make_query(as_store(data), "maximal", options, options["order"], placement)
    return FPStarTree(query, ByDiversity(query, placement.ancestors, "tail") if placement else None)


def plan(data: Any, target: str, options: Mining) -> Strategy:
    """Check a miner's options, and only then read its data."""
    strategy = strategy_for(target, options)
    return strategy(make_query(as_store(data, options.get("progress")), target, options, options.get("order")), None)


def plan_diverse(data: Any, placement: Placement, options: Diverse) -> Strategy:
    strategy = strategy_for("maximal", options)
    query = make_query(as_store(data, options.get("progress")), "maximal", options, options.get("order"), placement)
    return strategy(query, ByDiversity(query, placement.ancestors, options["bound"], options.get("ties", "surprise")))


def ranked(strategy: Strategy, options: Diverse | Discovering, placement: Placement | None, hint: str) -> Itemsets:
    """The best sets under the strategy's ranking, as yet without figures. `hint` is for when there are none."""
    overlap = None if options["max_overlap"] is None else whole_number("max_overlap", options["max_overlap"], least=0)
    best = best_sets(strategy, cast(Searching, options), whole_number("k", options["k"]), overlap)
    found = _itemsets(strategy.query, best.sets, options, best.complete, best.stats, lambda: hint)
    return replace(found, ceiling=best.ceiling, tree=placement.tree if placement else None)


def _collected(data: Any, target: str, options: Mining) -> Itemsets:
    strategy = plan(data, target, options)
    sink = Every(Foresight(strategy, options))
    run = Run(strategy, options, sink).to_the_end()
    return _itemsets(
        strategy.query, sink.held.batch(), options, run.complete, run.stats, lambda: _why_empty(strategy.query)
    )


def _itemsets(
    query: Query, sets: Batch, options: Mapping[str, object], complete: bool, stats: Stats, why_empty: Callable[[], str]
) -> Itemsets:
    hint = why_empty() if complete and not len(sets) else None
    if hint:
        log.warning(hint)
    return Itemsets(query.store, sets, _parameters(query, options), complete, stats, hint=hint)


def _parameters(query: Query, options: Mapping[str, object]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None and name != "executor"}
    return {"target": query.target, **given, "min_count": query.min_count}


def _why_empty(query: Query) -> str:
    store, at = query.store, f"at a count of {query.min_count:,}"
    best = store.counts.max(initial=0)
    if query.required and (together := len(store.tidset_at(query.required))) < query.min_count:
        best = together
    if not best:
        return "no itemsets: no basket holds the items asked for"
    if best < query.min_count:
        return f"nothing is frequent {at}: the best count is {best:,}, so try `min_count` {best:,} or lower"
    return (
        f"{plural(len(query.items), 'frequent item')} {at}, but no {query.target} itemset passes the "
        "constraints: relax them, or change the threshold"
    )
