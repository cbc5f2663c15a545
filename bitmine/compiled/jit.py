"""The decorators behind all compiled code.

Compiled code never allocates: Python owns every buffer, and a kernel that runs short returns to have
it grown. So it needs no runtime, and a kernel can pause and resume at any step.
"""

from __future__ import annotations

import ctypes
import functools
import threading
from array import array
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np

from bitmine.compiled.clock import off_the_clock

Function = TypeVar("Function", bound=Callable[..., Any])

STEPS: dict[Callable[..., Any], bool] = {}  # whether each has long loops

# Numba's convention: a status from the places for a result and an exception, and then the arguments.
_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_loading = threading.Lock()


def kernel(function: Function) -> Function:
    """An entry point from Python: cached on disk, and run without the GIL.

    It takes whole numbers, contiguous arrays and NamedTuples of these, and may return a whole number.
    """
    entries: dict[Hashable, Any] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> int:
        frame = array("q", (0, 0))
        signature = _flatten(arguments, frame)
        if not (entry := entries.get(signature)):
            with _loading, off_the_clock():
                entry = entries[signature] = entries.get(signature) or _load(function, signature, arguments)
        address, _ = frame.buffer_info()
        if entry(address, address + 8, address + 16):
            raise IndexError(f"the kernel {function.__name__} went out of bounds")
        return frame[0]

    return cast(Function, call)


def step(function: Function) -> Function:
    """A named part of a kernel. It is inlined, and its loops are taken to be short."""
    STEPS[function] = False
    return function


def sweep(function: Function) -> Function:
    """A step with long loops, which are worth unrolling and vectorising."""
    STEPS[function] = True
    return function


def record(*fields: str) -> np.dtype[np.void]:
    """The type of a mutable struct of whole numbers."""
    return np.dtype([(field, np.int64) for field in fields])


def _flatten(values: tuple[Any, ...], frame: array[int]) -> Hashable:
    """Add the values' words to `frame`, as `backend.arguments` reads them, and return their types."""
    types: list[Hashable] = [getattr(values, "_fields", ())]
    for value in values:
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise TypeError("kernels take contiguous arrays")
            frame.append(id(value))
            types += value.dtype, value.ndim
        elif isinstance(value, tuple):
            types.append(_flatten(value, frame))
        else:
            frame.append(value)
            types.append(None)
    return tuple(types)


def _load(function: Callable[..., Any], signature: Hashable, arguments: tuple[Any, ...]) -> Any:
    from bitmine.compiled import cache

    def compile() -> cache.MachineCode:
        from bitmine.compiled.backend import compile_kernel

        return compile_kernel(function, arguments)

    return _Entry(cache.address_of(f"{function.__module__}.{function.__name__}", signature, compile))
