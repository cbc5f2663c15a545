"""Times jobs for the suite `earlier`, with whichever bitmine is on the path. So it uses released names only."""

from __future__ import annotations

import gc
import hashlib
import inspect
import json
import logging
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bitmine

CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


def run(call: str, source: str, output: str, whole: bool, tree: str | None = None, **options: Any) -> tuple[float, str]:
    """The seconds from an open store to sets in hand or, if `whole`, from file to file. Also the output's digest."""
    trees = [bitmine.read_tree(tree)] if tree else []
    if call == "diverse" and "ties" in inspect.signature(bitmine.diverse).parameters:
        options["ties"] = "length"
    saved = Path(output).with_name(f"{Path(source).stem}.bitmine")
    if not saved.exists():
        bitmine.read(source).save(saved)
    data = source if whole else bitmine.read(saved)
    gc.collect()
    began = time.perf_counter()
    found = getattr(bitmine, call)(data, *trees, threads=1, **options)
    mined = time.perf_counter()
    found.write(output)
    seconds = (time.perf_counter() if whole else mined) - began
    digest = hashlib.sha256(Path(output).read_bytes()).hexdigest()
    Path(output).unlink()
    return seconds, digest


def serve(run: Callable[..., object]) -> None:
    """Both sides mine on the same core, for those of a shared machine differ in speed. A `whole` job has all."""
    logging.disable()
    for line in sys.stdin:
        job = json.loads(line)
        if CORES:
            os.sched_setaffinity(0, CORES if job["whole"] else {min(CORES)})
        print(json.dumps(run(**job)), flush=True)


if __name__ == "__main__":
    serve(run)
