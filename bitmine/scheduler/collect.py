"""Runs whose answer is held in memory: all the sets, the top k, or a varied top k."""

from __future__ import annotations

import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import steady_clock
from bitmine.errors import TooManyResults
from bitmine.machine import available_memory
from bitmine.scheduler.run import Run, Settings
from bitmine.search.batch import Batch, Pile, Stats
from bitmine.search.query import Query

UNCHECKED_BYTES = 64 << 20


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
    """Search once for each pick, with the earlier picks fixed: no k-th score bounds a list without overlap."""
    began, stats = steady_clock(), Stats()
    answers: list[Answer] = []
    picks: tuple[tuple[int, ...], ...] = ()
    while len(picks) < query.k:
        folder = settings.checkpoint
        if folder and picks:
            folder = Path(folder, f"pick-{len(picks) + 1}")
        answer = top_sets(replace(query, k=1, picks=picks), replace(settings, checkpoint=folder), began)
        answers.append(answer)
        stats.add(answer.stats)
        picks += tuple(map(tuple, answer.sets.sets()))
        if not (answer.complete and len(answer.sets)):
            break
        late = settings.timeout and steady_clock() - began > settings.timeout
        if late and not folder and len(picks) < query.k:
            answer = answer._replace(complete=False, ceiling=0.0)
            break
    stats.seconds = steady_clock() - began
    scores = np.concatenate([each.scores for each in answers if each.scores is not None])
    ceiling = answer.ceiling
    if ceiling is not None and len(answer.sets):  # a later pick can score as much as this one
        ceiling = max(ceiling, float(scores[-1]))
    return Answer(Batch.join([each.sets for each in answers]), answer.complete, stats, scores, ceiling)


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
