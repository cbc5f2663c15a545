"""A pytest plugin that fails the run unless it executes every line of every kernel: `pytest -p tests.reach`.

Coverage tools can't see into machine code. So here each line marks a byte of a file that all processes share.
"""

import ast
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding, ir
from numba.core import lowering

from bitmine.compiled import cache
from tests.helpers import ROOT

SOURCES = sorted(map(str, (ROOT / "bitmine").rglob("*.py")))
MOST_LINES = 1000
SYMBOL = "bitmine_lines"


def pytest_configure(config):
    shape, is_worker = (len(SOURCES), MOST_LINES, 2), hasattr(config, "workerinput")
    if not is_worker:
        config.scratch = tempfile.TemporaryDirectory()
        os.environ["BITMINE_REACH"] = config.scratch.name
    folder = Path(os.environ["BITMINE_REACH"])
    config.marks = np.memmap(folder / "marks", np.uint8, "r+" if is_worker else "w+", shape=shape)
    binding.add_symbol(SYMBOL, config.marks.ctypes.data)
    patch = pytest.MonkeyPatch()
    patch.setattr(lowering.Lower, "lower_inst", marking(lowering.Lower.lower_inst, config.marks))
    patch.setattr(cache, "_folder", lambda: folder)  # no other process could link these kernels
    patch.setattr(cache, "awaits", lambda kernel: False)


def marking(lower_inst, marks):
    def marked(lower, inst):
        if inst.loc.filename in SOURCES:
            place = SOURCES.index(inst.loc.filename), inst.loc.line
            marks[(*place, 0)] = 1
            byte, module = ir.IntType(8), lower.builder.module
            start = module.globals.get(SYMBOL) or ir.GlobalVariable(module, byte, SYMBOL)
            offset = ir.IntType(64)(int(np.ravel_multi_index((*place, 1), marks.shape)))
            lower.builder.store(byte(1), lower.builder.gep(start, [offset]))
        return lower_inst(lower, inst)

    return marked


def unreached(marks):
    for number, source in enumerate(SOURCES):
        compiled, ran = marks[number].T
        yield from (f"{source}:{line}" for line in np.flatnonzero(compiled > ran))
        for node in ast.parse(Path(source).read_text()).body:
            decorators = set(map(ast.unparse, getattr(node, "decorator_list", ())))
            if decorators & {"kernel", "step", "sweep"} and not compiled[node.lineno : node.end_lineno + 1].any():
                yield f"{source}:{node.lineno}"


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    if not hasattr(session.config, "workerinput") and (lines := list(unreached(session.config.marks))):
        print("\nNo test reaches these lines of kernels:", *lines, sep="\n")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
