"""The dialect that kernels are written in: Numba without allocation, plus explicit vectors."""

from bitmine.compiled.cache import off_the_clock, steady_clock
from bitmine.compiled.jit import kernel, record, step
from bitmine.compiled.pinning import pin

__all__ = ["kernel", "off_the_clock", "pin", "record", "steady_clock", "step"]
