"""The dialect that kernels are written in: Numba without allocation, plus explicit vectors.

jit      the decorators, and the call from Python into machine code
lanes    vectors and bit operations
cache    machine code on disk
aside    compiling on a second core
backend  the compiler, which alone imports Numba
"""

from bitmine.compiled.clock import off_the_clock, steady_clock
from bitmine.compiled.jit import Record, bound, hook, kernel, step, sweep

GOLDEN = -0x61C8864680B583EB  # 2 ** 64 over the golden ratio: multiply by it, and the high bits are a hash

__all__ = ["GOLDEN", "Record", "bound", "hook", "kernel", "off_the_clock", "steady_clock", "step", "sweep"]
