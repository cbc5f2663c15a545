"""Streams, limits, and the guard on memory."""

import os
import subprocess
import sys
import threading
import time
from unittest import mock

import numpy as np
import proclimits
import pytest

import bitmine
from bitmine import machine
from bitmine.scheduler import agenda, workers
from bitmine.scheduler.sinks import every
from tests import naive
from tests.helpers import (
    BOUNDS,
    STRATEGIES,
    as_dict,
    as_rows,
    by_length,
    random_baskets,
    random_tree,
    tiny_tasks,
)

BASKETS = random_baskets(0, 300, np.linspace(0.3, 0.9, 18))


@pytest.mark.parametrize("target", ["maximal", "closed", "frequent"])
def test_a_stream_is_the_result_in_batches(target):
    with tiny_tasks(100_000):
        whole = list(getattr(bitmine, target)(BASKETS, min_count=30, threads=1))
        with mock.patch.object(agenda, "WINDOW_PER_JOB", 100):
            stream = bitmine.stream(BASKETS, target=target, min_count=30, threads=3)
            batches = list(stream)
    assert len(batches) > 3
    assert [each for batch in batches for each in batch] == whole
    assert stream.complete


def test_a_slow_reader_holds_the_workers_back(endless):
    with mock.patch.object(workers, "run_job", wraps=workers.run_job) as jobs:
        stream = bitmine.stream(endless, min_count=30, threads=2)
        for _ in range(3):
            next(stream)
        before = jobs.call_count
        time.sleep(0.5)
        assert jobs.call_count - before <= 4  # those that were in flight
        stream.close()
    assert not stream.complete
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("bitmine")]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_max_results_gives_the_first(strategy):
    with tiny_tasks(100_000):
        whole = list(bitmine.maximal(BASKETS, min_count=30, strategy=strategy))
        for most in (1, 700, len(whole) - 1, len(whole), len(whole) + 1):
            found = bitmine.maximal(BASKETS, min_count=30, strategy=strategy, max_results=most)
            assert (list(found), found.complete) == (whole[:most], most >= len(whole))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_timeout_gives_sets_that_are_truly_maximal(endless, strategy):
    store = bitmine.read(endless)
    found = bitmine.maximal(store, min_count=30, timeout=0.3, strategy=strategy)
    assert not found.complete
    for each in found[:: max(len(found) // 50, 1)]:
        assert store.count(each.items) == each.count >= 30
        assert all(store.count([*each.items, item]) < 30 for item in set(store.items) - set(each.items))


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("overlap", [None, 2])
def test_a_stopped_top_k_bounds_what_is_missing(strategy, bound, overlap):
    paths, every = random_tree(0, 18, fan=2), naive.maximal(BASKETS, 30)
    expected = naive.top(every, paths, 10, overlap)
    options = {"min_count": 30, "strategy": strategy, "bound": bound, "max_overlap": overlap}
    for turns in (1, 4, 16):
        clock = iter([0] * 2 * turns)
        with (
            tiny_tasks(20_000),
            mock.patch("bitmine.scheduler.run.steady_clock", lambda clock=clock: next(clock, 1e12)),
            mock.patch("bitmine.scheduler.rounds.steady_clock", lambda: 0),
        ):
            found = by_length(BASKETS, paths, timeout=1, **options)
        assert as_dict(found).items() <= every.items()
        assert not found.complete or turns > 1
        assert all(found.ceiling >= row[2] for row in expected if row not in as_rows(found))


def test_a_limit_is_exit_status_3(cli, endless):
    status, out, err = cli("closed", endless, "--min-count", 30, "--max-results", 5, "--format", "fimi")
    assert (status, len(out.splitlines())) == (3, 5)
    assert "stopped at a limit" in err


def test_collecting_stops_before_memory_runs_out(endless, monkeypatch):
    monkeypatch.setattr(every, "UNCHECKED_BYTES", 1 << 20)
    monkeypatch.setattr(every, "available_memory", lambda: 1 << 22)
    with pytest.raises(bitmine.TooManyResults, match=r"won't fit in memory.*stream"):
        bitmine.maximal(endless, min_count=30)


def capped(script):
    """In a process with 2 GB of address space."""
    prelude = "import resource, bitmine; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))\n"
    variables = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", prelude + script], capture_output=True, text=True, env=variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


@linux_only
@pytest.mark.parametrize(
    ("target", "data"),
    [
        ("frequent", "[range(300)]"),
        ("closed", "[set(range(300)) - {n} for n in range(300)]"),
        ("frequent", "[range(5000)]"),
    ],
)
def test_no_task_escapes_the_limits(target, data):
    script = f"""
store = bitmine.read({data})
few = [list(bitmine.{target}(store, min_count=1, max_results=10, threads=threads)) for threads in (1, 4)]
print(len(few[0]), few[0] == few[1], bitmine.{target}(store, min_count=1, timeout=0.05).complete)
print(sum(1 for _ in zip(range(20), bitmine.stream(store, target="{target}", min_count=1))))
"""
    assert capped(script) == ["10", "True", "False", "20"]


@linux_only
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_timeout_covers_the_bounds_of_wide_data(strategy):
    script = f"""
tree, baskets = {{item: str(item % 9) for item in range(40_000)}}, [range(40_000), range(1, 40_000)]
found = bitmine.diverse(baskets, tree, min_count=1, bound="tail", strategy="{strategy}", timeout=0.05)
print(found.complete, found.ceiling)
"""
    assert capped(script) == ["False", "1.0"]


@linux_only
def test_what_cannot_fit_is_refused_before_it_is_listed():
    script = """
import numpy
dense = numpy.random.default_rng(0).random((3000, 75)) < 0.45
for call in (
    lambda: bitmine.frequent([range(28)], min_count=1),
    lambda: bitmine.stream(dense, target="frequent", min_count=1).write("/dev/null", "fimi"),
):
    try:
        call()
    except bitmine.TooManyResults:
        print(bitmine.machine.peak_memory() < 6e8)
"""
    assert capped("import bitmine.machine" + script) == ["True", "True"]


def test_a_containers_limits_are_respected(monkeypatch):
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: 0.5)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: mock.Mock(available=1000))
    assert (machine.cores.__wrapped__(), machine.available_memory()) == (1, 1000)
