"""Machine code on disk. Loading it needs only LLVM's linker: importing Numba would double the time to start."""

from __future__ import annotations

import functools
import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import llvmlite
import platformdirs
from llvmlite import binding as llvm

from bitmine import files
from bitmine.errors import BitmineError
from bitmine.terminal import log

SETTINGS = ("NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "NUMBA_OPT")
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_engines: list[llvm.ExecutionEngine] = []  # each owns the memory of one kernel


class MachineCode(NamedTuple):
    symbol: bytes
    object_file: bytes


def address_of(kernel: Callable[..., object], signature: object, compile: Callable[[], MachineCode]) -> int:
    """Where a kernel lies in memory. A fault of the cache costs a compilation, never an error."""
    path = _folder() / f"{_name_of(kernel)}-{_digest(signature)}"
    code = _read(path)
    if code is None:
        _announce()
        code = compile()
        _write(path, code)
    return _link(code)


def awaits(kernel: Callable[..., object]) -> bool:
    """Whether the cache lacks the kernel, and could keep it."""
    with suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
    return os.access(_folder(), os.W_OK) and not any(_folder().glob(f"{_name_of(kernel)}-*"))


def _name_of(kernel: Callable[..., object]) -> str:
    return f"{kernel.__module__}.{kernel.__name__}"


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


@functools.cache
def _folder() -> Path:
    """One for each processor, version of Python and of the compilers, and state of the kernels' sources."""
    numba = find_spec("numba")
    assert numba and numba.origin
    sources = hashlib.sha256(Path(numba.origin).with_name("_version.py").read_bytes())  # without importing it
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"bitmine.compiled" in (source := path.read_bytes()) or "compiled" in path.parts[-3:]:
            sources.update(source)
    processor = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    root = os.environ.get("BITMINE_CACHE") or platformdirs.user_cache_dir("bitmine")
    return Path(
        root, _digest(sources.digest(), processor, sys.version, llvmlite.__version__, *map(os.environ.get, SETTINGS))
    )


@functools.cache
def _announce() -> None:
    log.info("compiling kernels on their first use, which takes some seconds")


def _read(path: Path) -> MachineCode | None:
    with suppress(OSError):
        saved = path.read_bytes()
        checksum, body = saved[:_CHECKSUM_SIZE], saved[_CHECKSUM_SIZE:]
        if hashlib.sha256(body).digest() == checksum:
            return MachineCode(*body.split(b"\n", 1))
    return None


def _write(path: Path, code: MachineCode) -> None:
    body = b"\n".join(code)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path) as file:
            file.write(hashlib.sha256(body).digest() + body)
    except (OSError, BitmineError) as error:
        log.warning("can't keep compiled kernels (%s): set BITMINE_CACHE to a writable folder", error)


def _link(code: MachineCode) -> int:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    _engines.append(engine)
    return engine.get_function_address(code.symbol.decode())
