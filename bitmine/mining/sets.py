"""The miners of all maximal, closed or frequent sets."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack, cast

from bitmine.batch import NO_SETS
from bitmine.mining.answers import collected, parameters, why_empty
from bitmine.options import takes
from bitmine.options.mining import Counting, Mining, Searching
from bitmine.query.resolve import make_query
from bitmine.results.itemsets import Itemsets
from bitmine.results.spectrum import Spectrum
from bitmine.results.stream import Stream
from bitmine.scheduler.run import Run
from bitmine.scheduler.settings import strategy_for
from bitmine.scheduler.sinks.lengths import Lengths
from bitmine.store.store import as_store
from bitmine.strategies.base import Strategy


@takes(Mining)
def maximal(data: object, **options: Unpack[Mining]) -> Itemsets:
    """The frequent itemsets that have no frequent superset.

    `data` is whatever `bitmine.read` takes. Give one threshold, `min_support` or `min_count`.
    """
    return collected(plan(data, "maximal", options), options)


@takes(Mining)
def closed(data: object, **options: Unpack[Mining]) -> Itemsets:
    """The frequent itemsets that have no superset with the same count. Called as `maximal` is."""
    return collected(plan(data, "closed", options), options)


@takes(Mining)
def frequent(data: object, **options: Unpack[Mining]) -> Itemsets:
    """All frequent itemsets. Called as `maximal` is."""
    return collected(plan(data, "frequent", options), options)


@takes(Mining)
def stream(data: object, *, target: str = "maximal", **options: Unpack[Mining]) -> Stream:
    """The `target` itemsets (maximal, closed or frequent) as batches, in bounded memory."""
    strategy = plan(data, target, options)
    empty = Itemsets(strategy.query.store, NO_SETS, parameters(strategy.query, options))
    return Stream(Run(strategy, options), empty, why_empty(strategy.query))


@takes(Counting)
def spectrum(data: object, *, target: str = "frequent", **options: Unpack[Counting]) -> Spectrum:
    """How many `target` itemsets (frequent, closed or maximal) there are of each length, without listing them."""
    searching = cast(Searching, options)
    strategy = strategy_for(target, searching)
    query = replace(make_query(as_store(data, options["progress"]), target, options), counting=True)
    lengths = Lengths(query)
    run = Run(strategy(query, None), searching, lengths).to_the_end()
    return Spectrum(lengths.result(), run.complete, run.stats)


def plan(data: object, target: str, options: Mining) -> Strategy:
    """Check a miner's options, and only then read its data."""
    strategy = strategy_for(target, options)
    return strategy(make_query(as_store(data, options.get("progress")), target, options, options.get("order")), None)
