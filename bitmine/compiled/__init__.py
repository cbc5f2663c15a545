"""The dialect that kernels are written in: Numba without allocation, plus explicit vectors."""

from bitmine.compiled.cache import off_the_clock, steady_clock
from bitmine.compiled.jit import kernel, record, step, sweep
from bitmine.compiled.pinning import pin

GOLDEN = -0x61C8864680B583EB  # 2 ** 64 over the golden ratio: multiply by it, and the high bits are a hash

__all__ = ["GOLDEN", "kernel", "off_the_clock", "pin", "record", "steady_clock", "step", "sweep"]
