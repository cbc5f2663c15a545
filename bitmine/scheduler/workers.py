"""Where jobs run by default: on threads of this process, since kernels release the GIL."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from bitmine.arrays import Array
from bitmine.batch import Batch, Stats
from bitmine.strategies.packed.plan import PackedSearch
from bitmine.strategies.packed.tasks import Outcome, Task

JOB_BYTES = 16 << 20


class Workers(Protocol):
    capacity: int  # jobs to keep in flight
    tasks_per_job: int

    def submit(self, tasks: list[Task], bar: Array | None) -> Future[Outcome]: ...

    def check(self) -> None:
        """Raise an error if waiting longer is pointless."""

    def close(self) -> None: ...


def run_job(
    search: PackedSearch,
    tasks: list[Task],
    bar: Array | None,
    seconds: float = 0.0,
    stopped: Callable[[], bool] = lambda: False,
) -> Outcome:
    """Run the first task, and those that follow it while time remains. The clock can't change their order."""
    deadline, stack = time.perf_counter() + seconds, tasks[::-1]
    found: list[Batch] = []
    stats, size = Stats(), 0
    while stack and (not found or (time.perf_counter() < deadline and size < JOB_BYTES)):
        outcome = search.run(stack.pop(), None if found else bar, stopped)
        stack += outcome.rest[::-1]
        found.append(outcome.found)
        stats.add(outcome.stats)
        size += outcome.found.nbytes
    return Outcome(Batch.join(found), stack[::-1], stats)


class Threads:
    tasks_per_job = 1

    def __init__(self, search: PackedSearch, threads: int) -> None:
        self._search, self._threads = search, threads
        self._pool: ThreadPoolExecutor | None = None
        self._closed = threading.Event()
        self._first = True
        # A second job for each thread keeps it busy while the caller handles results.
        self.capacity = 1 if threads == 1 else 2 * threads

    def submit(self, tasks: list[Task], bar: Array | None) -> Future[Outcome]:
        # The first job runs here: it may be the only one, and if it compiles, Ctrl-C should reach it.
        if self._threads == 1 or self._first:
            self._first = False
            done: Future[Outcome] = Future()
            done.set_result(run_job(self._search, tasks, bar))
            return done
        self._pool = self._pool or ThreadPoolExecutor(self._threads, "bitmine")
        return self._pool.submit(run_job, self._search, tasks, bar, stopped=self._closed.is_set)

    def check(self) -> None:
        pass

    def close(self) -> None:
        self._closed.set()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
