"""Compiling and calling kernels. Their cache is tested in processes of their own."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from bitmine.compiled import kernel, lanes

SMALL_KERNEL = "import bitmine; print(bitmine.info([[1, 2], [1, 2]]).ladder[0].pairs)"


def run(cache, script=SMALL_KERNEL, **variables):
    environment = {**os.environ, "BITMINE_CACHE": str(cache), **variables}
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)


def test_the_first_use_says_so_and_later_ones_do_not_compile(tmp_path):
    first, second = run(tmp_path), run(tmp_path)
    assert (first.stdout, first.stderr.count("compiling")) == ("1\n", 1)
    assert (second.stdout, second.stderr) == ("1\n", "")
    assert not list(tmp_path.rglob("*advance*")), "only what the run needs is compiled"


def test_later_runs_do_not_import_numba(tmp_path):
    script = f"{SMALL_KERNEL}; import sys; print('numba' in sys.modules)"
    assert [run(tmp_path, script).stdout for _ in range(2)] == ["1\nTrue\n", "1\nFalse\n"]


def test_kernels_compile_although_numba_is_switched_off(tmp_path):
    assert run(tmp_path, NUMBA_DISABLE_JIT="1").stdout == "1\n"


@pytest.mark.parametrize("damage", [lambda code: code[:40], lambda code: code[:-200] + bytes(200)])
def test_a_damaged_cache_file_is_replaced(tmp_path, damage):
    run(tmp_path)
    for path in tmp_path.glob("*/*"):
        path.write_bytes(damage(path.read_bytes()))
    assert "compiling" in run(tmp_path).stderr
    again = run(tmp_path)
    assert (again.stdout, again.stderr) == ("1\n", "")


@pytest.mark.parametrize("change", ["sys.version += '+'", "llvmlite.__version__ += '+'"])
def test_another_python_or_compiler_has_its_own_kernels(tmp_path, change):
    script = "import sys, llvmlite; from bitmine.compiled import cache; {}; print(cache._folder())"
    assert run(tmp_path, script.format("pass")).stdout != run(tmp_path, script.format(change)).stdout != ""


def test_no_writable_cache(write):
    done = run(write("a file, not a folder") / "cache")
    assert done.stdout == "1\n"
    assert "set BITMINE_CACHE" in done.stderr


@pytest.mark.parametrize("access", ["array[16]", "array[len(array) - 17]", "total(load(array, 9))"])
def test_bounds_checks_reach_indices_and_vectors(tmp_path, access):
    script = f"""
import numpy
from bitmine.compiled import kernel
from bitmine.compiled.lanes import load, total
kernel(lambda array: {access})(numpy.zeros(16, "i8"))
"""
    assert "IndexError" in run(tmp_path, script, NUMBA_BOUNDSCHECK="1").stderr


def use_every_instruction(words, out, halves):
    lanes.prefetch(words, 1 << 40)
    left, right = lanes.load(words, 1), lanes.with_lane(lanes.load(words, 9), 2, words[0])
    lanes.store(out, 0, (lanes.popcount(left & right) << lanes.splat(3)) + (left >> lanes.splat(5)) ^ (left | right))
    out[8], out[9], out[10] = lanes.total(right), lanes.popcount(words[0]), lanes.lowest_bit(int(words[0]))
    out[11], out[12] = lanes.halves_below(left, 0), lanes.select(words[0] > 0, words[1], words[2])
    out[13] = kept = lanes.store_some(out, 14, left, right & lanes.splat(1))
    lanes.store(out, 14 + kept, left)
    sums = lanes.pair_sums(lanes.pair_sums(left, right, 4), lanes.pair_sums(right, left, 2), 1)
    lanes.store(out, 48, sums & lanes.at_least(left, words[3]))
    out[56], out[57] = lanes.bits_of(right & lanes.splat(1)), lanes.largest(left) ^ lanes.common_bits(left | right)
    lanes.store(halves, lanes.store_some(halves, 0, left, right & lanes.splat(1 << 32 | 1)), lanes.superset_sums(left))


def test_instructions_do_what_their_python_says(monkeypatch, tmp_path):
    monkeypatch.setattr("bitmine.compiled.cache._folder", lambda: tmp_path)
    compiled = kernel(use_every_instruction)
    for words in np.random.default_rng(0).integers(-(2**63), 2**63, (50, 17)):
        expected, found = np.zeros((2, 58), np.int64)
        use_every_instruction(words, expected, expected[32:].view(np.int32))
        compiled(words, found, found[32:].view(np.int32))
        assert found.tolist() == expected.tolist()


def test_a_kernel_refuses_an_array_with_gaps():
    with pytest.raises(TypeError, match="contiguous"):
        kernel(use_every_instruction)(np.zeros(64, np.int64)[::2], np.zeros(32, np.int64))


@pytest.mark.parametrize("features", ["", "+avx2"] if platform.machine() == "x86_64" else [""])
def test_a_processor_without_avx512_finds_the_same_sets(tmp_path, features):
    script = """
import bitmine
made = bitmine.generate("symmetric", baskets=5000, items=30)
print(hash(tuple((found.items, found.count) for found in bitmine.maximal(made.store, min_support=0.35))))
"""
    plain = run(tmp_path, script, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=features)
    assert plain.stdout == subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize("cores", [1, 2])
def test_a_second_core_compiles_beside_the_first(tmp_path, cores):
    script = f"""
from bitmine.compiled import aside, cache
from bitmine.readers.digits import _parse
aside.cores = lambda: {cores}
with aside.compiling_aside(_parse, "from bitmine.readers.digits import *; plain_integers('1')"):
    print(cache.awaits(_parse))
print(cache.awaits(_parse))
"""
    assert run(tmp_path, script).stdout.split() == ["True", str(cores == 1)]
