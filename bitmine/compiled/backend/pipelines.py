"""Two changes to Numba's compiler pipeline, so that plain kernel code runs as fast as contorted code would."""

from __future__ import annotations

from typing import Any

from llvmlite import ir as llvm
from numba.core import compiler, ir, lowering, typed_passes, types
from numba.core.compiler_machinery import FunctionPass, register_pass


@register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(FunctionPass):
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


class _PlainLoops(lowering.Lower):
    def post_lower(self) -> None:
        super().post_lower()
        describe = self.module.add_metadata
        hints = (
            describe(["llvm.loop.unroll.runtime.disable"]),
            describe(["llvm.loop.isvectorized", llvm.IntType(32)(1)]),
        )
        loop = describe([self.function.name])
        loop.operands = (loop, *hints)  # LLVM wants a loop's description to begin with itself
        for block in self.function.blocks:
            if block.terminator is not None and block.terminator.opname == "br":
                block.terminator.set_metadata("llvm.loop", loop)


@register_pass(mutates_CFG=True, analysis_only=False)
class PlainLoopLowering(typed_passes.NativeLowering):
    """A loop of a few turns spends more in the prologue of an unrolled version than that saves."""

    _name = "bitmine_plain_loop_lowering"
    lowering_class = _PlainLoops


class LongLoops(compiler.CompilerBase):
    lowering_pass = typed_passes.NativeLowering

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(UnsignedIndices, typed_passes.NoPythonSupportedFeatureValidation)
        pipeline.passes = [
            (self.lowering_pass if kind is typed_passes.NativeLowering else kind, about)
            for kind, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


class ShortLoops(LongLoops):
    lowering_pass = PlainLoopLowering
