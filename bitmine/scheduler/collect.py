"""Runs whose answer is held in memory: all the sets, the top k, or a varied top k."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch, Pile, Stats
from bitmine.compiled import steady_clock
from bitmine.errors import TooManyResults
from bitmine.machine import available_memory
from bitmine.query.query import Query
from bitmine.scheduler.run import Run, Settings

UNCHECKED_BYTES = 64 << 20
LOOK_AHEAD = 256  # sets ranked in a search for a varied list


class Answer(NamedTuple):
    sets: Batch
    complete: bool
    stats: Stats
    scores: Array | None = None
    ceiling: float | None = None


def all_sets(query: Query, settings: Settings) -> Answer:
    run, held = Run(query, settings), Pile()
    room = UNCHECKED_BYTES
    with closing(run.batches()) as batches:
        for batch in batches:
            held.add(batch)
            size = held.nbytes
            foreseen = foreseen_bytes(run, batch)
            if max(size, foreseen) > room:
                room = (size + available_memory()) // 3  # offsets take as much again, and the caller needs some
                if max(size, foreseen) > room:
                    raise too_many(query, "won't fit in memory (bitmine.stream gives them in batches)")
    return Answer(held.batch(), run.complete, run.stats)


def top_sets(query: Query, settings: Settings, began: float | None = None) -> Answer:
    run = Run(query, settings, began)
    for _ in run.batches():
        pass
    assert run.top
    sets, scores = run.top.result()
    return Answer(sets, run.complete, run.stats, scores, run.ceiling)


def varied_sets(query: Query, settings: Settings) -> Answer:
    """No k-th score bounds a list without overlap. So rank the sets that the picks allow, pick, and search again."""
    began, stats, ahead = steady_clock(), Stats(), LOOK_AHEAD
    picks: list[tuple[int, ...]] = []
    counts, scores = [], []
    while len(picks) < query.k:
        folder = settings.checkpoint
        if folder and picks:
            folder = Path(folder, f"pick-{len(picks) + 1}")
        ahead = 1 if len(picks) == query.k - 1 else ahead
        answer = top_sets(replace(query, k=ahead, picks=tuple(picks)), replace(settings, checkpoint=folder), began)
        assert answer.scores is not None
        stats.add(answer.stats)
        rows = list(islice(_apart(answer.sets, query.max_overlap), query.k - len(picks) if answer.complete else 1))
        picks += map(tuple, answer.sets.take(np.array(rows, int)).sets())
        counts += answer.sets.counts[rows].tolist()
        scores += answer.scores[rows].tolist()
        if not answer.complete or len(answer.sets) < ahead:
            break
        if settings.timeout and steady_clock() - began > settings.timeout and not folder and len(picks) < query.k:
            answer = answer._replace(complete=False, ceiling=0.0)
            break
        ahead = ahead if len(rows) > 1 else max(1, ahead // 8)  # a long list that gives one pick is not worth its cost
    stats.seconds = steady_clock() - began
    ceiling = answer.ceiling
    if ceiling is not None and rows:  # a later pick can score as much as this one
        ceiling = max(ceiling, scores[-1])
    return Answer(Batch.of(picks, counts), answer.complete, stats, np.array(scores), ceiling)


def _apart(ranking: Batch, max_overlap: int) -> Iterator[int]:
    """The rows that share at most `max_overlap` items with each such row before them."""
    kept: list[set[int]] = []
    for row, items in enumerate(ranking.sets()):
        if all(len(other.intersection(items)) <= max_overlap for other in kept):
            kept.append(set(items))
            yield row


def foreseen_bytes(run: Run, batch: Batch) -> int:
    """The least that the answer takes, given that every subset of a frequent set is frequent."""
    query = run.query
    if query.target != "frequent" or run.settings.max_results or run.settings.timeout:
        return 0
    fixed = len(query.required)
    free = min(int(batch.lengths.max()) - fixed, 200)
    sizes = range(max(query.min_len - fixed, 0), min(query.max_len - fixed, free) + 1)
    return sum(math.comb(free, size) * (fixed + size + 5) for size in sizes)


def too_many(query: Query, trouble: str) -> TooManyResults:
    fewer = "ask for maximal or closed sets, set `max_len`, " if query.target == "frequent" else ""
    return TooManyResults(f"the {query.target} itemsets {trouble}: {fewer}raise the threshold, or set `max_results`")
