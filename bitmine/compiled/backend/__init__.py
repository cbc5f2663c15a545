"""From a kernel to machine code, through Numba, which only this package imports."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
from numba.core import registry, types

from bitmine.compiled.backend.arguments import unpacker
from bitmine.compiled.backend.pipelines import EntryPoint, LongLoops, ShortLoops
from bitmine.compiled.backend.vectors import INSTRUCTIONS
from bitmine.compiled.cache import MachineCode
from bitmine.machine import collection_paused

Steps = dict[Callable[..., object], bool]  # whether each has long loops

OPTIONS: dict[str, Any] = {
    "nopython": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "no_rewrites": True,
    "forceinline": True,
    "_nrt": False,
}


def compile_kernel(function: Callable[..., object], arguments: tuple[object, ...], steps: Steps) -> MachineCode:
    """An entry point that calls `function` with a frame of arguments like these."""
    config = vars(numba.config)
    switched_off, config["DISABLE_JIT"] = config["DISABLE_JIT"], False  # users set it to debug code of their own
    try:
        _declare_callees(steps)
        with collection_paused():
            return _compile(function, arguments)
    finally:
        config["DISABLE_JIT"] = switched_off


def _compile(function: Callable[..., object], arguments: tuple[object, ...]) -> MachineCode:
    kernel, unpack = _dispatcher(function, long_loops=True), unpacker(arguments)
    entry = numba.jit(pipeline_class=EntryPoint, **OPTIONS)(lambda frame: kernel(*unpack(frame)))
    entry.compile((types.CPointer(types.int64),))
    [compiled] = entry.overloads.values()
    *_, (object_file, _) = compiled.library.serialize_using_object_code()
    return MachineCode(compiled.fndesc.mangled_name.encode(), object_file)


class _Step(registry.CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile a step again for each constant that it is given. LLVM folds them in anyway."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


def _dispatcher(function: Callable[..., object], long_loops: bool) -> _Step:
    return _Step(function, targetoptions=dict(OPTIONS), pipeline_class=LongLoops if long_loops else ShortLoops)


def _declare_callees(steps: Steps) -> None:
    """Steps and instructions are plain functions until Numba is told what they stand for."""
    known = registry.cpu_target.typing_context
    known.refresh()
    for function in (*steps, *INSTRUCTIONS):
        if not hasattr(function, "_numba_type_"):
            vars(function)["_compiled"] = callee = INSTRUCTIONS.get(function) or _dispatcher(function, steps[function])
            vars(function)["_numba_type_"] = known.resolve_value_type(callee)  # which holds the callee only weakly
