"""The other targets, the mlxtend interface and the papers' strategies, each beside its peer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from mlxtend import frequent_patterns as mlxtend

import bitmine.mlxtend
from tools.benchmark.harness import Bench, Case, name_of, print_table, seconds, within
from tools.benchmark.speed import pyfim_run

# Data and support for the mlxtend interface. Only runs that take mlxtend over a second count.
MLXTEND_RUNS = {
    "fpgrowth": [("chess", 0.6), ("mushroom", 0.1), ("connect", 0.85), ("T10I4D100K", 0.002), ("groceries", 0.0003)],
    "association_rules": [("chess", 0.8), ("mushroom", 0.24), ("groceries", 0.0003)],
    "fpmax": [("chess", 0.6), ("mushroom", 0.01), ("connect", 0.6), ("T10I4D100K", 0.002), ("groceries", 0.0005)],
}


def one_hot(bench: Bench, case: Case) -> pd.DataFrame:
    """Dense, as mlxtend prefers it, of the items that can matter."""
    store = bench.opened(case)
    items = [item for item, count in zip(store.items, store.counts, strict=True) if count >= case.get("min_count", 0)]
    matrix = np.zeros((len(store), len(items)), bool)
    for column, item in enumerate(items):
        matrix[store.tidset(item).to_array(), column] = True
    return pd.DataFrame(matrix, columns=list(map(str, items)))


def run_targets(bench: Bench) -> None:
    def rows(target: str) -> Iterator[tuple[Any, ...]]:
        ratios = []
        for case in (case for case in bench.cases() if case["target"] == target):
            job = bench.rows(case), target, case["min_count"], ["fpgrowth", "eclat"]
            listing, counting = pyfim_run(*job, report="a").seconds, pyfim_run(*job).seconds
            ours = bench.mining_seconds(case)
            ratios.append((listing / ours, counting / ours))
            yield target, name_of(case), case["itemsets"], ours, listing, listing / ours, counting, counting / ours
        for peer, some in zip(("returning its sets", "only counting them"), zip(*ratios, strict=True), strict=True):
            bench.judge_ratios(f"`{target}` beside pyfim {peer}", some, 3)

    header = ("Target", "Data, min count", "Itemsets", "bitmine (s)", "pyfim (s)", "Ratio", "Counting (s)", "Ratio")
    print_table("Closed and frequent sets, one thread", header, (*rows("closed"), *rows("frequent")))


def run_mlxtend(bench: Bench) -> None:
    def rows(name: str, target: float) -> Iterator[tuple[Any, ...]]:
        ratios = []
        for data, support in MLXTEND_RUNS[name]:
            frame, options = one_hot(bench, {"data": data}), {"min_support": support, "use_colnames": True}
            if name == "association_rules":
                frame, options = bitmine.mlxtend.fpgrowth(frame, **options), {}
            sizes = [len(getattr(bitmine.mlxtend, name)(frame, **options))]
            theirs, ours = (
                seconds(lambda m=module, f=frame, o=options, s=sizes: s.append(len(getattr(m, name)(f, **o))))
                for module in (mlxtend, bitmine.mlxtend)
            )
            assert len(set(sizes)) == 1
            ratios += [theirs / ours] if theirs > 1 else []
            yield f"`{name}`", f"{data}, {support}", sizes[0], theirs, ours, theirs / ours
        bench.judge_ratios(f"`bitmine.mlxtend.{name}` beside mlxtend", ratios, target)

    with one_core(), np.errstate(invalid="ignore"):
        table = [*rows("fpgrowth", 10), *rows("association_rules", 10), *rows("fpmax", 50)]
    print_table(
        "Frame to frame, one core", ("Function", "Data, support", "Rows", "mlxtend (s)", "bitmine (s)", "Ratio"), table
    )


def one_core() -> Any:
    """The mlxtend interface has no `threads`."""
    return mock.patch("bitmine.scheduler.workers.cores", lambda: 1)


def run_papers(bench: Bench) -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        horizontal, vertical = [], []
        for case in (case for case in bench.cases() if case["target"] == "maximal" and "benchmark" not in case):
            pyfim = pyfim_run(bench.rows(case), "maximal", case["min_count"], ["fpgrowth"]).seconds
            fpstar, genmax = (bench.mining_seconds(case, strategy=name) for name in ("fpstar", "genmax"))
            frame = one_hot(bench, case)
            support = (case["min_count"] - 0.5) / len(frame)
            fpmax = within(60, partial(seconds, partial(mlxtend.fpmax, frame, support), patience=0))
            horizontal.append(pyfim / fpstar)
            vertical += [fpmax / genmax] if fpmax else []
            yield (name_of(case), pyfim, fpstar, pyfim / fpstar, fpmax or "over 60", genmax, fpmax and fpmax / genmax)
        bench.judge_ratios("`fpstar` beside pyfim's FP-growth", horizontal, 1)
        bench.judge_ratios("`genmax` beside mlxtend's `fpmax`", vertical, 10)

    header = ("Data, min count", "pyfim (s)", "fpstar (s)", "Ratio", "mlxtend (s)", "genmax (s)", "Ratio")
    print_table("The papers' strategies", header, rows())
