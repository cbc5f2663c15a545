"""What every search kernel keeps count of, and why it returns."""

from __future__ import annotations

import numpy as np

from bitmine.compiled import Record
from bitmine.strategies.base import Stats

DONE, PAUSED, FULL = range(3)  # at the end of the task, of its work or output, or of a buffer


class Effort(Record):
    depth: int
    work: int  # roughly processor cycles, but counted, so the same on every run
    nodes: int
    intersections: int
    checks: int
    scored: int


def stats_of(effort: np.void, tasks: int) -> Stats:
    _, _, nodes, intersections, checks, scored, *_ = effort.item()
    return Stats(nodes, intersections, checks, scored, tasks)
