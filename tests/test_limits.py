"""Streams, limits, and the guard on memory."""

import threading
import time
from unittest import mock

import numpy as np
import pytest

import bitmine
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
