"""A top k, in as many searches as it takes.

No k-th score bounds a list without overlap: so rank the sets that the picks so far allow, pick, and search again.
A ranking without a threshold also starts at a high floor, and lowers it while there are too few sets.
"""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import NO_SETS, Batch
from bitmine.compiled import steady_clock
from bitmine.options.mining import Searching
from bitmine.scheduler.run import Run
from bitmine.scheduler.sinks.best import Best
from bitmine.strategies.base import Stats, Strategy

LOOK_AHEAD = 256  # sets ranked beyond those that are needed


class Leaders(NamedTuple):
    sets: Batch
    scores: Array
    complete: bool
    stats: Stats
    ceiling: float | None


def best_sets(strategy: Strategy, options: Searching, k: int, max_overlap: int | None) -> Leaders:
    assert strategy.ranking
    began, stats, floors = steady_clock(), Stats(), strategy.ranking.floors()
    overlap = math.inf if max_overlap is None or max_overlap >= strategy.query.max_len else max_overlap
    picks, scores, floor, ahead = NO_SETS, np.empty(0), next(floors, None), LOOK_AHEAD * (overlap < math.inf)
    folder, complete, ceiling = options.get("checkpoint"), True, None
    while floor is not None and len(picks) < k and complete:
        # A pick too short to overlap too much with anything is found again.
        binding = [pick for pick in picks.sets() if len(pick) > overlap]
        wanted = k - len(binding) + (ahead if len(picks) < k - 1 else 0)
        best = Best(strategy.ranking, wanted, floor, _apart_from(binding, overlap))
        own: Searching = (
            {**options, "checkpoint": Path(folder, f"pick-{len(picks) + 1}")} if folder and picks else options
        )
        run = Run(strategy, own, best, began).to_the_end()
        stats.add(run.stats)
        sets, found_scores = best.result()
        rows = _walk(sets, picks, overlap)[: k - len(picks) if run.complete or overlap == math.inf else 1]
        picks = Batch.join([picks, sets if len(rows) == len(sets) else sets.take(rows)])
        scores = np.append(scores, found_scores[rows])
        complete, ceiling = run.complete, run.ceiling
        if ceiling is not None and len(rows) and overlap < math.inf:  # a later pick can score as much as this one
            ceiling = max(ceiling, scores[-1])
        if len(sets) < wanted:
            floor = next(floors, None)
        elif len(rows) == 1:  # a long list that gives one pick is not worth its cost
            ahead //= 8
    stats.seconds = steady_clock() - began
    return Leaders(picks, scores, complete, stats, ceiling)


def _apart_from(picks: list[list[int]], overlap: float) -> Array:
    return np.array([number for pick in picks for number in (overlap, len(pick), *pick)], np.int64)


def _walk(ranking: Batch, picks: Batch, overlap: float) -> Array:
    """The rows that are new, and share at most `overlap` items with each such row before them."""
    if overlap == math.inf:
        return np.arange(len(picks), len(ranking))
    rows, known = [], set(map(tuple, picks.sets()))
    holders: dict[int, list[int]] = {}
    for row, items in enumerate(ranking.sets()):
        shared = Counter(other for item in items for other in holders.get(item, ()))
        if tuple(items) not in known and max(shared.values(), default=0) <= overlap:
            rows.append(row)
            for item in items:
                holders.setdefault(item, []).append(row)
    return np.array(rows, np.int64)
