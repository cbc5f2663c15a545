"""The trials at one point of a sweep: every entrant's runs, checked and summed up."""

from __future__ import annotations

import random
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bitmine.lab.compare.apart import Lap, Track
from bitmine.lab.compare.job import Entrant, Fault
from bitmine.lab.compare.own import Own, own
from bitmine.lab.compare.sweep import Point
from bitmine.lab.compare.verdicts import faults
from bitmine.labels import Label
from bitmine.readers.source import scratch_folder

VARYING = ("seconds", "cpu_seconds", "peak_mb")
COUNTERS = ("itemsets", "nodes", "intersections", "checks", "scored", "tids", "comparisons")


@dataclass(frozen=True)
class Trial:
    """One strategy at one value of the sweep. Times and memory are medians, and what was not measured is None."""

    value: Any  # of the swept option
    strategy: str
    bound: str | None
    finished: bool  # if not, the measures are what it had done by then
    seconds: float | None = None  # with preparation and output, without compiling
    peak_mb: float | None = None
    itemsets: int | None = None
    nodes: int | None = None
    intersections: int | None = None
    checks: int | None = None
    scored: int | None = None
    tids: int | None = None  # genmax: basket numbers written into tidsets or diffsets
    comparisons: int | None = None  # genmax: known sets read, or bitmaps of them intersected
    cpu_seconds: float | None = None
    repeats: int = 1  # the runs behind the measures
    seconds_min: float | None = None
    seconds_max: float | None = None
    seconds_sd: float | None = None  # the sample's standard deviation
    compiled: bool | None = None
    status: str = "ok"  # or timed out, crashed, disagrees, or unchecked if there was no answer to check it against
    note: str | None = None
    differing: tuple[Label, ...] | None = None  # a set that it has wrong
    runs: tuple[Mapping[str, float], ...] = ()  # the times and memory of each


def trials_at(point: Point, entrants: Sequence[Entrant], repeats: int, tick: Callable[[], object]) -> list[Trial]:
    with scratch_folder() as folder:
        track = Track(point.job, folder)
        laps = _laps(track, entrants, repeats, point.job.seed, tick)
        digests = [{lap.digest for lap in some if lap.digest} for some in laps]
        votes = Counter(digest for some in digests for digest in some)
        vouched = any(some for entrant, some in zip(entrants, digests, strict=True) if isinstance(entrant, Own))
        # A lone function, or several with one fault, would otherwise pass.
        if votes and not vouched and (referee := track.run(own("packed", point.job.target)).digest):
            votes[referee] += 1
            vouched = True
        wrong = faults(votes, point.job, point.query, folder)
    checked = vouched or any(count > 1 for digest, count in votes.items() if digest not in wrong)
    return [_trial(point, entrant, some, wrong, checked) for entrant, some in zip(entrants, laps, strict=True)]


def _laps(
    track: Track, entrants: Sequence[Entrant], repeats: int, seed: int | None, tick: Callable[[], object]
) -> list[list[Lap]]:
    """They take turns, so that a machine's slow minute is no one entrant's. One that fails has no more turns."""
    laps: list[list[Lap]] = [[] for _ in entrants]
    order, chance = list(range(len(entrants))), random.Random(seed)
    for _ in range(repeats):
        if seed is not None:
            chance.shuffle(order)
        for at in order:
            if all(lap.status == "ok" for lap in laps[at]):
                laps[at].append(track.run(entrants[at]))
            tick()
    return laps


def _trial(point: Point, entrant: Entrant, laps: list[Lap], wrong: Mapping[str, Fault], checked: bool) -> Trial:
    last = laps[-1]
    fault = next((wrong[lap.digest] for lap in laps if lap.digest and lap.digest in wrong), last.fault)
    status = "disagrees" if fault else "unchecked" if last.status == "ok" and not checked else last.status
    return Trial(
        point.value,
        entrant.name,
        entrant.bound,
        last.status in ("ok", "disagrees"),
        **_summed_up(laps if last.status == "ok" else [last]),
        compiled=entrant.compiled,
        status=status,
        note=fault.note if fault else last.note,
        differing=fault.items if fault else None,
    )


def _summed_up(laps: list[Lap]) -> dict[str, Any]:
    measured = laps[-1].measures
    runs = tuple({name: lap.measures[name] for name in VARYING if name in measured} for lap in laps)
    times = [run["seconds"] for run in runs if run]
    return {
        **{name: measured.get(name) for name in COUNTERS},
        **{name: statistics.median(run[name] for run in runs) for name in runs[0]},
        "repeats": len(laps),
        "seconds_min": min(times, default=None),
        "seconds_max": max(times, default=None),
        "seconds_sd": statistics.stdev(times) if len(times) > 1 else None,
        "runs": runs,
    }
