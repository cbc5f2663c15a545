"""One timed run. It has a process of its own, so that its memory is its own, and its crash too.

The two processes share a scratch folder, which leaves the standard streams to the entrant.
"""

from __future__ import annotations

import math
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from bitmine.compiled import steady_clock
from bitmine.lab.compare.function import search_path
from bitmine.lab.compare.job import Entrant, Fault, Job
from bitmine.lab.compare.verdicts import file_answer
from bitmine.machine import peak_memory
from bitmine.terminal import log

POLL = 0.05  # seconds
GRACE = 10  # seconds past the time limit, for an entrant that stops by itself
SETUP = 300  # seconds past the time limit, for whatever is off the clock

_CHILD = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import main; main()"


@dataclass(frozen=True)
class Lap:
    """How one run ended."""

    status: str  # ok, timed out, crashed or disagrees
    measures: dict[str, float] = field(default_factory=dict)
    digest: str | None = None  # under which its complete answer is filed
    note: str | None = None
    fault: Fault | None = None


class Track:
    """Where the runs of one job take place."""

    def __init__(self, job: Job, folder: Path) -> None:
        self._job, self._folder = job, folder
        (folder / "job").write_bytes(pickle.dumps(job))

    def run(self, entrant: Entrant) -> Lap:
        (self._folder / "entrant").write_bytes(pickle.dumps(entrant))
        lap = self._run_once(entrant)
        if entrant.stops_itself and b"compiling" in (self._folder / "log").read_bytes():
            log.info("compiled kernels on their first use; running again")  # the compiler's memory is not the run's
            return self._run_once(entrant)
        return lap

    def _run_once(self, entrant: Entrant) -> Lap:
        folder, seed, limit = self._folder, self._job.seed, self._job.timeout or math.inf
        for name in ("running", "lap"):
            (folder / name).unlink(missing_ok=True)
        command = [sys.executable, "-c", _CHILD, str(folder), *map(str, search_path())]
        variables = {**os.environ, **({} if seed is None else {"PYTHONHASHSEED": str(seed % 2**32)})}
        with (
            open(folder / "log", "wb") as output,
            psutil.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=output, env=variables) as child,
        ):
            try:
                code = self._exit_code(child, limit + (GRACE if entrant.stops_itself else 0))
            finally:
                _kill(child)
        if (folder / "lap").exists():
            return pickle.loads((folder / "lap").read_bytes())
        if code is None:
            return Lap("timed out", {"seconds": limit})
        return Lap("crashed", note=f"killed: {signal.strsignal(-code)}" if code < 0 else f"exited with status {code}")

    def _exit_code(self, child: psutil.Popen, limit: float) -> int | None:
        """None once the child has been on the clock for `limit` seconds, or off it for far longer."""
        running, since = False, time.monotonic()
        while (code := child.poll()) is None:
            if (self._folder / "running").exists() != running:
                running, since = not running, time.monotonic()
            if time.monotonic() - since > limit + (0 if running else SETUP):
                break
            time.sleep(POLL)
        return code


def _kill(child: psutil.Popen) -> None:
    """With the processes that it started."""
    with suppress(psutil.NoSuchProcess):
        for process in [*child.children(recursive=True), child]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def main() -> None:
    folder = Path(sys.argv[1])
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        job, entrant = (pickle.loads((folder / name).read_bytes()) for name in ("job", "entrant"))
        lap = _timed(entrant, job, folder)
    except BaseException as error:  # `sys.exit` too
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if Path(__file__).parent in Path(place.filename).parents else f" ({place.name}, line {place.lineno})"
        lap = Lap("crashed", note=f"{type(error).__name__}: {' '.join(str(error).split()):.300}{where}")
    (folder / "draft").write_bytes(pickle.dumps(lap))
    (folder / "draft").replace(folder / "lap")
    os._exit(0)  # without waiting for threads that the entrant left


def _end_with_parent() -> None:
    """The pipe closes even if the parent is killed."""
    os.read(0, 1)
    os._exit(1)


def _timed(entrant: Entrant, job: Job, folder: Path) -> Lap:
    work = entrant.prepared(job, folder)
    if job.seed is not None:
        random.seed(job.seed)
        np.random.seed(job.seed % 2**32)
    (folder / "running").touch()
    began = _clocks()
    result = work()
    seconds, cpu_seconds = np.subtract(_clocks(), began).clip(min=0).tolist()
    (folder / "running").unlink()
    measures = {"seconds": seconds, "cpu_seconds": cpu_seconds, "peak_mb": peak_memory() / 1e6}
    answer = entrant.answer(job, result)
    if answer.fault:
        return Lap("disagrees", measures, fault=answer.fault)
    measures = {**answer.counters, **measures, "itemsets": len(answer.sets)}
    return Lap("ok", measures, file_answer(answer.sets, job, folder)) if answer.complete else Lap("timed out", measures)


def _clocks() -> tuple[float, float]:
    """Wall and CPU time, both without the loading of kernels. The latter counts child processes that have ended."""
    wall, times = steady_clock(), os.times()
    left_out = time.perf_counter() - wall
    return wall, time.process_time() + times.children_user + times.children_system - left_out
