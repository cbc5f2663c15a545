"""Simulate large clusters: replay measured tasks through bitmine's own agenda, on a virtual clock.

Task times and sizes are measured on one thread, and the costs of a job on a local Dask cluster. An hour's
job is made of copies of the measured tasks. The client and the scheduler are one queue that all jobs pass.
"""

from __future__ import annotations

import heapq
import itertools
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
from bitmine.writers.parts import write_part
from tools.benchmark.harness import Bench, print_table, seconds
from tools.benchmark.long_runs import dense_store

HOUR = 3600
WORKERS = (8, 64, 256)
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


def measure_writing(bench: Bench, store: bitmine.Store, support: float) -> float:
    """The seconds to write a part, for each byte of its sets."""
    some = bitmine.maximal(store, min_support=support, max_results=500_000)
    return seconds(lambda: write_part(bench.scratch, some), patience=1) / some.sets.nbytes


def simulate(root: Measured, workers: int, costs: Costs, writing: float | None) -> float:
    """The run's seconds. Given a cost of `writing`, the workers keep their sets."""
    agenda, pool = Agenda([root], ordered=True), Pool(2 * workers)  # type: ignore[list-item]
    free_at, tickets = [0.0] * workers, itertools.count()
    running: list[tuple[float, int, Job, Done]] = []
    now = 0.0
    while not agenda.finished:
        while len(running) < pool.capacity and (job := agenda.start(pool)):  # type: ignore[arg-type]
            done = replay(job.tasks, job_seconds(now))  # type: ignore[arg-type]
            if writing:
                done = Done(Measured(done.found.seconds + writing * done.found.nbytes, 0), done.rest)
            ends = max(now + costs.latency / 2, heapq.heappop(free_at)) + done.found.seconds
            heapq.heappush(free_at, ends)
            heapq.heappush(running, (ends + costs.latency / 2, next(tickets), job, done))
        arrives, _, job, done = heapq.heappop(running)
        now = max(now, arrives) + costs.per_job + costs.per_byte * done.found.nbytes
        agenda.finish(job, done)  # type: ignore[arg-type]
        list(agenda.release())
    return now


def run(bench: Bench) -> None:
    costs, rows = measure_costs(), []
    shown = 1e3 * costs.latency, 1e3 * costs.per_job, 1e-6 / costs.per_byte
    print_table("A job on Dask", ("There and back (ms)", "In the client (ms)", "Results (MB/s)"), [shown])
    for name, (baskets, items, support) in JOBS.items():
        store = dense_store(baskets, items)
        measured = measure_tasks(store, support)
        root = Measured(1e-9, 0, [measured] * round(HOUR / measured.total("seconds")))
        for output, writing in ("one file", None), ("parts", measure_writing(bench, store, support)):
            work = root.total("seconds") + (writing or 0) * root.total("nbytes")
            shares = {workers: work / workers / simulate(root, workers, costs, writing) for workers in WORKERS}
            rows.append((name, output, *(f"{share:.0%}" for share in shares.values())))
        bench.judge(f"64 simulated workers that write parts, {name}", "80%", f"{shares[64]:.0%}", shares[64] >= 0.8)
    header = ("Job", "Output", *(f"{workers} workers" for workers in WORKERS))
    print_table("Efficiency on an hour of one core's work, simulated", header, rows)
