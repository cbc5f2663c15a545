"""What each special path earns: a job that it is meant for, beside a copy of the package that has it switched off."""

from __future__ import annotations

import shutil
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tools.benchmark.earlier import ROOT, Pair, Version, first_runs, in_turns
from tools.benchmark.harness import Bench, print_table

PATHS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
LEAST_GAIN = 1.05
ANY_SEARCH = "diverse([[1, 2]], {1: 'a', 2: 'b'}, min_count=1)"


def run(bench: Bench) -> None:
    print_table("Special paths", ("Path", "Without (s)", "With (s)", "Ratio"), _pairs(bench))


def _pairs(bench: Bench) -> Iterator[Pair]:
    ratios = []
    with ExitStack() as stack:
        whole = Version(ROOT, bench.scratch / "whole", stack, "expressions.py")
        for name, path in PATHS.items():
            yield (pair := _without(bench, whole, name, **path))
            ratios.append(pair.ratio)
    bench.judge_ratios("Without each special path", ratios, LEAST_GAIN, LEAST_GAIN)


def _without(bench: Bench, whole: Version, name: str, file: str, on: str, off: str, job: str, cores: int = 1) -> Pair:
    folder = bench.scratch / "without"
    shutil.rmtree(folder, ignore_errors=True)
    source = shutil.copytree(ROOT / "bitmine", folder / "bitmine") / file
    source.write_text(source.read_text().replace(on, off))
    with ExitStack() as stack:
        lacking = Version(folder, folder / "run", stack, "expressions.py")
        if job == "first run":
            return first_runs(name, [lacking, whole])
        if job == "compile":
            return _compiling(bench, name, [lacking, Version(ROOT, folder / "fresh", stack, "expressions.py")])
        return in_turns(name, [lacking, whole], expression=job, data=bench.data, whole=cores > 1)


def _compiling(bench: Bench, name: str, versions: list[Version]) -> Pair:
    """In CPU time, both at once on one core: turns this long would meet a shared machine in different moods."""
    job = {"expression": ANY_SEARCH, "data": bench.data, "whole": False, "clock": "process_time"}
    with ThreadPoolExecutor() as pool:
        return Pair.of(name, [list(pool.map(lambda version: version.job(**job)[0], versions))])
