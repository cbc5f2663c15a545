"""Other libraries' miners as entrants, each called so that it answers the same question."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bitmine.batch import Batch
from bitmine.errors import BitmineError, OptionError, one_of
from bitmine.lab.baskets import baskets_of
from bitmine.lab.compare.job import Answer, Entrant, Job
from bitmine.query.query import TARGETS

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Pyfim(Entrant):
    """Timed from lists of item numbers to a list of sets."""

    algorithm: str

    def prepared(self, job: Job, folder: Path) -> Callable[[], object]:
        # pyfim omits the sets that are in every basket. With an empty one there are none, and no count changes.
        baskets = [*baskets_of(job.store).sets(), []]
        target = {"maximal": "m", "closed": "c", "frequent": "s"}[job.target]
        miner = getattr(import_module("fim"), self.algorithm)
        return partial(miner, baskets, target=target, supp=-min(job.min_count, len(baskets)), zmin=1, report="a")

    def answer(self, job: Job, result: list[tuple[list[int], int]]) -> Answer:
        return Answer(Batch.of([items for items, _ in result], [count for _, count in result]))


@dataclass(frozen=True)
class Mlxtend(Entrant):
    """Timed from a dense one-hot frame of the frequent items to a frame of sets."""

    algorithm: str

    def prepared(self, job: Job, folder: Path) -> Callable[[], object]:
        import pandas

        store, items = job.store, np.flatnonzero(job.store.counts >= job.min_count).tolist()
        if not items:
            return partial(pandas.DataFrame, columns=["support", "itemsets"])
        holds = np.zeros((len(store), len(items)), bool)
        for column, tidset in enumerate(store.tidsets.at(items)):
            holds[tidset.to_array(), column] = True
        miner = getattr(import_module("mlxtend.frequent_patterns"), self.algorithm)
        # mlxtend compares floats, and can lose the sets at the threshold. Half a basket lower, it can't.
        return partial(miner, pandas.DataFrame(holds), min_support=(job.min_count - 0.5) / len(store))

    def answer(self, job: Job, result: pandas.DataFrame) -> Answer:
        items = np.flatnonzero(job.store.counts >= job.min_count).tolist()
        sets = [[items[column] for column in columns] for columns in result["itemsets"]]
        found = Batch.of(sets, [round(support * len(job.store)) for support in result["support"]])
        return Answer(found.take(found.lengths > 0))


# For each package, its algorithms and the targets that they serve.
PEERS: dict[str, dict[str, tuple[str, ...]]] = {
    "pyfim": {
        **dict.fromkeys(["fpgrowth", "eclat", "apriori", "sam", "relim"], TARGETS),
        **dict.fromkeys(["carpenter", "ista"], ("maximal", "closed")),
    },
    "mlxtend": {"fpmax": ("maximal",), **dict.fromkeys(["fpgrowth", "apriori", "hmine"], ("frequent",))},
}


def peer(text: str, target: str) -> Entrant:
    """From a name such as `pyfim/fpgrowth`."""
    package, _, algorithm = text.partition("/")
    one_of("peer", text, [f"{package}/{name}" for name in PEERS[package]])
    if target not in PEERS[package][algorithm]:
        raise OptionError(f"{text} finds no {target} itemsets: set `target` to {PEERS[package][algorithm][0]}")
    module, kind = ("fim", Pyfim) if package == "pyfim" else ("mlxtend", Mlxtend)
    if find_spec(module) is None:
        raise BitmineError(f"{text} needs a package that is missing: pip install {package}")
    return kind(text, kind is Pyfim, algorithm, package=package)
