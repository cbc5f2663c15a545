"""What the machine gives this process: its cores and its memory."""

from __future__ import annotations

import functools
import gc
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@functools.cache
def cores() -> int:
    """Within the process's affinity and its container's quota."""
    import proclimits

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, math.ceil(proclimits.get_cpu_limit() or allowed))


def available_memory() -> int:
    """Free bytes, within the container's limit and the limit on the address space."""
    import proclimits
    import psutil

    budget = proclimits.get_memory_budget()
    return min(psutil.virtual_memory().available, budget.available if budget else sys.maxsize, address_space_left())


def address_space_left() -> int:
    """Under `ulimit -v`, which counts memory that is reserved and never used."""
    import psutil

    process = psutil.Process()
    limit = process.rlimit(psutil.RLIMIT_AS)[0] if hasattr(psutil, "RLIMIT_AS") else -1
    return sys.maxsize if limit < 0 else max(limit - process.memory_info().vms, 0)


def peak_memory() -> int:
    """This process's largest resident size, in bytes."""
    if sys.platform == "linux":  # its getrusage would count the parent's size at the fork
        return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


@contextmanager
def collection_paused() -> Iterator[None]:
    """Millions of new containers would set off the garbage collector again and again, to find nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
