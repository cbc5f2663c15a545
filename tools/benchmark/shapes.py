"""Shapes of data and of jobs that a miner may be slow on. All the data here is synthetic, but for `spectrum`'s."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import bitmine
from tools.benchmark.harness import BITMINE, Bench, name_of, print_table, process, seconds
from tools.benchmark.speed import pyfim_run

LONG_ENOUGH = 0.05  # seconds of the peer, for a ratio to count
PEER_LIMIT = 8  # seconds; if none of its miners ends, the ratio is at least the one shown
DRAWS, SEED = 60, 2027
FEWEST_SETS, MOST_SETS = 20_000, 2_000_000  # that a draw may have at most


class Job(NamedTuple):
    target: str
    baskets: int
    items: int
    density: float
    min_count: int


SHORT = [
    Job("closed", 20, 5000, 0.3, 2),
    Job("closed", 60, 5000, 0.1, 2),
    Job("closed", 16, 400, 0.9, 8),
    Job("maximal", 20, 2000, 0.3, 2),
    Job("closed", 15, 20_000, 0.5, 2),
    Job("closed", 22, 1000, 0.7, 6),
    Job("closed", 30, 2000, 0.4, 5),
    Job("closed", 40, 10_000, 0.15, 3),
    Job("closed", 100, 1000, 0.15, 4),
    Job("closed", 200, 5000, 0.05, 2),
    Job("maximal", 15, 600, 0.9, 7),
    Job("maximal", 25, 400, 0.8, 18),
    Job("maximal", 50, 5000, 0.3, 4),
    Job("maximal", 80, 2000, 0.2, 8),
    Job("maximal", 120, 20_000, 0.05, 3),
    Job("maximal", 200, 400, 0.3, 15),
]
COUNTED = {"mushroom": 81, "chess": 960, "connect": 27_000, "pumsb_star_sample": 3000, "retail": 4, "T10I4D100K": 4}
HEADER = ("Sets", "Baskets", "Items", "Density", "Min count", "Itemsets", "pyfim", "pyfim (s)", "bitmine (s)", "Ratio")


def run(bench: Bench) -> None:
    ratios: list[float] = []
    matrices = ((job, np.random.default_rng(0).random((job.baskets, job.items)) < job.density) for job in SHORT)
    print_table("Few baskets, many items", HEADER, (_beside_pyfim(*drawn, ratios) for drawn in matrices))
    bench.judge_ratios("Few baskets, beside pyfim's fastest", ratios, 2, 2)
    header = ("Data, min count", "Frequent sets", "pyfim (s)", "bitmine (s)", "Ratio")
    print_table("`spectrum` beside pyfim's counting", header, _counting(bench))
    _idle_constraints(bench)
    _six_baskets(bench)


def run_draws(bench: Bench) -> None:
    ratios: list[float] = []
    print_table("Random draws", HEADER, (_beside_pyfim(*_draw(number), ratios) for number in range(DRAWS)))
    bench.judge_ratios(f"The {len(ratios)} of {DRAWS} draws that take pyfim 50 ms", ratios, 1, 1)


def _beside_pyfim(job: Job, matrix: np.ndarray, ratios: list[float]) -> tuple[Any, ...]:
    """Both start from the baskets in memory. pyfim only counts its sets."""
    rows, algorithms = [np.flatnonzero(row).tolist() for row in matrix], ["fpgrowth", "eclat"]
    if job.target != "frequent" and job.baskets <= 1000:
        algorithms = ["carpenter", "ista", *algorithms] if job.baskets <= 64 else [*algorithms, "ista", "carpenter"]
    theirs = pyfim_run(rows, job.target, job.min_count, algorithms, limit=PEER_LIMIT)
    mine = partial(getattr(bitmine, job.target), min_count=job.min_count, threads=1)
    found = mine(matrix)
    assert theirs.sets in (len(found), None)
    ours = seconds(mine, partial(bitmine.read, matrix), patience=1)
    ratios += [theirs.seconds / ours] * (theirs.seconds >= LONG_ENOUGH)
    return *job, len(found), theirs.algorithm, theirs.seconds, ours, theirs.seconds / ours


def _draw(number: int) -> tuple[Job, np.ndarray]:
    """Even or skewed items, alone or in correlated groups, at a threshold that gives about a drawn number of sets."""
    random = np.random.default_rng([SEED, number])

    def between(low: float, high: float) -> float:
        return math.exp(random.uniform(math.log(low), math.log(high)))

    baskets, target = int(between(15, 200_000)), str(random.choice(["maximal", "closed", "frequent"]))
    items, groups = int(between(30, min(20_000, 3e7 / baskets))), random.choice([1, 4, 16])
    popularity = random.lognormal(0, random.choice([0, 0.5, 1.5]), items)
    weights = popularity * random.gamma(8 / groups**0.5, size=(groups, items)) ** (groups > 1)
    shares = weights / weights.mean() * between(min(0.1, 4 / items), min(0.8, 3e6 / baskets / items))
    draws = random.random((baskets, items), np.float32)
    matrix = draws < np.minimum(shares, 0.95, dtype=np.float32)[random.integers(groups, size=baskets)]
    store, wanted, count = bitmine.read(matrix), between(FEWEST_SETS, MOST_SETS), baskets
    while count > 1:
        lower = max(1, min(count - 1, int(count * 0.9)))
        if not getattr(bitmine, target)(store, min_count=lower, max_results=int(wanted)).complete:
            break
        count = lower
    return Job(target, baskets, items, float(matrix.mean()), count), matrix


def _counting(bench: Bench) -> Iterator[tuple[Any, ...]]:
    ratios = []
    for case in ({"data": data, "min_count": count} for data, count in COUNTED.items()):
        theirs = pyfim_run(bench.rows(case), "frequent", case["min_count"], ["fpgrowth", "eclat"])
        count = partial(bitmine.spectrum, min_count=case["min_count"], threads=1)
        assert count(bench.opened(case)).total == theirs.sets
        ours = seconds(count, partial(bench.opened, case))
        ratios += [theirs.seconds / ours] * (theirs.seconds >= LONG_ENOUGH)
        yield name_of(case), theirs.sets, theirs.seconds, ours, theirs.seconds / ours
    bench.judge_ratios("`spectrum` beside pyfim's counting", ratios, 2)


def _idle_constraints(bench: Bench) -> None:
    for case in (case for case in bench.cases() if "benchmark" in case and case["data"] in ("connect", "retail")):
        lines = [(basket, item, basket // 3) for basket, row in enumerate(bench.rows(case)) for item in row]
        store = bitmine.read(pd.DataFrame(lines, columns=list("bic")), basket="b", item="i", customer="c")
        mine = partial(bitmine.maximal, store, min_count=case["min_count"], threads=1)
        idle = {"min_customers": 1}, {"min_customers": 2}, {"min_len": 1}, {"max_len": case["longest"]}
        assert all(len(mine(**constraint)) == case["itemsets"] for constraint in idle)
        cost = max(seconds(partial(mine, **constraint)) for constraint in idle) / seconds(mine)
        bench.judge(f"A constraint that removes nothing, {name_of(case)}", "at most 1.5x", f"{cost:.2f}x", cost <= 1.5)


def _six_baskets(bench: Bench) -> None:
    (source := bench.scratch / "six.dat").write_text("1 2 4 5\n2 3 5\n1 2 4 5\n1 2 3 5\n1 2 3 4 5\n2 3 4\n")
    run = [*BITMINE, "maximal", source, "--min-count", 3]
    imports = [sys.executable, "-c", "import numpy, llvmlite.binding, pyroaring"]
    ours, theirs = np.median([[process(*command).seconds for command in (run, imports)] for _ in range(15)], axis=0)
    cost = ours / theirs
    bench.judge("A whole run on six baskets, beside its imports", "at most 1.25x", f"{cost:.2f}x", cost <= 1.25)
