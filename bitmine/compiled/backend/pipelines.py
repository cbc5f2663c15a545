"""Changes to Numba's pipeline, so that plain kernel code runs as fast as contorted code would, and compiles soon."""

from __future__ import annotations

from types import FunctionType

from llvmlite import binding
from llvmlite import ir as llvm
from numba.core import codegen, compiler, ir, lowering, typed_passes, types
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass


@register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(FunctionPass):
    """No kernel indexes from the end of an array, so spare each access the test for a negative index."""

    _name = "bitmine_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: compiler.StateDict) -> bool:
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


class _Inlined(codegen.JITCodeLibrary):
    """A step only ever runs inside an entry point, so it needs no more than tidying, and no machine code."""

    def _optimize_functions(self, module: binding.ModuleRef) -> None:
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        """Inlining waits for the entry point."""
        self._shared_module = self._final_module.clone()  # which callers link
        for module, linkage in ((self._shared_module, "linkonce_odr"), (self._final_module, "available_externally")):
            for function in (function for function in module.functions if not function.is_declaration):
                function.linkage = linkage


class EntryPoint(compiler.CompilerBase):
    lowering_pass = typed_passes.NativeLowering

    def define_pipelines(self) -> list[PassManager]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(UnsignedIndices, typed_passes.NoPythonSupportedFeatureValidation)
        pipeline.passes = [
            (self.lowering_pass if kind is typed_passes.NativeLowering else kind, about)
            for kind, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


class LongLoops(EntryPoint):
    def compile_extra(self, function: FunctionType) -> compiler.CompileResult:
        self.state.library = _Inlined(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


class ShortLoops(LongLoops):
    lowering_pass = PlainLoopLowering
