"""The lengths and scores of all maximal sets, counted as they stream by."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from bitmine.arrays import Array
from bitmine.options.mining import Searching
from bitmine.query.query import Query
from bitmine.ranking.diverserank import exact_scores
from bitmine.scheduler.run import Run
from bitmine.scheduler.settings import strategy_for
from bitmine.scheduler.sink import Sink

SCORE_BINS = 10


@dataclass(frozen=True)
class Distribution:
    lengths: dict[int, int]  # how many sets have each length
    scores: list[int] | None  # how many score in each tenth from 0, and last how many score exactly 1
    complete: bool

    @property
    def sets(self) -> int:
        return sum(self.lengths.values())


def distribution(query: Query, options: Searching, ancestors: Array | None, top: Sink | None = None) -> Distribution:
    """The sets also go to `top`, if there is one."""
    run = Run(strategy_for("maximal", options)(query, None), options)
    lengths: Counter[int] = Counter()
    scores = np.zeros(SCORE_BINS + 1, np.int64)
    for batch in run.batches():
        lengths.update(dict(enumerate(np.bincount(batch.lengths).tolist())))
        if ancestors is not None:
            bins = (np.arange(SCORE_BINS + 1) / SCORE_BINS).searchsorted(exact_scores(ancestors, batch)[0], "right")
            scores += np.bincount(bins - 1, minlength=SCORE_BINS + 1)
        if top:
            top.add(batch)
    by_length = {length: lengths[length] for length in range(min(+lengths, default=1), max(+lengths, default=0) + 1)}
    return Distribution(by_length, None if ancestors is None else scores.tolist(), run.complete)


def score_labels() -> list[str]:
    """Where each bin of scores begins."""
    return [f"{start / SCORE_BINS:g}" for start in range(SCORE_BINS + 1)]
