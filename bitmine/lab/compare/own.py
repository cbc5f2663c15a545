"""bitmine's own strategies as entrants."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from bitmine import mining
from bitmine.errors import one_of
from bitmine.lab.compare.job import Answer, Entrant, Job, TopK
from bitmine.options import completed, declared
from bitmine.options.mining import Mining, Switches
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.foresight import Foresight
from bitmine.scheduler.run import Run
from bitmine.scheduler.settings import strategy_for
from bitmine.scheduler.sinks.every import Every
from bitmine.store.store import as_store

INTERPRETED = ("genmax",)


@dataclass(frozen=True)
class Own(Entrant):
    """Timed from an open store to a file of results, on one thread."""

    options: Mapping[str, Any]

    stops_itself = True

    def prepared(self, job: Job, folder: Path) -> Callable[[], Answer]:
        output = folder / "result.jsonl"
        top_k = job.top_k and TopK(as_tree({1: "a", 2: "b"}), 1, "error")
        self._mined(replace(job, store=as_store([[1, 2], [1, 2]]), min_count=1, top_k=top_k, timeout=None), output)
        return partial(self._mined, job, output)  # with the modules imported and the kernels loaded

    def answer(self, job: Job, result: Answer) -> Answer:
        return result

    def _mined(self, job: Job, output: Path) -> Answer:
        options: Any = {"min_count": job.min_count, "threads": 1, "timeout": job.timeout, "progress": False}
        options |= self.options
        counters: dict[str, int] = {}
        if job.top_k:
            found = mining.diverse(job.store, **vars(job.top_k), bound=self.bound or "node", **options)
        else:
            found, counters = _all_sets(job, completed(Mining, options))
        if found.complete:
            found.write(output)
        return Answer(found.sets, found.complete, asdict(found.stats) | counters)


def _all_sets(job: Job, options: Mining) -> tuple[Itemsets, dict[str, int]]:
    """With the counters that only the strategy has."""
    search = mining.plan(job.store, job.target, options)
    sink = Every(Foresight(search, options))
    run = Run(search, options, sink).to_the_end()
    return Itemsets(job.store, sink.held.batch(), {}, run.complete, run.stats), getattr(search, "counters", {})


def own(text: str, target: str) -> Own:
    """From a name with its switches, such as `genmax/no-diffsets`."""
    strategy, *switches = text.split("/")
    for switch in switches:
        one_of("switch", switch, [f"no-{name}" for name in declared(Switches)])
    options: Any = {"strategy": strategy, **{switch.removeprefix("no-"): False for switch in switches}}
    strategy_for(target, options)
    return Own(text, strategy not in INTERPRETED, options)
