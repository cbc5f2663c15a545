"""One timed run. It has a process of its own, so that its peak memory is its own too."""

from __future__ import annotations

import hashlib
import json
import pickle
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bitmine import mining
from bitmine.arrays import Array
from bitmine.compiled import steady_clock
from bitmine.errors import BitmineError
from bitmine.machine import peak_memory
from bitmine.query.query import Query
from bitmine.results.itemsets import Itemsets
from bitmine.terminal import log

_CHILD = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {} import main; main()"


@dataclass(frozen=True)
class Plan:
    query: Query
    ancestors: Array | None
    options: dict[str, Any]
    output: Path


def run_apart(plan: Plan) -> tuple[dict[str, Any], str | None]:
    """The run's measures, and a digest of its result unless it passed its time limit."""
    for _ in range(2):
        request = pickle.dumps(sys.path) + pickle.dumps((plan.query.store, plan.options, plan.output))
        child = subprocess.run([sys.executable, "-c", _CHILD.format(__name__)], input=request, capture_output=True)
        if child.returncode:
            cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
            raise BitmineError(f"a run of {plan.options['strategy']} failed: {cause}")
        measures = json.loads(child.stdout)
        if b"compiling" not in child.stderr:  # the compiler's memory is not the strategy's
            break
        log.info("compiled kernels on their first use; running again")
    return measures, measures.pop("digest")


def main() -> None:
    store, options, output = pickle.load(sys.stdin.buffer)
    miner: Any = mining.diverse if "tree" in options else mining.maximal
    warm_up = {"tree": {1: "a", 2: "b"}, "bound": options["bound"]} if "tree" in options else {}
    miner([[1, 2], [1, 2]], min_count=1, strategy=options["strategy"], **warm_up).write(output)
    began = steady_clock()
    found = miner(store, **options)
    found.write(output)
    seconds = steady_clock() - began
    measures = {name: value for name, value in asdict(found.stats).items() if name not in ("seconds", "tasks")}
    measures |= {"seconds": seconds, "peak_mb": peak_memory() / 1e6, "itemsets": len(found), "finished": found.complete}
    print(json.dumps({**measures, "digest": digest_of(found) if found.complete else None}))


def digest_of(found: Itemsets) -> str:
    """The same for the same sets in any order, or for a top k, in the same order."""
    sets = found.sets
    if found.scores is None:
        sets = sets.take(np.lexsort((sets.places_by_items(), sets.lengths)))
    return hashlib.sha256(b"".join(column.astype(np.int32).tobytes() for column in sets.arrays)).hexdigest()
