"""bitmine's own strategies as entrants."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from bitmine.errors import one_of
from bitmine.lab.compare.job import Answer, Entrant, Job, TopK
from bitmine.mining.answers import collected, ranked
from bitmine.mining.diverse import plan_diverse
from bitmine.mining.sets import plan
from bitmine.options import among, completed, declared
from bitmine.options.mining import Diverse, Mining, Searching, Switches
from bitmine.query.resolve import Placement
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.settings import strategy_called, strategy_for
from bitmine.store.store import as_store
from bitmine.strategies.base import Strategy


@dataclass(frozen=True)
class Own(Entrant):
    """Timed from an open store to a file of results, on one thread."""

    options: Mapping[str, object]

    stops_itself = True

    def prepared(self, job: Job, folder: Path) -> Callable[[], Answer]:
        output = folder / "result.jsonl"
        top_k = job.top_k and replace(job.top_k, tree=as_tree({1: "a", 2: "b"}), k=1)
        self._mined(replace(job, store=as_store([[1, 2], [1, 2]]), min_count=1, top_k=top_k, timeout=None), output)
        return partial(self._mined, job, output)  # with the modules imported and the kernels loaded

    def answer(self, job: Job, result: Answer) -> Answer:
        return result

    def _mined(self, job: Job, output: Path) -> Answer:
        options = {"min_count": job.min_count, "threads": 1, "timeout": job.timeout, "progress": False, **self.options}
        search, found = self._best(job, job.top_k, options) if job.top_k else self._all(job, options)
        if found.complete:
            found.write(output)
        return Answer(found.sets, found.complete, asdict(found.stats) | getattr(search, "counters", {}))

    def _all(self, job: Job, given: Mapping[str, object]) -> tuple[Strategy, Itemsets]:
        options = completed(Mining, given)
        search = plan(job.store, job.target, options)
        return search, collected(search, options)

    def _best(self, job: Job, top_k: TopK, given: Mapping[str, object]) -> tuple[Strategy, Itemsets]:
        """Without the figures that `diverse` adds to its sets, which are no part of any strategy."""
        options = completed(Diverse, {**given, "k": top_k.k, "ties": top_k.ties, "bound": self.bound})
        placement = Placement(top_k.tree, top_k.unplaced)
        search = plan_diverse(job.store, placement, options)
        return search, ranked(search, options, placement, "no itemsets")


def own(text: str, target: str) -> Own:
    """From a name with its switches, such as `genmax/no-diffsets`."""
    strategy, *switches = text.split("/")
    for switch in switches:
        one_of("switch", switch, [f"no-{name}" for name in declared(Switches)])
    options = {"strategy": strategy, **{switch.removeprefix("no-"): False for switch in switches}}
    strategy_for(target, among(Searching, options))
    return Own(text, strategy_called(strategy).compiled, options)
