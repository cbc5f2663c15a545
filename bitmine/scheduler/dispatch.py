"""The packed search as a stream of batches: tasks go out to workers, and sets come back in order."""

from __future__ import annotations

from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing
from typing import Any

from bitmine.arrays import Array
from bitmine.batch import NO_SETS, Batch, Stats
from bitmine.errors import BitmineError
from bitmine.query.query import Query
from bitmine.scheduler.agenda import Agenda, Job
from bitmine.scheduler.workers import Threads, Workers
from bitmine.strategies.packed.plan import PackedSearch
from bitmine.strategies.packed.tasks import Outcome, Task

HEARTBEAT = 0.1  # seconds; with nothing to show, the caller still gets a turn


class Dispatcher:
    def __init__(self, query: Query, threads: int, executor: Any, tasks: list[Task] | None) -> None:
        """`tasks` are those of a checkpoint, or None to start anew."""
        self._search = PackedSearch(query)
        self._threads, self._executor = threads, executor
        tasks = self._search.first_tasks() if tasks is None else tasks
        self.agenda = Agenda(tasks, ordered=query.nodes is None)  # a top k is sorted in the end
        self.stats = Stats()

    @property
    def finished(self) -> bool:
        return not self.agenda

    @property
    def share_done(self) -> float:
        return 1 - self.agenda.share_left

    def ceiling(self) -> float:
        return self._search.ceiling(self.agenda.pending())

    def batches(self, bar: Callable[[], Array | None]) -> Generator[Batch]:
        """No job starts while the caller holds a batch, so a slow reader holds the workers back."""
        running: dict[Future[Outcome], Job] = {}
        with closing(self._workers()) as workers:
            while self.agenda:
                while len(running) < workers.capacity and (job := self.agenda.start(workers)):
                    running[workers.submit(job.tasks, bar())] = job
                workers.check()
                for future in wait(running, HEARTBEAT, FIRST_COMPLETED).done:
                    outcome = self._outcome_of(future)
                    self.stats.add(outcome.stats)
                    self.agenda.finish(running.pop(future), outcome)
                released = self.agenda.release()
                yield next(released, NO_SETS)
                yield from released

    def _outcome_of(self, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except (Exception, CancelledError) as error:
            if self._executor is None:
                raise
            raise BitmineError(
                f"the cluster failed ({error!r:.300}): check that every worker has this bitmine and enough memory"
            ) from error

    def _workers(self) -> Workers:
        if self._executor is None:
            return Threads(self._search, self._threads)
        from bitmine.scheduler.cluster import Cluster

        return Cluster(self._search, self._executor)
