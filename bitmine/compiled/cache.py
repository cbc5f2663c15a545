"""Where compiled kernels are kept between runs.

Numba's own cache watches only the file that defines a function, so it misses a change to a step or a
struct in another. This one is keyed on every file that uses `bitmine.compiled`.
"""

from __future__ import annotations

import functools
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core import caching

from bitmine.terminal import log

_seconds_compiling = 0.0


def steady_clock() -> float:
    """Seconds on a clock that leaves out compiling and loading kernels."""
    return time.perf_counter() - _seconds_compiling


def _turn_back_to(reading: float) -> None:
    global _seconds_compiling
    _seconds_compiling = time.perf_counter() - reading


@contextmanager
def off_the_clock() -> Iterator[None]:
    began = steady_clock()
    yield
    _turn_back_to(began)


@functools.cache
def cache_folder() -> str:
    key = hashlib.sha256(f"{numba.__version__} {os.environ.get('NUMBA_BOUNDSCHECK')}".encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if b"bitmine.compiled" in source or path.parent.name == "compiled":
            key.update(source)
    root = os.environ.get("BITMINE_CACHE") or platformdirs.user_cache_dir("bitmine")
    return os.path.join(root, key.hexdigest()[:16])


@functools.cache
def _announce() -> None:
    log.info("compiling kernels on their first use, which takes some seconds")


class _Locator(caching._CacheLocator):
    @classmethod
    def from_function(cls, py_func: Any, py_file: Any) -> _Locator:
        return cls()

    def get_cache_path(self) -> str:
        return cache_folder()

    def get_source_stamp(self) -> int:
        return 0  # the folder's name stands for the sources

    def get_disambiguator(self) -> str:
        return "kernel"


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = [cast(Any, _Locator)]  # noqa: RUF012


class KernelCache(caching.FunctionCache):
    """A cache whose faults cost a compilation, never an error."""

    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._began = steady_clock()
        try:
            # Kernels use nothing of Numba's runtime, so skip the slow loading of its registries.
            found = self._load_overload(sig, target_context)
        except Exception:  # a damaged file can fail in any way
            found = None
            with suppress(OSError):
                self.flush()
        if found is None:
            _announce()
        else:
            _turn_back_to(self._began)
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            self._save_overload(sig, data)
        except OSError as error:
            log.warning("can't keep compiled kernels (%s): set BITMINE_CACHE to a writable folder", error)
        _turn_back_to(self._began)
