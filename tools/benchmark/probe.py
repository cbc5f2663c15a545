"""Times jobs for the suite `earlier`, with whichever bitmine is on the path. So it uses released names only."""

from __future__ import annotations

import gc
import hashlib
import inspect
import json
import logging
import sys
import time
from pathlib import Path
from typing import Any

import bitmine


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


if __name__ == "__main__":
    logging.disable()
    for line in sys.stdin:
        print(json.dumps(run(**json.loads(line))), flush=True)
