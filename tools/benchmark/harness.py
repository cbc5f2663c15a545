"""What the suites share: the cases, the clocks and the tables."""

from __future__ import annotations

import gc
import gzip
import hashlib
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import bitmine

Case = dict[str, Any]
Rows = list[list[int]]

BITMINE = [str(Path(sys.executable).with_name("bitmine"))]
# A child's peak memory includes its parent's at the fork, so a small process starts it.
_LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


@dataclass
class Bench:
    data: Path
    scratch: Path
    plot: Path | None
    against: str  # a commit
    verdicts: list[tuple[str, str, str, str]] = field(default_factory=list)

    def cases(self) -> list[Case]:
        return [json.loads(line) for line in (self.data / "expected.jsonl").read_text().splitlines()]

    def fimi(self, case: Case) -> Path:
        path = self.scratch / f"{case['data']}.dat"
        if not path.exists():
            path.write_bytes(gzip.decompress((self.data / "fimi" / f"{case['data']}.dat.gz").read_bytes()))
        return path

    def rows(self, case: Case) -> Rows:
        return [list(map(int, line.split())) for line in self.fimi(case).read_text().splitlines() if line.strip()]

    def tree(self, case: Case) -> bitmine.CategoryTree:
        return bitmine.read_tree(self.data / "trees" / case["tree"])

    def opened(self, case: Case) -> bitmine.Store:
        """Newly opened, so that no bitmap is decoded yet."""
        path = self.scratch / f"{case['data']}.bitmine"
        if not path.exists():
            bitmine.read(self.fimi(case)).save(path)
        return bitmine.read(path)

    def mining_seconds(self, case: Case, **options: Any) -> float:
        """From an open store to results in hand, on one thread. The results are checked."""
        miner = getattr(bitmine, case["target"])
        options = {"min_count": case["min_count"], "threads": 1, **options}
        miner(self.opened(case), **options).write(self.scratch / "found.fimi")
        check_file(case, self.scratch / "found.fimi")
        return seconds(lambda store: miner(store, **options), lambda: self.opened(case))

    def judge(self, work: str, target: str, measured: str, met: bool) -> None:
        self.verdicts.append((work, target, measured, "met" if met else "**missed**"))

    def judge_ratios(self, work: str, ratios: Iterable[float], mean: float, floor: float = 0) -> None:
        ratios = list(ratios)
        measured = statistics.geometric_mean(ratios)
        target = f"{mean:g}x" + (f", none under {floor:g}x" if floor else "")
        self.judge(
            work, target, f"{_cell(measured)}x, least {_cell(min(ratios))}x", measured >= mean and min(ratios) >= floor
        )


def name_of(case: Case) -> str:
    return f"{case['data']}, {case['min_count']}"


def check_file(case: Case, path: Path) -> None:
    digest = hashlib.sha256(b"".join(sorted(path.read_bytes().splitlines(keepends=True)))).hexdigest()
    assert digest == case["sha256"], f"wrong results on {name_of(case)}"


def seconds(work: Callable[..., Any], prepare: Callable[[], Any] | None = None, patience: float = 3) -> float:
    """The median of up to nine runs: as many as begin within `patience` seconds."""
    times: list[float] = []
    while not times or (len(times) < 9 and sum(times) < patience):
        arguments = [prepare()] if prepare else []
        gc.collect()
        began = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - began)
        del result
    return statistics.median(times)


def within(limit: float, work: Callable[[], Any]) -> Any:
    """What `work` returns in a child process, or None if that was killed after `limit` seconds."""
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(work()))
    child.start()
    child.join(limit)
    child.kill()
    child.join()
    return None if answers.empty() else answers.get()


def process(*command: Any, runs: int = 1, statuses: Sequence[int] = (0,), **variables: str) -> Usage:
    """The median wall time and peak memory of a whole process."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    usages = []
    for _ in range(runs):
        done = subprocess.run(launch, capture_output=True, text=True, env={**os.environ, **variables})
        assert done.returncode in statuses, done.stderr
        usages.append([float(number) for number in done.stdout.split()])
    return Usage(*map(statistics.median, zip(*usages, strict=True)))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)
