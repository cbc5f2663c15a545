"""The rankings that need no threshold, and the questions that follow them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import bitmine
from tools.benchmark.harness import BITMINE, Bench, Case, name_of, print_table, process, seconds
from tools.benchmark.page import LEVELS
from tools.benchmark.reading import journey_table
from tools.benchmark.slices import DECEMBER, DESCRIBED
from tools.benchmark.speed import ALGORITHMS, pyfim_run

LONG_LIST = {"k": 50, "max_overlap": 5}
HARD = ("connect", "pumsb_star_sample")  # nearly every set of them is significant
LEFT_OUT = "T40I10_regenerated"  # from the means, which cover the data that OPUS Miner was timed on


def run(bench: Bench) -> None:
    _check(bench)
    cases = [case for case in bench.cases() if "benchmark" in case]
    header = ("Data", "pyfim's maximal sets (s)", "`top` (s)", "Ratio", "k = 50, any overlap (s)", "Ratio")
    print_table("`top`, one thread, from an open store", header, _top(bench, cases))
    header = ("Data, min count", "`maximal` (s)", "`diverse` (s)", "Ratio")
    print_table("`diverse`, with ties by surprise", header, _diverse(bench, cases))
    print_table("Complete Journey, from an open store", ("Question", "Seconds"), _questions(bench))
    _evaluate(bench, next(case for case in cases if case["data"] == "retail"))


def _check(bench: Bench) -> None:
    for case in map(json.loads, (bench.data / "surprise.jsonl").read_text().splitlines()):
        if case["call"] == "top" and "tree" not in case:
            found = bitmine.top(bench.opened(case), **case["options"])
            assert [list(row.items) for row in found] == [row["items"] for row in case["sets"]]


def _pyfim_seconds(bench: Bench, case: Case) -> float:
    return pyfim_run(bench.rows(case), "maximal", case["min_count"], ALGORITHMS[case["benchmark"]]).seconds


def _top(bench: Bench, cases: list[Case]) -> Iterator[tuple[Any, ...]]:
    plain, long = {}, {}
    for case in cases:
        data, pyfim, opened = case["data"], _pyfim_seconds(bench, case), partial(bench.opened, case)
        short, longer = (seconds(partial(bitmine.top, threads=1, **options), opened) for options in ({}, LONG_LIST))
        plain[data], long[data] = pyfim / short, pyfim / longer
        yield data, pyfim, short, plain[data], longer, long[data]
    usual = [data for data in plain if data not in (*HARD, LEFT_OUT)]
    bench.judge_ratios("`top`, k = 50, beside pyfim", map(long.get, usual), 5)
    bench.judge_ratios("`top` beside pyfim", map(plain.get, usual), 5)
    bench.judge_ratios(f"`top` beside pyfim, on {' and '.join(HARD)}", map(plain.get, HARD), 1, 1)


def _diverse(bench: Bench, cases: list[Case]) -> Iterator[tuple[Any, ...]]:
    ratios = []
    for case in (case for case in cases if "tree" in case):
        options = {"min_count": case["min_count"], "unplaced": case.get("unplaced", "error"), "threads": 1}
        rank = partial(bitmine.diverse, tree=bench.tree(case), **options)
        assert list(rank(bench.opened(case))) == list(rank(bench.opened(case), bound="none"))
        maximal, diverse = bench.mining_seconds(case), seconds(rank, partial(bench.opened, case))
        ratios.append(maximal / diverse)
        yield name_of(case), maximal, diverse, ratios[-1]
    bench.judge_ratios("`diverse` beside our own `maximal`", ratios, 2)


def _questions(bench: Bench) -> Iterator[tuple[str, float]]:
    saved = bench.scratch / "asked.bitmine"
    bitmine.read(journey_table("transactions"), **DESCRIBED).save(saved)
    tree = bitmine.read_tree(journey_table("products"), item="product_id", levels=LEVELS)

    def hold_up(store: bitmine.Store) -> bitmine.Itemsets:
        before, after = store.split("transaction_timestamp < '2017-07-01'")
        return bitmine.evaluate(bitmine.top(before, tree, k=50, unplaced="drop"), after, tree, unplaced="drop")

    def by_value(store: bitmine.Store) -> list[bitmine.Itemset]:
        return sorted(bitmine.top(store, tree, k=50, unplaced="drop"), key=lambda row: -row.value)

    questions = {
        "December against the rest": lambda store: bitmine.contrast(*store.split(DECEMBER)),
        "The first half-year's top 50, tested on the second": hold_up,
        "The top 50, ordered by value": by_value,
    }
    for question, ask in questions.items():
        assert len(ask(bitmine.read(saved))) >= 10
        taken = seconds(ask, partial(bitmine.read, saved))
        bench.judge(question, "under 1 s", f"{taken:.2f} s", taken < 1)
        yield question, taken


def _evaluate(bench: Bench, case: Case) -> None:
    sets = bitmine.maximal(bench.opened(case), min_count=case["min_count"])
    assert np.array_equal(bitmine.evaluate(sets, bench.opened(case)).counts, sets.counts)
    taken = seconds(partial(bitmine.evaluate, sets), partial(bench.opened, case))
    bench.judge_ratios(
        f"`evaluate` of {len(sets):,} sets beside mining them with pyfim", [_pyfim_seconds(bench, case) / taken], 1
    )


def run_scale(bench: Bench) -> None:
    """Each basket ten times over makes ten times the evidence, so more sets are significant too."""

    def rows() -> Iterator[tuple[Any, ...]]:
        tenfold, peaks = bench.scratch / "tenfold.dat", []
        for case in (case for case in bench.cases() if "benchmark" in case and case["data"] not in (*HARD, LEFT_OUT)):
            tenfold.write_bytes(10 * bench.fimi(case).read_bytes())
            jobs = (tenfold, 10), (bench.fimi(case), 1000), (tenfold, 1000)
            usages = [process(*BITMINE, "top", source, "-k", k, "--timeout", 20, statuses=(0, 3)) for source, k in jobs]
            peaks += [usage.megabytes for usage in usages]
            yield case["data"], *(cell for usage in usages for cell in usage)
        bench.judge("`top` at scale: peak memory", "within 1 GB", f"{max(peaks):.0f} MB", max(peaks) <= 1000)

    header = ("Data", "Ten times the baskets (s)", "MB", "k = 1,000 (s)", "MB", "Both (s)", "MB")
    print_table("`bitmine top` as a whole process, stopped after 20 seconds", header, rows())
