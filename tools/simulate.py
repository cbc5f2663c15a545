"""Simulate large clusters: replay measured tasks through bitmine's own agenda, on a virtual clock.

python -m tools.simulate

Task times and sizes are measured on one thread, and the costs of a job on a local Dask cluster. An hour's
job is made of copies of the measured tasks. The client and the scheduler are one queue that all jobs pass.
"""

from __future__ import annotations

import heapq
import itertools
import logging
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from distributed import Client, LocalCluster

import bitmine
from bitmine.mining.sets import plan
from bitmine.scheduler.agenda import Agenda, Job
from bitmine.scheduler.workers import JOB_BYTES, TASKS_PER_JOB, job_seconds
from tools.benchmark.harness import print_table
from tools.benchmark.long_runs import dense_store

HOUR = 3600
WORKERS = (8, 64, 1024)
# Synthetic dense data: baskets, items and support.
JOBS = {"Many sets": (5000, 44, 0.1), "Many baskets": (200_000, 38, 0.14)}


@dataclass(eq=False)
class Measured:
    """A task as it ran. It also stands in for its batch of sets."""

    seconds: float
    nbytes: int
    rest: list[Measured] = field(default_factory=list)
    share: float = 0.0

    def total(self, measure: str) -> float:
        return getattr(self, measure) + sum(task.total(measure) for task in self.rest)


class Costs(NamedTuple):
    latency: float  # of a job that does nothing
    per_job: float  # in the client and the scheduler
    per_byte: float


class Pool(NamedTuple):
    capacity: int
    tasks_per_job: int = TASKS_PER_JOB


class Done(NamedTuple):
    found: Measured
    rest: list[Measured]


def measure_tasks(store: bitmine.Store, support: float) -> Measured:
    bitmine.maximal([[1]], min_count=1)  # compile first
    search = plan(store, "maximal", {"min_support": support})

    def run(task: Any) -> Measured:
        began = time.perf_counter()
        found, rest, _ = search.run(task, None, lambda: False)
        seconds, size = time.perf_counter() - began, found.nbytes
        del found
        return Measured(seconds, size, list(map(run, rest)))

    return run(search.first_tasks()[0])


def measure_costs() -> Costs:
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        executor = client.get_executor(pure=False)

        def each(jobs: int, size: int, wait: Callable[[Any], Any]) -> float:
            began = time.perf_counter()
            for future in wait(executor.submit(np.ones, size, np.uint8) for _ in range(jobs)):
                future.result()
            return (time.perf_counter() - began) / jobs

        each(20, 1, list)
        per_job = each(1000, 1, list)
        large = statistics.median(each(4, JOB_BYTES, list) for _ in range(15))  # as many as two workers have in flight
        return Costs(each(100, 1, iter), per_job, (large - per_job) / JOB_BYTES)


def replay(tasks: list[Measured], seconds: float) -> Done:
    """As `run_job` does."""
    stack, job = tasks[::-1], Measured(0, 0)
    while stack and (not job.seconds or (job.seconds < seconds and job.nbytes < JOB_BYTES)):
        task = stack.pop()
        stack += task.rest[::-1]
        job.seconds, job.nbytes = job.seconds + task.seconds, job.nbytes + task.nbytes
    return Done(job, stack[::-1])


def simulate(root: Measured, workers: int, costs: Costs) -> tuple[float, float]:
    """The run's seconds, and the share of them for which the client was busy."""
    agenda, pool = Agenda([root], ordered=True), Pool(2 * workers)  # type: ignore[list-item]
    free_at, tickets = [0.0] * workers, itertools.count()
    running: list[tuple[float, int, Job, Done]] = []
    now = busy = 0.0
    while not agenda.finished:
        while len(running) < pool.capacity and (job := agenda.start(pool)):  # type: ignore[arg-type]
            done = replay(job.tasks, job_seconds(now))  # type: ignore[arg-type]
            ends = max(now + costs.latency / 2, heapq.heappop(free_at)) + done.found.seconds
            heapq.heappush(free_at, ends)
            heapq.heappush(running, (ends + costs.latency / 2, next(tickets), job, done))
        arrives, _, job, done = heapq.heappop(running)
        handling = costs.per_job + costs.per_byte * done.found.nbytes
        now, busy = max(now, arrives) + handling, busy + handling
        agenda.finish(job, done)  # type: ignore[arg-type]
        list(agenda.release())
    return now, busy / now


def main() -> None:
    logging.getLogger("bitmine").setLevel(logging.ERROR)
    costs, rows = measure_costs(), []
    print(
        f"A job: {costs.latency * 1e3:.1f} ms there and back, {costs.per_job * 1e3:.1f} ms of the client's time,",
        end=" ",
    )
    print(f"and results at {1e-6 / costs.per_byte:,.0f} MB/s.")
    for name, (baskets, items, support) in JOBS.items():
        measured = measure_tasks(dense_store(baskets, items), support)
        work = measured.total("seconds")
        root = Measured(1e-9, 0, [measured] * round(HOUR / work))
        for workers in WORKERS:
            seconds, busy = simulate(root, workers, costs)
            efficiency = work * len(root.rest) / workers / seconds
            rows.append(
                (
                    name,
                    work,
                    measured.total("nbytes") / work / 1e6,
                    workers,
                    seconds,
                    f"{efficiency:.0%}",
                    f"{busy:.0%}",
                )
            )
    header = ("Job", "Measured (s)", "MB/s a worker", "Workers", "Simulated (s)", "Efficiency", "Client busy")
    print_table("An hour of one core's work, simulated", header, rows)


if __name__ == "__main__":
    main()
