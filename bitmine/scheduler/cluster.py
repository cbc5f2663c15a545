"""Jobs on a Dask cluster. Dask places the data, moves the results and retries after a lost worker."""

from __future__ import annotations

import pickle
import time
import warnings
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from typing import TYPE_CHECKING

from bitmine.compiled import off_the_clock
from bitmine.errors import BitmineError, OptionError, needs
from bitmine.query.resolve import make_query
from bitmine.scheduler.workers import TASKS_PER_JOB, Work, Workers, job_seconds, run_job
from bitmine.store.store import as_store
from bitmine.strategies.base import Outcome, Strategy
from bitmine.strategies.goal import Bar
from bitmine.strategies.tasks import Task

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 60  # long enough for a worker to restart


class Cluster(Workers):
    tasks_per_job = TASKS_PER_JOB

    def __init__(self, work: Work, client_or_address: object) -> None:
        with ExitStack() as cleanup:
            self._client = client = _client(client_or_address, cleanup)
            self._last_worker_seen = time.monotonic() - WORKERLESS_SECONDS + CONNECT_SECONDS
            self._threads = 0
            while not self._threads:
                self.check()
            with off_the_clock():
                client.run(_compile, type(work.strategy))
            # As a task and not scattered data, so that Dask can make it again if its workers die.
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a large graph
                self._work = client.submit(pickle.loads, pickle.dumps(work), pure=False)
            self._executor = client.get_executor(pure=False, retries=2)
            cleanup.callback(self._executor.shutdown, wait=False)
            self._cleanup = cleanup.pop_all()
        self._began = time.perf_counter()

    @property
    def capacity(self) -> int:
        return 2 * self._threads

    def submit(self, tasks: list[Task], bar: Bar | None) -> Future[Outcome]:
        seconds = job_seconds(time.perf_counter() - self._began)
        return self._executor.submit(_run_parcel, self._work, _Parcel(tasks, bar, seconds))

    def outcome_of(self, job: Future[Outcome]) -> Outcome:
        try:
            return job.result()
        except (Exception, CancelledError) as error:
            raise BitmineError(
                f"the cluster failed ({error!r:.300}): check that every worker has this bitmine and enough memory"
            ) from error

    def check(self) -> None:
        """Follow the cluster's size."""
        if time.monotonic() - self._last_worker_seen < 1:
            return
        try:
            threads = sum(self._client.nthreads().values())
        except (OSError, RuntimeError) as error:
            raise BitmineError(f"lost the Dask scheduler ({error}): a `checkpoint` lets a run go on") from error
        if threads:
            self._threads, self._last_worker_seen = threads, time.monotonic()
        elif time.monotonic() - self._last_worker_seen > WORKERLESS_SECONDS:
            raise BitmineError("the Dask cluster has no workers: start one with `dask worker ADDRESS`")
        else:
            time.sleep(0.1)

    def close(self) -> None:
        self._cleanup.close()


class _Parcel:
    """A job's arguments as one object, which Dask doesn't search for futures."""

    def __init__(self, tasks: list[Task], bar: Bar | None, seconds: float) -> None:
        self.arguments = tasks, bar, seconds


def _run_parcel(work: Work, parcel: _Parcel) -> Outcome:
    return run_job(work, *parcel.arguments)


def _compile(kind: type[Strategy]) -> None:
    strategy = kind(make_query(as_store([[1, 2], [1, 2], [2]]), "maximal", {"min_count": 1}), None)
    run_job(Work(strategy), strategy.first_tasks(), None)


def _client(given: object, cleanup: ExitStack) -> Client:
    with needs("'dask[distributed]'", "a cluster"):
        from distributed import Client
        from distributed.comm import get_address_host_port
    if isinstance(given, Client):
        return given
    if not isinstance(given, str):
        raise OptionError(f"`executor` must be a Dask client or a scheduler's address, not {given!r}")
    try:
        get_address_host_port(given)  # a client with a malformed address is slow and noisy to fail
        return cleanup.enter_context(Client(given, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError, NotImplementedError) as error:
        raise OptionError(f"no Dask scheduler answers at {given}: check the address, and that it runs") from error
