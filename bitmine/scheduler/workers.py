"""Where jobs run by default: on threads of this process, since kernels release the GIL."""

from __future__ import annotations

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from bitmine.batch import Batch
from bitmine.machine import cores
from bitmine.strategies.base import Outcome, Stats, Strategy
from bitmine.strategies.goal import Bar
from bitmine.strategies.tasks import Task

JOB_BYTES = 16 << 20
LONGEST_JOB = 2.0
TASKS_PER_JOB = 8  # more would keep workers far apart, with their sets held for long


class Work(NamedTuple):
    strategy: Strategy
    delivery: Callable[[Batch], Batch] | None = None  # takes a job's sets where it ran, and gives a receipt


def job_seconds(elapsed: float) -> float:
    """Where a job has a cost, jobs start short, so that all workers are soon busy, and stay a small part of the run."""
    return min(LONGEST_JOB, elapsed / 40)


class Workers(ABC):
    tasks_per_job = 1

    @property
    @abstractmethod
    def capacity(self) -> int:
        """Jobs to keep in flight."""

    @abstractmethod
    def submit(self, tasks: list[Task], bar: Bar | None) -> Future[Outcome]: ...

    def outcome_of(self, job: Future[Outcome]) -> Outcome:
        return job.result()

    def check(self) -> None:  # noqa: B027
        """Raise an error if waiting longer is pointless."""

    @abstractmethod
    def close(self) -> None: ...


def run_job(
    work: Work,
    tasks: list[Task],
    bar: Bar | None,
    seconds: float = 0.0,
    stopped: Callable[[], bool] = lambda: False,
) -> Outcome:
    """Run the first task, and those that follow it while time remains. The clock can't change their order."""
    deadline, stack = time.perf_counter() + seconds, tasks[::-1]
    found: list[Batch] = []
    stats, size = Stats(), 0
    while stack and (not found or (time.perf_counter() < deadline and size < JOB_BYTES and not stopped())):
        outcome = work.strategy.run(stack.pop(), bar, stopped)
        stack += outcome.rest[::-1]
        found.append(outcome.found)
        stats.add(outcome.stats)
        size += outcome.found.nbytes
    sets = Batch.join(found)
    return Outcome(work.delivery(sets) if work.delivery and len(sets) else sets, stack[::-1], stats)


class Threads(Workers):
    def __init__(self, work: Work, threads: int | None) -> None:
        self._work, self._asked, self._began = work, threads, time.perf_counter()
        self.tasks_per_job = TASKS_PER_JOB if work.delivery else 1
        self._pool: ThreadPoolExecutor | None = None
        self._closed = threading.Event()
        self._first = True

    @property
    def _threads(self) -> int:
        """The first job runs in the caller's: it may be the only one, and if it compiles, Ctrl-C should reach it."""
        return 1 if self._first else self._asked or cores()

    @property
    def capacity(self) -> int:
        """A second job for each thread keeps it busy while the caller handles results."""
        return 1 if self._threads == 1 else 2 * self._threads

    def submit(self, tasks: list[Task], bar: Bar | None) -> Future[Outcome]:
        seconds = job_seconds(time.perf_counter() - self._began) if self._work.delivery else 0.0
        if self._threads == 1:
            self._first = False
            done: Future[Outcome] = Future()
            done.set_result(run_job(self._work, tasks, bar, seconds))
            return done
        self._pool = self._pool or ThreadPoolExecutor(self._threads, "bitmine")
        return self._pool.submit(run_job, self._work, tasks, bar, seconds, self._closed.is_set)

    def close(self) -> None:
        self._closed.set()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
