"""NumPy idioms for ragged data: many short runs held as one flat array and its offsets."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


def offsets_of(lengths: ArrayLike) -> Array:
    """Where each run begins, and where the last one ends."""
    lengths = np.asarray(lengths, np.int64)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def spans(starts: Array, lengths: Array) -> Array:
    """The positions of the given runs, one run after another."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def aligned(size: int, dtype: DTypeLike) -> Array:
    """An uninitialised array that begins on a cache line, so that no vector straddles two."""
    width = np.dtype(dtype).itemsize
    raw = np.empty(size * width + 64, np.uint8)
    skip = -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % 64  # several times as fast as `raw.ctypes`
    return raw[skip : skip + size * width].view(dtype)


def grown(array: Array, needed: int, used: int | None = None) -> Array:
    """`array` if it holds `needed` elements, or else a larger one with the same first `used`."""
    if needed <= len(array):
        return array
    kept = array[:used]
    larger = aligned(max(needed + needed // 4, 2 * len(kept)), array.dtype)  # doubling is there to repay the copy
    larger[: len(kept)] = kept
    return larger
