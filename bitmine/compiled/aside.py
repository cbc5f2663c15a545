"""Compiling on a second core. Numba compiles one function at a time, so that takes a second process."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bitmine.compiled.clock import off_the_clock
from bitmine.compiled.jit import Source
from bitmine.machine import cores

_looked_for: set[Source] = set()


@contextmanager
def compiling_aside(kernel: Source, script: str) -> Iterator[None]:
    """While the body compiles other kernels, `script` puts this one in the cache. If it fails, only time is lost."""
    from bitmine.compiled import cache

    first = kernel not in _looked_for
    _looked_for.add(kernel)
    if not (first and cache.awaits(kernel) and cores() > 1 and sys.executable):
        yield
        return
    import subprocess

    command, variables = [sys.executable, "-P", "-c", script], os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
            with off_the_clock():
                process.wait()
        finally:
            process.kill()
