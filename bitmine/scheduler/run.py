"""One search from start to end: its strategy, limits, top k, progress and checkpoint."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

from bitmine.arrays import Array
from bitmine.batch import Batch, Stats
from bitmine.compiled import steady_clock
from bitmine.errors import OptionError, one_of, whole_number
from bitmine.files import FilePath
from bitmine.machine import cores
from bitmine.query.query import Query
from bitmine.ranking.top import TopK
from bitmine.scheduler.dispatch import Dispatcher
from bitmine.terminal import progress_bar, wants_progress

STRATEGIES = ("packed", "genmax", "fpstar")
SWITCHES = ("diffsets", "focusing", "reordering")
MAX_THREADS = 1024
QUIET_SECONDS = 0.5


@dataclass(frozen=True)
class Settings:
    """How to run a search. None of this changes the complete answer."""

    strategy: str = "packed"
    threads: int | None = None
    executor: Any = None
    timeout: float | None = None
    max_results: int | None = None
    checkpoint: FilePath | None = None
    progress: bool | None = None
    diffsets: bool | None = None
    focusing: bool | None = None
    reordering: bool | None = None

    def check(self, target: str) -> None:
        one_of("strategy", self.strategy, STRATEGIES)
        if self.threads is not None and whole_number("threads", self.threads) > MAX_THREADS:
            raise OptionError(f"`threads` can be at most {MAX_THREADS}, not {self.threads}")
        if self.max_results is not None:
            whole_number("max_results", self.max_results)
        if self.timeout is not None and not (isinstance(self.timeout, numbers.Real) and self.timeout > 0):
            raise OptionError(f"`timeout` must be a number of seconds above 0, not {self.timeout!r}")
        if self.threads is not None and self.executor is not None:
            raise OptionError("a cluster's workers have their own threads: give `threads` or `executor`, not both")
        for switch in self.switches() if self.strategy != "genmax" else ():
            raise OptionError(f"`{switch}` is a switch of the genmax strategy, which {self.strategy} lacks")
        only_packed = {
            f"{target} itemsets": target != "maximal",
            "several `threads`": (self.threads or 1) > 1,
            "an `executor`": self.executor is not None,
            "a `checkpoint`": self.checkpoint is not None,
        }
        for feature, wanted in only_packed.items():
            if wanted and self.strategy != "packed":
                raise OptionError(f"the {self.strategy} strategy can't serve {feature}: use the default, packed")

    def switches(self) -> dict[str, bool]:
        return {name: bool(getattr(self, name)) for name in SWITCHES if getattr(self, name) is not None}


class Search(Protocol):
    """What a run needs of a strategy."""

    stats: Stats

    @property
    def finished(self) -> bool: ...

    @property
    def share_done(self) -> float: ...

    def batches(self, bar: Callable[[], Array | None]) -> Generator[Batch]:
        """The sets, with a batch (perhaps an empty one) at least every few tenths of a second."""

    def ceiling(self) -> float:
        """The highest score among the sets that have not been given yet."""


class Run:
    def __init__(self, query: Query, settings: Settings, began: float | None = None) -> None:
        """A run that is one of several shares their time limit, counted from `began`."""
        settings.check(query.target)
        self.query, self.settings = query, settings
        self.top = None if query.nodes is None else TopK(query.nodes, query.k)
        self.stats = Stats()
        self.complete = False
        self.ceiling: float | None = None
        self._began = began
        self._found = 0
        self._most = settings.max_results or math.inf

    def batches(self) -> Generator[Batch]:
        """The sets, up to `max_results`. Afterwards the attributes tell how the run ended."""
        self._began = steady_clock() if self._began is None else self._began
        room = self._most
        with closing(self._resumed() if self.settings.checkpoint else self._searched(self._strategy())) as found:
            for batch in found:
                if len(batch) and room > 0:
                    yield batch if len(batch) <= room else batch.take(slice(int(room)))
                room -= len(batch)

    def _strategy(self) -> Search:
        if self.settings.strategy == "packed":
            return self._dispatcher(None)
        if self.settings.strategy == "genmax":
            from bitmine.strategies.genmax import GenMax

            return GenMax(self.query, **self.settings.switches())
        from bitmine.strategies.fpstar.search import FPStar

        return FPStar(self.query)

    def _dispatcher(self, tasks: Any) -> Dispatcher:
        return Dispatcher(self.query, self.settings.threads or cores(), self.settings.executor, tasks)

    def _resumed(self) -> Generator[Batch]:
        """Search into the checkpoint, and only then give its sets, so that a kill leaves no large draft behind."""
        from bitmine.scheduler.checkpoint import open_checkpoint

        assert self.settings.checkpoint
        with open_checkpoint(self.settings.checkpoint, self.query) as checkpoint:
            self._found = checkpoint.sets
            for batch in checkpoint.batches() if self.top else ():
                self._rank(batch)
            search = self._dispatcher(checkpoint.tasks)
            search.stats = checkpoint.stats
            for batch in self._searched(search):
                checkpoint.append(batch)
                checkpoint.save_if_due(search.agenda.pending, search.stats)
            checkpoint.save(search.agenda.pending(), search.stats)
            yield from checkpoint.batches()

    def _searched(self, search: Search) -> Generator[Batch]:
        assert self._began is not None
        deadline = self._began + (self.settings.timeout or math.inf)
        batches = search.batches(lambda: self.top.bar if self.top else None)
        with closing(batches), closing(_Progress(self.settings.progress, self.top is not None)) as progress:
            for batch in batches:
                self._found += len(batch)
                self._rank(batch)
                progress.show(search, self._found)
                yield batch
                if self._found > self._most or steady_clock() > deadline:
                    break
        self.complete = search.finished and self._found <= self._most
        self.ceiling = search.ceiling() if self.top and not self.complete else None
        self.stats = search.stats
        self.stats.seconds = steady_clock() - self._began

    def _rank(self, batch: Batch) -> None:
        if self.top:
            self.top.add(batch)


class _Progress:
    """A bar with the sets so far, their rate and the share done. A short run doesn't pay for one."""

    def __init__(self, wanted: bool | None, ranked: bool) -> None:
        self._wanted, self._ranked = wants_progress(wanted), ranked
        self._began = steady_clock()
        self._before: int | None = None
        self._bar: Any = None

    def show(self, search: Search, found: int) -> None:
        elapsed = steady_clock() - self._began
        sets, noun = (search.stats.scored, "sets scored") if self._ranked else (found, "sets")
        self._before = sets if self._before is None else self._before  # a resumed run did not find these now
        if not self._wanted or elapsed < QUIET_SECONDS:
            return
        if self._bar is None:
            layout = "{desc} |{bar}| about {percentage:.0f}% of the search"
            self._bar = progress_bar(True, delay=0, total=1, bar_format=layout, miniters=0)
        rate = (sets - self._before) / elapsed
        self._bar.set_description_str(f"{sets:,} {noun} in {elapsed:.0f} s, {rate:,.0f}/s", refresh=False)
        self._bar.update(min(max(search.share_done, self._bar.n), 0.99) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
