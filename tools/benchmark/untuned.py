"""Inputs besides the benchmark's cases: other thresholds, orders, shapes, rankings and processors."""

from __future__ import annotations

import math
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

import bitmine
from tools.benchmark.harness import Bench, Case, Rows, name_of, print_table, seconds
from tools.benchmark.speed import ALGORITHMS, DIVERSE_GOALS, GOALS, pyfim_run

FACTORS = (0.5, 2, 4)  # times the benchmark's thresholds
SYNTHETIC = [
    *((shape, baskets, 1000) for shape in ("symmetric", "left-skewed", "spike") for baskets in (20_000, 200_000)),
    ("decaying", 100_000, 5000),
    ("decaying", 1_000_000, 5000),
    ("decaying", 100_000, 50_000),
]
PROCESSORS = {
    "maximal, AVX2": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"},
    "maximal, SSE4.2": {"NUMBA_CPU_NAME": "nehalem", "NUMBA_CPU_FEATURES": "+sse4.2"},
}
OTHER = {"data": "other"}
_ON_A_CPU = """
import sys, bitmine
store = bitmine.read(sys.argv[1])
print(min(bitmine.maximal(store, min_count=int(sys.argv[2]), threads=1).stats.seconds for _ in range(3)))
"""


def run(bench: Bench) -> None:
    header = ("Data", *(f"{name} at {factor:g}x" for name in ("pyfim (s)", "maximal", "diverse") for factor in FACTORS))
    print_table("Other thresholds, shuffled and renumbered", header, _other_thresholds(bench))
    header = ("Shape", "Baskets", "Items", "Itemsets", "pyfim (s)", "bitmine (s)", "Ratio")
    print_table("Synthetic data", header, _synthetic(bench))
    header = ("Data, min count", "maximal (s)", "k = 10", "k = 1,000", "No set scores 1", *PROCESSORS)
    print_table("Other rankings and processors, in seconds", header, _rankings(bench))


def _beside_pyfim(bench: Bench, rows: Rows, count: int, kind: str) -> tuple[int, float, float]:
    """The number of sets, on which the two agree, pyfim's time, and bitmine's."""
    bitmine.read(rows).save(bench.scratch / "other.bitmine")
    theirs = pyfim_run(rows, "maximal", count, ALGORITHMS[kind])

    def mine(store: bitmine.Store) -> None:
        assert len(bitmine.maximal(store, min_count=count, threads=1)) == theirs.sets

    return theirs.sets, theirs.seconds, seconds(mine, lambda: bench.opened(OTHER))


def _other_thresholds(bench: Bench) -> Iterator[tuple[Any, ...]]:
    ratios = defaultdict(list)
    for case in (case for case in bench.cases() if "benchmark" in case):
        kind, (rows, tree), cells = case["benchmark"], _shuffled(bench, case), []
        for factor in FACTORS:
            count = math.ceil(factor * case["min_count"])
            _, pyfim, ours = _beside_pyfim(bench, rows, count, kind)
            maximal, diverse = pyfim / ours, None if tree is None else pyfim / _diverse_seconds(bench, tree, count)
            ratios["maximal", kind, factor].append(maximal)
            ratios["diverse", kind, factor] += filter(None, [diverse])
            cells.append((pyfim, maximal, diverse))
        yield case["data"], *(cell for column in zip(*cells, strict=True) for cell in column)
    for (miner, kind, factor), some in sorted(ratios.items()):
        goals = GOALS[kind] if miner == "maximal" else (DIVERSE_GOALS[kind],)
        bench.judge_ratios(f"`{miner}`, {kind}, at {factor:g}x the thresholds", some, *goals)


def _shuffled(bench: Bench, case: Case) -> tuple[Rows, bitmine.CategoryTree | None]:
    random, rows = np.random.default_rng(0), bench.rows(case)
    labels = sorted({item for row in rows for item in row})
    renumbered = dict(zip(labels, random.permutation(len(labels)).tolist(), strict=True))
    rows = [[renumbered[item] for item in rows[at]] for at in random.permutation(len(rows))]
    if "tree" not in case:
        return rows, None
    tree = bench.tree(case)
    return rows, bitmine.read_tree({new: tree.path(old) for old, new in renumbered.items()})


def _diverse_seconds(bench: Bench, tree: bitmine.CategoryTree, count: int) -> float:
    """On the baskets that were last put beside pyfim. The top ten must be those of all the maximal sets."""

    def top(store: bitmine.Store, bound: str = "node") -> bitmine.Itemsets:
        return bitmine.diverse(store, tree, min_count=count, unplaced="group", bound=bound, ties="length", threads=1)

    assert list(top(bench.opened(OTHER))) == list(top(bench.opened(OTHER), "none"))
    return seconds(top, lambda: bench.opened(OTHER))


def _synthetic(bench: Bench) -> Iterator[tuple[Any, ...]]:
    for shape, baskets, items in SYNTHETIC:
        made = bitmine.generate(shape, baskets=baskets, items=items)
        made.save(bench.scratch / "made.dat")
        count, kind = round(made.min_support * baskets), "sparse" if shape == "decaying" else "dense"
        sets, pyfim, ours = _beside_pyfim(bench, bench.rows({"data": "made"}), count, kind)
        yield shape, baskets, items, sets, pyfim, ours, pyfim / ours


def _rankings(bench: Bench) -> Iterator[tuple[Any, ...]]:
    for case in (case for case in bench.cases() if "benchmark" in case and "tree" in case):
        store, tree = bench.opened(case), bench.tree(case)
        under_one_top = bitmine.read_tree({item: ("all", *tree.path(item)) for item in store.items})
        options = {"min_count": case["min_count"], "threads": 1, "unplaced": "group"}
        tops = [
            seconds(lambda s=store, t=each, k=k, o=options: bitmine.diverse(s, t, k=k, **o))
            for each, k in ((tree, 10), (tree, 1000), (under_one_top, 10))
        ]
        command = [sys.executable, "-c", _ON_A_CPU, bench.fimi(case), str(case["min_count"])]
        older = (
            subprocess.check_output(command, env=os.environ | variables, stderr=subprocess.DEVNULL)
            for variables in PROCESSORS.values()
        )
        yield name_of(case), bench.mining_seconds(case), *tops, *map(float, older)
