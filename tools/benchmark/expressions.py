"""Times Python expressions for the suite `paths`, with whichever bitmine is on the path."""

from __future__ import annotations

import gc
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bitmine
from tools.benchmark.probe import serve


@cache
def names(data: Path) -> dict[str, Any]:
    """What an expression can use. Inputs are made once, and miners run on one thread."""

    def fimi(name: str) -> Path:
        return data / "fimi" / f"{name}.dat.gz"

    def matrix(baskets: int, items: int, density: float) -> np.ndarray:
        return np.random.default_rng(0).random((baskets, items)) < density

    known = {name: getattr(bitmine, name) for name in bitmine.__all__}
    miners = ("maximal", "closed", "frequent", "spectrum", "diverse", "top")
    known |= {name: partial(known[name], threads=1) for name in miners}
    known |= {
        "fimi": fimi,
        "store": cache(lambda name: bitmine.read(fimi(name))),
        "tree": cache(lambda name: bitmine.read_tree(next((data / "trees").glob(f"{name}.*")))),
        "shaped": cache(lambda *shape, **sizes: bitmine.generate(*shape, **sizes).store),
        "random": cache(lambda *shape: bitmine.read(matrix(*shape))),
        "frame": cache(lambda *shape: pd.DataFrame(matrix(*shape))),
        "lists": cache(lambda *shape: [np.flatnonzero(row).tolist() for row in matrix(*shape)]),
        "once": cache(lambda expression: eval(expression, known)),
    }
    return known


def run(expression: str, data: str, output: str, whole: bool, clock: str = "perf_counter") -> tuple[float, object]:
    """The seconds, and the size of the result."""
    code, known = compile(expression, "job", "eval"), names(Path(data))
    known["output"] = Path(output).with_suffix(".csv")
    gc.collect()
    gc.freeze()  # or the side that has imported a compiler would start each turn with colder caches
    began = getattr(time, clock)()
    result = eval(code, known)
    seconds = getattr(time, clock)() - began
    return seconds, getattr(result, "total", None) or len(result or ())


if __name__ == "__main__":
    serve(run)
