"""The decorators behind all compiled code.

Compiled code never allocates: Python owns every buffer, and a kernel that runs short returns to have
it grown. So there is no reference counting, and a kernel can pause and resume at any step.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np

from bitmine.compiled.cache import KernelCache
from bitmine.compiled.pipelines import LongLoops, ShortLoops

Function = TypeVar("Function", bound=Callable[..., Any])


OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """An entry point from Python: cached on disk, and run without the GIL."""
    dispatcher: Any = numba.njit(nogil=True, pipeline_class=LongLoops, **OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher


def step(function: Function) -> Function:
    """A named part of a kernel. It is inlined, Python can't call it, and its loops are taken to be short."""
    return _inlined(function, ShortLoops)


def sweep(function: Function) -> Function:
    """A step with long loops, which are worth unrolling and vectorising."""
    return _inlined(function, LongLoops)


def _inlined(function: Function, pipeline: type) -> Any:
    options: dict[str, Any] = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": pipeline}
    return numba.njit(**options)(function)


def record(*fields: str) -> np.dtype[np.void]:
    """The type of a mutable struct of whole numbers."""
    return np.dtype([(field, np.int64) for field in fields])
