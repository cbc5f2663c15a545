"""One search from start to end: tasks go out to workers, and their sets come back in order, up to the limits."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from typing import Self, cast

from bitmine.batch import NO_SETS, Batch
from bitmine.compiled import steady_clock
from bitmine.files import FilePath
from bitmine.options.mining import Searching
from bitmine.scheduler.agenda import Agenda, Job
from bitmine.scheduler.progress import Progress
from bitmine.scheduler.sink import Sink
from bitmine.scheduler.workers import Threads, Work, Workers
from bitmine.strategies.base import Outcome, Stats, Strategy
from bitmine.strategies.tasks import Task

HEARTBEAT = 0.1  # seconds; with nothing to show, the limits are still looked at


class Run:
    delivery: Callable[[Batch], Batch] | None = None  # as in `Work`

    def __init__(self, strategy: Strategy, options: Searching, sink: Sink | None = None, began: float | None = None):
        """A run that is one of several shares their time limit, counted from `began`."""
        self.strategy, self.options, self._sink, self._began = strategy, options, sink, began
        self.stats, self.complete = Stats(), False
        self._agenda: Agenda | None = None  # until the search has begun
        self._found, self._most = 0, cast(int | None, options.get("max_results")) or math.inf

    @property
    def ceiling(self) -> float | None:
        """Of a stopped top k: the highest score that could still be missing."""
        if self.complete:
            return None
        pending = self._pending()
        return self.strategy.ceiling(self.strategy.first_tasks() if pending is None else pending)

    def to_the_end(self) -> Self:
        for _ in self.batches():
            pass
        return self

    def batches(self) -> Generator[Batch]:
        """The sets, up to `max_results`. Afterwards the attributes tell how the run ended."""
        room, folder = self._most, self.options.get("checkpoint")
        with closing(self._resumed(folder) if folder else self._limited()) as found:
            for batch in found:
                if len(batch) and room > 0:
                    wanted = batch if len(batch) <= room else batch.take(slice(int(room)))
                    if self._sink and not (folder and self._sink.bar):
                        self._sink.add(wanted)
                    yield wanted
                room -= len(batch)

    def _resumed(self, folder: FilePath) -> Generator[Batch]:
        """Search into the checkpoint, and only then give its sets, so that a kill leaves no large draft behind."""
        from bitmine.scheduler.checkpoint import open_checkpoint

        best = self._sink if self._sink and self._sink.bar else None  # which can't wait, for it raises the bar
        with open_checkpoint(folder, self.strategy, best.bar if best else None) as checkpoint:
            self._found, self.stats = checkpoint.sets, checkpoint.stats
            if checkpoint.tasks is not None:
                self._begin(checkpoint.tasks)
            if best:
                for batch in checkpoint.batches():
                    best.add(batch)
            for batch in self._limited():
                checkpoint.append(batch)
                checkpoint.save_if_due(self._pending, self.stats)
                if best and len(batch):
                    best.add(batch)
            checkpoint.save(self._pending(), self.stats)
            yield from checkpoint.batches()

    def _limited(self) -> Generator[Batch]:
        began = steady_clock() if self._began is None else self._began
        deadline, ranked = began + (self.options.get("timeout") or math.inf), self.strategy.ranking is not None
        progress = Progress(self.options.get("progress"), "sets scored" if ranked else "sets")
        with closing(self._searched()) as batches, closing(progress):
            for batch in batches:
                self._found += len(batch)
                progress.show(self.stats.scored if ranked else self._found, self._agenda.share if self._agenda else 0)
                yield batch
                if self._found > self._most or steady_clock() > deadline:
                    break
        self.complete = self._pending() == [] and self._found <= self._most
        self.stats.seconds = steady_clock() - began

    def _searched(self) -> Generator[Batch]:
        """No job starts while the caller holds a batch, so a slow reader holds the workers back."""
        yield from (NO_SETS for _ in self.strategy.prepare())
        agenda = self._agenda or self._begin(self.strategy.first_tasks())
        running: dict[Future[Outcome], Job] = {}
        with closing(self._workers()) as workers:
            while not agenda.finished:
                while agenda.waiting and len(running) < workers.capacity and (job := agenda.start(workers)):
                    running[workers.submit(job.tasks, self._sink.bar if self._sink else None)] = job
                workers.check()
                for future in wait(running, HEARTBEAT, FIRST_COMPLETED).done:
                    outcome = workers.outcome_of(future)
                    self.stats.add(outcome.stats)
                    agenda.finish(running.pop(future), outcome)
                released = agenda.release()
                yield next(released, NO_SETS)
                yield from released

    def _begin(self, tasks: list[Task]) -> Agenda:
        self._agenda = Agenda(tasks, self._sink is None or self._sink.ordered)
        return self._agenda

    def _pending(self) -> list[Task] | None:
        return self._agenda.pending() if self._agenda else None

    def _workers(self) -> Workers:
        work = Work(self.strategy, self.delivery)
        if self.options.get("executor") is None:
            return Threads(work, self.options.get("threads") if self.strategy.portable else 1)
        from bitmine.scheduler.cluster import Cluster

        return Cluster(work, self.options["executor"])
