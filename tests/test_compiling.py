"""The cache of compiled kernels, in processes of their own."""

import os
import subprocess
import sys

import pytest

SMALL_KERNEL = "import bitmine; print(bitmine.info([[1, 2], [1, 2]]).ladder[0].pairs)"


def run(cache, script=SMALL_KERNEL, **variables):
    environment = {**os.environ, "BITMINE_CACHE": str(cache), **variables}
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)


def test_the_first_use_says_so_and_later_ones_do_not_compile(tmp_path):
    first, second = run(tmp_path), run(tmp_path)
    assert (first.stdout, first.stderr.count("compiling")) == ("1\n", 1)
    assert (second.stdout, second.stderr) == ("1\n", "")
    assert not list(tmp_path.rglob("*advance*")), "only what the run needs is compiled"


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_cache_file_is_replaced(tmp_path, pattern):
    run(tmp_path)
    for path in tmp_path.rglob(pattern):
        path.write_bytes(path.read_bytes()[:40])
    assert run(tmp_path).stdout == "1\n"
    assert run(tmp_path).stderr == ""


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
