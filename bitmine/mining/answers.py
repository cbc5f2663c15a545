"""From a planned search to its result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from bitmine.errors import whole_number
from bitmine.options import among
from bitmine.options.mining import Discovering, Diverse, Mining, Searching
from bitmine.query.query import Query
from bitmine.query.resolve import Placement
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.rounds import best_sets
from bitmine.scheduler.run import Run
from bitmine.scheduler.sinks.every import Every
from bitmine.scheduler.sinks.foresight import Foresight
from bitmine.strategies.base import Strategy
from bitmine.terminal import log, plural


def collected(strategy: Strategy, options: Mining) -> Itemsets:
    """All the sets."""
    query, sink = strategy.query, Every(Foresight(strategy, options))
    run = Run(strategy, options, sink).to_the_end()
    found = Itemsets(query.store, sink.result(), parameters(query, options), run.complete, run.stats)
    return found if len(found) else _with_hint(found, why_empty(query))


def ranked(strategy: Strategy, options: Diverse | Discovering, placement: Placement | None, hint: str) -> Itemsets:
    """The best sets under the strategy's ranking, with its scores as a figure. `hint` is for when there are none."""
    overlap = None if options["max_overlap"] is None else whole_number("max_overlap", options["max_overlap"], least=0)
    query, k = strategy.query, whole_number("k", options["k"])
    best = best_sets(strategy, among(Searching, options), k, overlap)
    asked, tree, scores = parameters(query, options), placement.tree if placement else None, {"score": best.scores}
    found = Itemsets(query.store, best.sets, asked, best.complete, best.stats, scores, best.ceiling, tree)
    return found if len(found) else _with_hint(found, hint)


def _with_hint(empty: Itemsets, hint: str) -> Itemsets:
    if not empty.complete:
        return empty
    log.warning(hint)
    return replace(empty, hint=hint)


def parameters(query: Query, options: Mapping[str, object]) -> dict[str, object]:
    given = {name: value for name, value in options.items() if value is not None and name != "executor"}
    return {"target": query.target, **given, "min_count": query.min_count}


def why_empty(query: Query) -> str:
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
