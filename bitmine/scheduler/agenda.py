"""The tasks of a search, in the order that their sets must leave."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from bitmine.batch import Batch
from bitmine.scheduler.workers import JOB_BYTES, Workers
from bitmine.strategies.base import Outcome
from bitmine.strategies.tasks import Task

WINDOW_PER_JOB = 2 * JOB_BYTES  # sets that may wait for their turn, for each job in flight
MOST_WINDOWS = 3  # of sets held anywhere. Past that only the earliest task runs


@dataclass(eq=False)
class Job:
    """Neighbouring tasks that one worker runs."""

    tasks: list[Task]
    parent: Job | None = None  # the job that left these tasks, until its sets have left
    started: bool = False
    found: Batch | None = None
    size: int = 0  # of `found`, in bytes
    released: bool = False


class Agenda:
    """Hands out the earliest tasks, and holds finished jobs until all before them are finished too."""

    def __init__(self, tasks: list[Task], ordered: bool) -> None:
        self._jobs = [Job([task]) for task in tasks]
        self._ordered, self._held = ordered, 0
        self.waiting = len(tasks)
        self.share = 1 - sum(task.share for task in tasks)  # of the search that is done

    @property
    def finished(self) -> bool:
        return not self._jobs

    def start(self, workers: Workers) -> Job | None:
        """A fair share of the earliest waiting tasks, unless too many sets are held before them already.

        Sets held further on don't count: they may wait for most of the run, and must not stall it
        while memory allows.
        """
        jobs, most = self._jobs, min(workers.tasks_per_job, self.waiting // workers.capacity)
        first, room = 0, WINDOW_PER_JOB * workers.capacity
        if self._held > MOST_WINDOWS * room and jobs[0].started:
            return None
        while self.waiting and room >= 0 and jobs[first].started:
            room -= jobs[first].size
            first += 1
        if not self.waiting or room < 0:
            return None
        job, last = jobs[first], first + 1
        while last < min(len(jobs), first + most) and not jobs[last].started and _is_beside(job, jobs[last]):
            job.tasks += jobs[last].tasks
            last += 1
        del jobs[first + 1 : last]
        job.started = True
        self.waiting -= len(job.tasks)
        return job

    def finish(self, job: Job, outcome: Outcome) -> None:
        job.found, job.size = outcome.found, outcome.found.nbytes
        self._held += job.size
        self.waiting += len(outcome.rest)
        self.share -= sum(task.share for task in outcome.rest) - sum(task.share for task in job.tasks)
        after = self._jobs.index(job) + 1
        self._jobs[after:after] = [Job([task], job) for task in outcome.rest]

    def release(self) -> Iterator[Batch]:
        """The sets that may leave now."""
        at = 0
        while at < len(self._jobs):
            job = self._jobs[at]
            if job.found is not None:
                del self._jobs[at]
                self._held -= job.size
                found, job.found, job.parent, job.released = job.found, None, None, True
                yield found
            elif self._ordered:
                return
            else:
                at += 1

    def pending(self) -> list[Task]:
        """The tasks that give exactly the sets that have not left yet."""
        return [task for job in self._jobs if _held_parent(job) is None for task in job.tasks]


def _held_parent(job: Job) -> Job | None:
    return None if job.parent is None or job.parent.released else job.parent


def _is_beside(job: Job, other: Job) -> bool:
    """Tasks that a held job would give again on resuming must not mix with tasks that it would not."""
    return _held_parent(job) is _held_parent(other)
