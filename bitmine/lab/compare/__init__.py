"""`bitmine.compare`: strategies and bounds side by side, over a sweep."""

from __future__ import annotations

from itertools import product
from pathlib import Path
from typing import Any

from bitmine import mining
from bitmine.analysis.distribution import distribution
from bitmine.errors import BitmineError, OptionError, one_of, whole_number
from bitmine.lab.compare.comparison import Comparison, Trial
from bitmine.lab.compare.trial import Plan, run_apart
from bitmine.labels import listed
from bitmine.options import declared
from bitmine.options.mining import Switches
from bitmine.query.resolve import Placement
from bitmine.ranking.diverse import BOUNDS
from bitmine.readers.source import scratch_folder
from bitmine.readers.trees import as_tree
from bitmine.store.store import Store, as_store
from bitmine.strategies import STRATEGIES
from bitmine.terminal import progress_bar

__all__ = ["Comparison", "compare"]


def compare(
    data: Any,
    tree: Any = None,
    *,
    min_support: Any = None,
    min_count: Any = None,
    k: Any = None,
    baskets: Any = None,
    strategies: Any = tuple(STRATEGIES),
    bounds: Any = None,
    unplaced: str = "error",
    timeout: float | None = 60,
    progress: bool | None = None,
) -> Comparison:
    """Time each strategy on one thread, each run in a process of its own, and check that all agree.

    One of `min_support`, `min_count`, `k` and `baskets` (the first so many) may be a list to sweep. With a
    `tree`, the job is the top k under each of `bounds`. A strategy may carry switches: "genmax/no-diffsets".
    """
    if tree is None and (k is not None or bounds is not None):
        raise OptionError("`k` and `bounds` belong to a top k: give a `tree` too")
    store, tree = as_store(data), None if tree is None else as_tree(tree)
    axes = {
        "min_support": min_support,
        "min_count": min_count,
        "k": 10 if tree and k is None else k,
        "baskets": baskets,
    }
    swept, points = _sweep(axes)
    entrants = list(product(listed(strategies), listed(bounds or BOUNDS) if tree else [None]))
    trials: list[Trial] = []
    distributions = []
    with scratch_folder() as folder, progress_bar(progress, total=len(points) * len(entrants), unit=" runs") as bar:
        plans = [_plans(store, tree, point, entrants, unplaced, timeout, folder) for point in points]
        for point, plans_of_point in zip(points, plans, strict=True):
            digests = set()
            for (strategy, bound), plan in zip(entrants, plans_of_point, strict=True):
                measures, digest = run_apart(plan)
                trials.append(Trial(point[swept], strategy, bound, **measures))
                digests.add(digest)
                bar.update()
            if len(digests - {None}) > 1:
                raise BitmineError(f"the strategies disagree at {swept} {point[swept]}: please report this fault")
            first = plans_of_point[0]
            distributions.append(distribution(first.query, {"timeout": timeout, "progress": False}, first.ancestors))
    return Comparison(swept, trials, dict(zip((point[swept] for point in points), distributions, strict=True)))


def _sweep(axes: dict[str, Any]) -> tuple[str, list[dict[str, Any]]]:
    """The name of the swept option, and the options at each of its values."""
    values = {name: listed(given) for name, given in axes.items() if given is not None}
    long = [name for name in values if len(values[name]) != 1]
    if len(long) > 1 or not all(values.values()):
        raise OptionError("sweep one of `min_support`, `min_count`, `k` and `baskets`, and give the others one value")
    points = [dict(zip(values, point, strict=True)) for point in product(*values.values())]
    return [*long, *values, "min_count"][0], points


def _plans(
    store: Store,
    tree: Any,
    point: dict[str, Any],
    entrants: list[Any],
    unplaced: str,
    timeout: float | None,
    folder: Path,
) -> list[Plan]:
    """Every option is checked here, before anything is timed."""
    size = whole_number("baskets", point.get("baskets", len(store)), least=0)
    if size > len(store):
        raise OptionError(f"`baskets` can be at most the {len(store):,} of the data, not {size:,}")
    store = store.head(size) if size < len(store) else store
    threshold: dict[str, Any] = {name: point[name] for name in ("min_support", "min_count") if name in point}
    plans = []
    for strategy, bound in entrants:
        options = {**threshold, **_strategy_options(strategy), "threads": 1, "timeout": timeout, "progress": False}
        placement = tree and Placement(tree, unplaced)
        given: Any = {**options, "bound": bound}
        query = (mining.plan_diverse(store, placement, given) if tree else mining.plan(store, "maximal", given)).query
        top_k = {"tree": tree, "k": point["k"], "unplaced": unplaced, "bound": bound} if tree else {}
        plans.append(Plan(query, placement.ancestors if tree else None, {**options, **top_k}, folder / "result.jsonl"))
    return plans


def _strategy_options(text: str) -> dict[str, Any]:
    strategy, *switches = str(text).split("/")
    for switch in switches:
        one_of("switch", switch, [f"no-{name}" for name in declared(Switches)])
    return {"strategy": strategy, **{switch.removeprefix("no-"): False for switch in switches}}
