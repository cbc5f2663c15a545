"""The decorators behind all compiled code.

Compiled code never allocates: Python owns every buffer, and a kernel that runs short returns to have
it grown. So it needs no runtime, and a kernel can pause and resume at any step.
"""

from __future__ import annotations

import ctypes
import functools
import inspect
import threading
from array import array
from collections.abc import Callable, Hashable
from typing import ClassVar, ParamSpec, TypeVar, cast

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled.clock import off_the_clock

Source = Callable[..., object]  # a kernel or a step, as it is written
Function = TypeVar("Function", bound=Source)
Parameters = ParamSpec("Parameters")

STEPS: dict[Source, bool] = {}  # whether each has long loops

# Numba's convention: a status from the places for a result and an exception, and then the arguments.
_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_addresses: dict[Hashable, int] = {}
_loading = threading.Lock()


def kernel(function: Function) -> Function:
    """An entry point from Python: cached on disk, and run without the GIL.

    It takes whole numbers, contiguous arrays and NamedTuples of these, and may return a whole number.
    """

    @functools.wraps(function)
    def call(*arguments: object) -> int:
        return _enter(_frame(function, arguments), function, arguments)

    return cast(Function, call)


def bound(function: Source, *arguments: object) -> Callable[[], int]:
    """A kernel with its arguments, for Python to call often: passing them can cost more than the kernel does."""
    return functools.partial(_enter, _frame(inspect.unwrap(function), arguments), function, arguments)


def hook(function: Callable[Parameters, int], *arguments: Parameters.args, **_: Parameters.kwargs) -> Array:
    """A kernel with its arguments, for another kernel to `call`. So one plugs into the other with no recompiling."""
    frame = np.array(_frame(inspect.unwrap(function), arguments)).view(_Hook)
    frame.arguments = arguments
    return frame


class _Hook(np.ndarray):
    arguments: object  # the frame has only their addresses


def step(function: Function) -> Function:
    """A named part of a kernel. It is inlined, and its loops are taken to be short."""
    STEPS[function] = False
    return function


def sweep(function: Function) -> Function:
    """A step with long loops, which are worth unrolling and vectorising."""
    STEPS[function] = True
    return function


class Record:
    """A mutable struct of ints and floats. A kernel has its fields as attributes, and Python has them by name."""

    dtype: ClassVar[np.dtype[np.void]] = np.dtype([])

    def __init_subclass__(cls) -> None:
        own = [(name, "f8" if kind == "float" else "i8") for name, kind in inspect.get_annotations(cls).items()]
        cls.dtype = np.dtype([*cls.dtype.descr, *own])

    @classmethod
    def zeros(cls, size: int = 1) -> Array:
        return np.zeros(size, cls.dtype)


def _enter(frame: array[int], function: Source, arguments: object) -> int:
    """The frame has only the addresses of the `arguments`, which must live until it returns."""
    address, _ = frame.buffer_info()
    if _Entry(frame[0])(address + 8, address + 16, address + 24):
        raise IndexError(f"the kernel {function.__name__} went out of bounds")
    return frame[1]


def _frame(function: Source, arguments: tuple[object, ...]) -> array[int]:
    """The address of the machine code, places for a result and an exception, and then the arguments."""
    frame = array("q", (0, 0, 0))
    key = function, _flatten(arguments, frame)
    if not (address := _addresses.get(key)):
        with _loading, off_the_clock():
            _addresses[key] = address = _addresses.get(key) or _load(*key, arguments)
    frame[0] = address
    return frame


def _flatten(values: tuple[object, ...], frame: array[int]) -> Hashable:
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
            frame.append(cast(int, value))
            types.append(None)
    return tuple(types)


def _load(function: Source, signature: Hashable, arguments: tuple[object, ...]) -> int:
    from bitmine.compiled import cache

    def compile() -> cache.MachineCode:
        from bitmine.compiled.backend import compile_kernel

        return compile_kernel(function, arguments, STEPS)

    return cache.address_of(function, signature, compile)
