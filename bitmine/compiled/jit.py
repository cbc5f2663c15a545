"""The two decorators behind all compiled code.

Compiled code never allocates: Python owns every buffer, and a kernel that runs short returns to have
it grown. So there is no reference counting, and a kernel can pause and resume at any step.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import compiler, compiler_machinery, ir, typed_passes, types

from bitmine.compiled.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(compiler_machinery.FunctionPass):
    """No kernel indexes from the end of an array, so spare each access the test for a negative index."""

    _name = "bitmine_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for access, signature in list(state.calltypes.items()):
            if isinstance(access, ir.SetItem) or getattr(access, "op", None) == "getitem":
                array, index, *value = signature.args
                if isinstance(array, types.Array) and isinstance(index, types.Integer):
                    del state.calltypes[access]
                    state.calltypes[access] = signature.replace(args=(array, types.uintp, *value))
        return True


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(UnsignedIndices, typed_passes.NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]


OPTIONS: dict[str, Any] = {
    "pipeline_class": Pipeline,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """An entry point from Python: cached on disk, and run without the GIL."""
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher


def step(function: Function) -> Function:
    """A named part of a kernel. It is inlined, and Python can't call it."""
    dispatcher: Any = numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function)
    return dispatcher


def record(*fields: str) -> np.dtype[np.void]:
    """The type of a mutable struct of whole numbers."""
    return np.dtype([(field, np.int64) for field in fields])
