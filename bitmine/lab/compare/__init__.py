"""`bitmine.compare`: strategies, peers and users' functions side by side, over a sweep."""

from __future__ import annotations

from typing import Unpack

from bitmine.errors import OptionError, one_of, whole_number
from bitmine.lab.compare.comparison import Comparison
from bitmine.lab.compare.distribution import Distribution, distribution
from bitmine.lab.compare.entrants import entrants_of, under_bounds
from bitmine.lab.compare.record import record_of
from bitmine.lab.compare.sweep import Point, sweep
from bitmine.lab.compare.trials import Trial, trials_at
from bitmine.options import takes
from bitmine.options.lab import CompareOptions
from bitmine.options.mining import Searching
from bitmine.query.query import TARGETS, Query
from bitmine.ranking.diverse import TIES
from bitmine.readers.trees import as_tree
from bitmine.scheduler.settings import strategy_for
from bitmine.store.store import as_store
from bitmine.terminal import progress_bar

__all__ = ["Comparison", "Trial", "compare"]


@takes(CompareOptions)
def compare(data: object, tree: object = None, **options: Unpack[CompareOptions]) -> Comparison:
    """Time each strategy, each run in a process of its own, and check every result against the others.

    A strategy is one of bitmine's, perhaps with switches ("genmax/no-diffsets"), an installed peer
    ("pyfim/fpgrowth"), or a function `f(baskets, min_count)` that returns (items, count) pairs. A mapping gives
    them names. A crash, a timeout or a disagreement is a trial like any other, and its `status` says so.

    One of `min_support`, `min_count`, `k` and `baskets` may be a list to sweep. With a `tree`, the job is the
    top k under each of `bounds`.
    """
    options = _checked(options, ranked=tree is not None)
    entrants = entrants_of(options["strategies"], options["target"])
    if tree is not None:
        entrants, tree = under_bounds(entrants, options["bounds"]), as_tree(tree)
    store = as_store(data, options["progress"])
    swept, points = sweep(store, tree, options)
    record, repeats = record_of(store, entrants, options), options["repeats"]
    with progress_bar(options["progress"], total=len(points) * len(entrants) * repeats, unit=" runs") as bar:
        trials = [trial for point in points for trial in trials_at(point, entrants, repeats, bar.update)]
    sources = store.sources if tree is None else store.sources | tree.sources
    return Comparison(swept, trials, _distributions(points), record, sources)


def _checked(options: CompareOptions, ranked: bool) -> CompareOptions:
    one_of("target", options["target"], TARGETS)
    strategy_for(options["target"], {"timeout": options["timeout"]})
    one_of("ties", options["ties"] or "length", TIES)
    of_a_top_k = (options["k"], options["bounds"], options["ties"])
    if not ranked and (any(given is not None for given in of_a_top_k) or options["unplaced"] != "error"):
        raise OptionError("`k`, `bounds`, `ties` and `unplaced` belong to a top k: give a `tree` too")
    if ranked and options["target"] != "maximal":
        raise OptionError("a top k is of maximal itemsets: leave out the `tree` or the `target`")
    seed = None if options["seed"] is None else whole_number("seed", options["seed"], least=0)
    return {**options, "repeats": whole_number("repeats", options["repeats"]), "seed": seed}


def _distributions(points: list[Point]) -> dict[object, Distribution]:
    found: dict[Query, Distribution] = {}
    for point in points:
        if point.query not in found:
            limits: Searching = {"timeout": point.job.timeout, "progress": False}
            found[point.query] = distribution(point.query, limits, point.ancestors)
    return {point.value: found[point.query] for point in points}
