"""Time limits and statistics leave out what happens only once, such as compiling."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

_seconds_left_out = 0.0


def steady_clock() -> float:
    return time.perf_counter() - _seconds_left_out


@contextmanager
def off_the_clock() -> Iterator[None]:
    global _seconds_left_out
    began = steady_clock()
    yield
    _seconds_left_out = time.perf_counter() - began
