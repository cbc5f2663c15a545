"""The headline: bitmine beside pyfim, through the library and the command line."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import fim

import bitmine
from tools.benchmark.harness import (
    BITMINE,
    Bench,
    Case,
    Rows,
    check_file,
    name_of,
    print_table,
    process,
    seconds,
    within,
)

PYFIM_SCRIPT = """
import sys, fim
algorithm, source, count, output = sys.argv[1:]
rows = [list(map(int, line.split())) for line in open(source)]
found = getattr(fim, algorithm)(rows, target="m", supp=-int(count), report="a")
with open(output, "w") as file:
    file.writelines(f"{' '.join(map(str, items))} ({count})\\n" for items, count in found)
"""
ALGORITHMS = {"dense": ["fpgrowth"], "sparse": ["fpgrowth", "eclat"]}
GOALS = {"dense": (40, 15), "sparse": (5, 3)}  # the mean ratio to pyfim, and the least
DIVERSE_GOALS = {"dense": 100, "sparse": 20}
# Thresholds at which one thread takes over a second.
LONG_RUNS = {
    "connect": 200,
    "pumsb_star_sample": 80,
    "T40I10_regenerated": 100,
}
LONG_PROCESSES = {"T40I10_regenerated": 100, "completejourney": 2}  # the same for a whole process on two cores


class Timing(NamedTuple):
    case: Case
    algorithm: str
    pyfim: float
    maximal: float
    diverse: float | None


class Pyfim(NamedTuple):
    seconds: float
    algorithm: str
    sets: int | None  # unless no algorithm ended


def pyfim_run(
    rows: Rows, target: str, count: int, algorithms: list[str], report: str = "#", limit: float = 120
) -> Pyfim:
    """The run of the faster algorithm, from lists in memory, and by default only counting."""
    options = {"target": {"maximal": "m", "closed": "c", "frequent": "s"}[target], "supp": -count, "report": report}
    rows = [*rows, []]  # or it would omit the sets that all baskets hold

    def timed(algorithm: str) -> Pyfim:
        sizes = []

        def mine() -> Any:
            found = getattr(fim, algorithm)(rows, **options)
            sizes.append(int(sum(found.values())) if report == "#" else len(found))
            return found  # so that freeing it is not timed

        return Pyfim(seconds(mine, patience=limit / 40), algorithm, sizes[0])

    best = Pyfim(limit, "none ends", None)
    for algorithm in algorithms:  # where one takes a second, the other can take hours
        ended = within(min(limit, limit / 20 + 2 * best.seconds), partial(timed, algorithm))
        best = ended if ended and ended.seconds < best.seconds else best
    return best


def run(bench: Bench) -> None:
    timings: list[Timing] = []
    header = ("Data, min count", "Itemsets", "pyfim (s)", "maximal (s)", "Ratio", "diverse (s)", "Ratio")
    print_table("One thread, from an open store", header, _one_thread(bench, timings))
    for kind, top in DIVERSE_GOALS.items():
        some = [timing for timing in timings if timing.case["benchmark"] == kind]
        bench.judge_ratios(f"`maximal`, {kind}, beside pyfim", (t.pyfim / t.maximal for t in some), *GOALS[kind])
        bench.judge_ratios(f"`diverse`, {kind}, beside pyfim", (t.pyfim / t.diverse for t in some if t.diverse), top)
    header = ("Data, min count", "pyfim script (s)", "bitmine (s)", "Ratio", "pyfim script (MB)", "bitmine (MB)")
    print_table("Whole process, file to file", header, _whole_process(bench, timings))
    print_table("Two threads", ("Data, min count", "Itemsets", "One (s)", "Two (s)", "Ratio"), _two_threads(bench))
    _writing(bench, next(timing for timing in timings if timing.case["data"] == "connect"))
    _starting(bench, timings[0].case)
    _small_call(bench)
    if bench.plot:
        _plot(timings, bench.plot)


def _one_thread(bench: Bench, timings: list[Timing]) -> Iterator[tuple[Any, ...]]:
    for case in (case for case in bench.cases() if "benchmark" in case):
        pyfim, algorithm, _ = pyfim_run(bench.rows(case), "maximal", case["min_count"], ALGORITHMS[case["benchmark"]])
        maximal, diverse = (bench.mining_seconds(case), _diverse_seconds(bench, case) if "tree" in case else None)
        timings.append(Timing(case, algorithm, pyfim, maximal, diverse))
        yield (name_of(case), case["itemsets"], pyfim, maximal, pyfim / maximal, diverse, diverse and pyfim / diverse)


def _diverse_seconds(bench: Bench, case: Case) -> float:
    tree = bench.tree(case)

    def top(store: bitmine.Store) -> bitmine.Itemsets:
        return bitmine.diverse(
            store, tree, min_count=case["min_count"], unplaced=case.get("unplaced", "error"), threads=1, ties="length"
        )

    expected = [(tuple(row["items"]), float(Fraction(row["score"]))) for row in case["top10"]]
    assert [(found.items, found.score) for found in top(bench.opened(case))] == expected
    return seconds(top, lambda: bench.opened(case))


def _whole_process(bench: Bench, timings: list[Timing]) -> Iterator[tuple[Any, ...]]:
    output, runs = bench.scratch / "found.fimi", []
    longer = [({"data": data, "min_count": count}, "fpgrowth") for data, count in LONG_PROCESSES.items()]
    for case, algorithm, *_ in (*timings, *longer):
        theirs = process(sys.executable, "-c", PYFIM_SCRIPT, algorithm, bench.fimi(case), case["min_count"], output)
        sets = output.read_bytes().count(b"\n")
        ours = process(*BITMINE, "maximal", bench.fimi(case), "--min-count", case["min_count"], "-o", output, runs=3)
        assert output.read_bytes().count(b"\n") == sets
        if "sha256" in case:
            check_file(case, output)
        runs.append((theirs, ours))
        ratio = theirs.seconds / ours.seconds
        yield name_of(case), theirs.seconds, ours.seconds, ratio, theirs.megabytes, ours.megabytes
    ratios = [theirs.seconds / ours.seconds for theirs, ours in runs if theirs.seconds > 3]
    bench.judge_ratios("Whole process, where pyfim takes over 3 s", ratios, 4)
    shares = [ours.megabytes / theirs.megabytes for theirs, ours in runs if max(theirs.seconds, ours.seconds) > 1]
    measured = f"{min(shares):.2f}x to {max(shares):.2f}x"
    bench.judge("Peak memory beside the script's, where either takes over 1 s", "no more", measured, max(shares) <= 1)
    peak = max(ours.megabytes for _, ours in runs)
    bench.judge("Peak memory on any case", "under 1 GB", f"{peak:.0f} MB", peak < 1000)


def _two_threads(bench: Bench) -> Iterator[tuple[Any, ...]]:
    ratios = []
    for data, count in LONG_RUNS.items():
        store, sizes = bench.opened({"data": data}), set()

        def mine(threads: int, store: bitmine.Store = store, count: int = count, sizes: set[int] = sizes) -> None:
            sizes.add(len(bitmine.maximal(store, min_count=count, threads=threads)))

        one, two = (seconds(lambda n=threads: mine(n), patience=6) for threads in (1, 2))
        [size] = sizes
        ratios.append(one / two)
        yield f"{data}, {count}", size, one, two, one / two
    bench.judge_ratios("Two threads beside one", ratios, 1.8)


def _writing(bench: Bench, timing: Timing) -> None:
    found = bitmine.maximal(bench.opened(timing.case), min_count=timing.case["min_count"])
    for format, most in {"fimi": 1, "csv": 1, "jsonl": 1, "parquet": 2}.items():
        ratio = seconds(lambda format=format: found.write(bench.scratch / f"found.{format}")) / timing.maximal
        bench.judge(
            f"Writing connect's sets as {format}, beside mining", f"at most {most}x", f"{ratio:.2f}x", ratio <= most
        )


def _starting(bench: Bench, case: Case) -> None:
    numpy = process(sys.executable, "-c", "import numpy", runs=9).seconds
    starts = {"import bitmine": [sys.executable, "-c", "import bitmine"], "bitmine --help": [*BITMINE, "--help"]}
    for name, command in starts.items():
        ratio = process(*command, runs=9).seconds / numpy
        bench.judge(f"`{name}` beside `import numpy`", "at most 2x", f"{ratio:.2f}x", ratio <= 2)
    tree = bench.data / "trees" / case["tree"]
    command = [*BITMINE, "diverse", bench.fimi(case), "--tree", tree, "--min-count", case["min_count"]]
    first = process(*command, BITMINE_CACHE=str(bench.scratch / "cache")).seconds
    bench.judge("First run, which compiles", "at most 15 s", f"{first:.1f} s", first <= 15)


def _small_call(bench: Bench) -> None:
    draw = random.Random(0)
    rows = [draw.sample(range(50), draw.randint(1, 12)) for _ in range(100)]
    assert len(bitmine.maximal(rows, min_count=3)) == len(fim.fpgrowth(rows, target="m", supp=-3))
    ours = seconds(lambda: [bitmine.maximal(rows, min_count=3) for _ in range(200)])
    theirs = seconds(lambda: [fim.fpgrowth(rows, target="m", supp=-3, report="#") for _ in range(200)])
    gap = (ours - theirs) / 200 * 1000
    bench.judge("A repeated call on 100 baskets, beside pyfim's", "within 1 ms", f"{gap:+.2f} ms", gap <= 1)


def _plot(timings: list[Timing], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 5), layout="constrained")
    panel = figure.subplots()
    for shift, name, label, colour in (
        (-0.2, "maximal", "maximal", "#0072b2"),
        (0.2, "diverse", "diverse, k = 10, ties by length", "#e69f00"),
    ):
        bars = [(at + shift, t.pyfim / getattr(t, name)) for at, t in enumerate(timings) if getattr(t, name)]
        panel.bar_label(panel.barh(*zip(*bars, strict=True), 0.4, color=colour, label=label), fmt="%.1fx", padding=3)
    panel.set_yticks(range(len(timings)), [f"{name_of(t.case)} ({t.case['benchmark']})" for t in timings])
    panel.set(xscale="log", xlim=(1, 4000), xlabel="times as fast as pyfim's maximal sets, on one thread")
    panel.invert_yaxis()
    panel.legend(frameon=False, loc="lower right")
    panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
