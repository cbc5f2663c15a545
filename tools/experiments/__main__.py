from __future__ import annotations

import argparse
import logging
import os
from pathlib import Path

from tools.experiments import genmax, wu
from tools.experiments.lab import Lab

EXPERIMENTS = {"genmax": genmax.figures, "switches": genmax.switches, "wu": wu.figures}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.experiments", description="Repeat the papers' experiments.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(EXPERIMENTS)} (default: all)")
    parser.add_argument("--data", type=Path, default=os.environ.get("BITMINE_DATA"), help="default: $BITMINE_DATA")
    parser.add_argument("--figures", type=Path, default=Path(__file__).parents[2] / "docs", help="default: docs/")
    parser.add_argument("--full", action="store_true", help="down to the papers' lowest thresholds, which takes hours")
    parser.add_argument("--repeats", type=int, help="default: 1, or 3 with --full")
    parser.add_argument("--timeout", type=float, help="seconds for each run (default: 20, or 600 with --full)")
    options = parser.parse_args()
    if options.data is None or set(options.names) - set(EXPERIMENTS):
        parser.error(f"give --data, a folder with fimi/, and names among {', '.join(EXPERIMENTS)}")
    logging.getLogger("bitmine").setLevel(logging.ERROR)
    repeats, timeout = (3, 600) if options.full else (1, 20)
    options.figures.mkdir(parents=True, exist_ok=True)
    lab = Lab(options.data, options.figures, options.full, options.repeats or repeats, options.timeout or timeout)
    for name in options.names or EXPERIMENTS:
        EXPERIMENTS[name](lab)
    if lab.failures:
        raise SystemExit("\n".join(f"{trial.strategy} at {trial.value}: {trial.note}" for trial in lab.failures))


main()
