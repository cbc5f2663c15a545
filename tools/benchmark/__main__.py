from __future__ import annotations

import argparse
import compileall
import logging
import os
import tempfile
from pathlib import Path

from llvmlite import binding as llvm

from tools.benchmark import (
    earlier,
    features,
    long_runs,
    page,
    paths,
    peers,
    rankings,
    reading,
    results,
    shapes,
    simulate,
    slices,
    speed,
    untuned,
)
from tools.benchmark.harness import Bench, print_table

SUITES = {
    "speed": speed.run,
    "earlier": earlier.run,
    "paths": paths.run,
    "rankings": rankings.run,
    "rankings-scale": rankings.run_scale,
    "shapes": shapes.run,
    "draws": shapes.run_draws,
    "targets": peers.run_targets,
    "mlxtend": peers.run_mlxtend,
    "papers": peers.run_papers,
    "reading": reading.run,
    "scale": reading.run_scale,
    "long": long_runs.run,
    "simulated": simulate.run,
    "untuned": untuned.run,
    "results": results.run,
    "page": page.run,
    "slices": slices.run,
    "slices-scale": slices.run_scale,
    "features": features.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description="Time bitmine beside its peers.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: speed)")
    parser.add_argument("--data", type=Path, default=os.environ.get("BITMINE_DATA"), help="default: $BITMINE_DATA")
    parser.add_argument("--plot", type=Path, help="draw the speed suite's ratios here")
    parser.add_argument("--against", default="70db275", help="the commit for the suite earlier (default: 0.1.0)")
    options = parser.parse_args()
    if options.data is None or set(options.suites) - set(SUITES):
        parser.error(
            f"give --data, a folder with expected.jsonl, fimi/ and trees/, and suites among {', '.join(SUITES)}"
        )
    logging.getLogger("bitmine").setLevel(logging.ERROR)
    compileall.compile_dir(earlier.ROOT / "bitmine", quiet=1)  # as pip does, whatever Python is told
    print(f"Processor: {llvm.get_host_cpu_name()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.data.resolve(), Path(scratch), options.plot, options.against)
        for suite in options.suites or ["speed"]:
            SUITES[suite](bench)
    print_table("Targets", ("Work", "Target", "Measured", ""), bench.verdicts)


main()
