"""This code beside an earlier commit, in turns. Both must give the same sets in the same order."""

from __future__ import annotations

import compileall
import json
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tools.benchmark.harness import Bench, Case, name_of, print_table, process
from tools.benchmark.reading import shuffled_lines

ROOT = Path(__file__).parents[2]
MOST_TURNS, PATIENCE = 75, 4  # for each job: as many turns as begin within these seconds


class Pair(NamedTuple):
    work: str
    earlier: float
    now: float
    ratio: float  # the median of the turns' own, which a slow minute leaves alone

    @staticmethod
    def of(work: str, turns: list[list[float]]) -> Pair:
        earlier, now = np.transpose(turns)
        return Pair(work, *np.median([earlier, now, earlier / now], axis=1).tolist())


class Version:
    """A copy of bitmine, with a process that times its jobs."""

    def __init__(self, folder: Path, scratch: Path, stack: ExitStack, probe: str = "probe.py") -> None:
        scratch.mkdir()
        path = os.pathsep.join(map(str, [folder, ROOT]))
        self._scratch, self._variables = scratch, {"PYTHONPATH": path, "BITMINE_CACHE": str(scratch / "cache")}
        command = [sys.executable, "-P", Path(__file__).with_name(probe)]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._probe = stack.enter_context(subprocess.Popen(command, env=os.environ | self._variables, **pipes))

    def job(self, **job: Any) -> tuple[float, str]:
        print(
            json.dumps({"output": self._scratch / "found.fimi", **job}, default=str), file=self._probe.stdin, flush=True
        )
        return json.loads(self._probe.stdout.readline())

    def command(self, *words: Any) -> float:
        return process(sys.executable, "-P", "-m", "bitmine", *words, **self._variables).seconds

    def first_run(self) -> float:
        """The README's command, with no kernel compiled yet."""
        shutil.rmtree(self._variables["BITMINE_CACHE"], ignore_errors=True)
        shop = [ROOT / "datasets" / "shop-orders.csv", "--basket", "order_id", "--item", "product_id"]
        tree = ["--tree", ROOT / "datasets" / "shop-products.csv", "--name", "title"]
        return self.command("diverse", *shop, *tree, "--min-support", "1%", "--max-overlap", 1)


def run(bench: Bench) -> None:
    archive, folder = bench.scratch / "earlier.tar", bench.scratch / "earlier"
    subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, bench.against, "bitmine"], check=True)
    with tarfile.open(archive) as files, ExitStack() as stack:
        files.extractall(folder, filter="data")
        compileall.compile_dir(folder, quiet=1)
        versions = [Version(path, bench.scratch / f"run-{at}", stack) for at, path in enumerate([folder, ROOT])]
        parts = _first_run, _mining, _file_to_file, _long_list, _building
        rows = (pair for part in parts for pair in part(bench, versions))
        print_table(f"Beside commit {bench.against}", ("Work", "Then (s)", "Now (s)", "Ratio"), rows)


def in_turns(work: str, versions: list[Version], **job: Any) -> Pair:
    assert len({version.job(**job)[1] for version in versions}) == 1, f"other results: {work}"
    turns: list[list[float]] = []
    while len(turns) < 3 or (len(turns) < MOST_TURNS and np.sum(turns) < PATIENCE):
        turns.append([version.job(**job)[0] for version in versions])
    return Pair.of(work, turns)


def first_runs(work: str, versions: list[Version]) -> Pair:
    return Pair.of(work, [[version.first_run() for version in versions] for _ in range(3)])


def _job_of(bench: Bench, case: Case, **changes: Any) -> dict[str, Any]:
    return {
        "call": case["target"],
        "source": bench.fimi(case),
        "min_count": case["min_count"],
        "whole": False,
    } | changes


def _first_run(bench: Bench, versions: list[Version]) -> Iterator[Pair]:
    yield (pair := first_runs("The first run", versions))
    bench.judge_ratios("The first run beside the earlier commit's", [pair.ratio], 1)
    bench.judge("The first run", "at most 15 s", f"{pair.now:.1f} s", pair.now <= 15)


def _mining(bench: Bench, versions: list[Version]) -> Iterator[Pair]:
    cases, mined, ranked = (
        [case for case in bench.cases() if "benchmark" in case or case["target"] != "maximal"],
        [],
        [],
    )
    for case in cases:
        mined.append(in_turns(f"`{case['target']}`, {name_of(case)}", versions, **_job_of(bench, case)))
        yield mined[-1]
    for case in (case for case in cases if "tree" in case):
        options = {"tree": bench.data / "trees" / case["tree"], "unplaced": case.get("unplaced", "error")}
        job = _job_of(bench, case, call="diverse", **options)
        ranked.append(in_turns(f"`diverse` by length, {name_of(case)}", versions, **job))
        yield ranked[-1]
    bench.judge_ratios("Mining beside the earlier commit", (pair.ratio for pair in mined + ranked), 0.95, 0.87)
    bench.judge_ratios('`diverse(ties="length")` beside the earlier commit', (pair.ratio for pair in ranked), 1)


def _file_to_file(bench: Bench, versions: list[Version]) -> Iterator[Pair]:
    for kind, target in ("dense", 1), ("sparse", 2):
        cases = [case for case in bench.cases() if case.get("benchmark") == kind]
        pairs = [in_turns(f"File to file, {name_of(c)}", versions, **_job_of(bench, c, whole=True)) for c in cases]
        yield from pairs
        bench.judge_ratios(f"File to file, {kind}, beside the earlier commit", (pair.ratio for pair in pairs), target)


def _long_list(bench: Bench, versions: list[Version]) -> Iterator[Pair]:
    tree, paths = bench.scratch / "deep.csv", np.random.default_rng(0).integers(2, size=(75, 8)).tolist()
    lines = [["item", *(f"level {at}" for at in range(8))], *([at, *path] for at, path in enumerate(paths, 1))]
    tree.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    job = _job_of(bench, {"target": "diverse", "data": "chess", "min_count": 640}, tree=tree, k=30_000)
    yield (pair := in_turns("`diverse`, chess, 640, k = 30,000, a random binary tree of 8 levels", versions, **job))
    bench.judge_ratios("A long list under a deep tree, beside the earlier commit", [pair.ratio], 10)


def _building(bench: Bench, versions: list[Version]) -> Iterator[Pair]:
    source = shuffled_lines(bench.scratch / "lines.csv", 10_000_000)
    words = ["build", source, "--basket", "basket", "--item", "item", "-o"]
    turns = [[each.command(*words, bench.scratch / f"{at}.bitmine") for at, each in enumerate(versions)] for _ in "123"]
    yield (pair := Pair.of("`bitmine build`, 10 million lines", turns))
    bench.judge_ratios("Building beside the earlier commit", [pair.ratio], 0.91)
