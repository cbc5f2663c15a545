"""Streaming, checkpoints and a cluster, on runs of about a minute."""

from __future__ import annotations

import shutil
import time
from typing import Any

import numpy as np
from distributed import Client, LocalCluster

import bitmine
from tools.benchmark.harness import BITMINE, Bench, print_table, process

MIN_COUNT = 500
STREAMED = 100_000_000


def dense_store() -> bitmine.Store:
    """Synthetic, with a few hundred million maximal sets at MIN_COUNT."""
    return bitmine.read(np.random.default_rng(0).random((5000, 50)) < np.linspace(0.6, 0.86, 50))


def run(bench: Bench) -> None:
    rows = [*_streaming(bench), *_cluster(bench)]
    print_table("Long runs on dense synthetic data, two cores", ("Work", "Itemsets", "Seconds", "Peak MB"), rows)


def _streaming(bench: Bench) -> list[tuple[Any, ...]]:
    output, folder, sets = bench.scratch / "found.fimi", bench.scratch / "checkpoint", STREAMED
    dense_store().save(bench.scratch / "dense.bitmine")
    command = [*BITMINE, "maximal", bench.scratch / "dense.bitmine", "--min-count", MIN_COUNT, "--max-results", sets]
    plain = process(*command, "-o", output, statuses=[3])
    with open(output, "rb") as file:
        assert sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 24), b"")) == sets
    output.unlink()
    kept = process(*command, "-o", output, "--checkpoint", folder, statuses=[3])
    output.unlink()
    shutil.rmtree(folder)
    bench.judge("100 million itemsets to a file", "within 1 GB", f"{plain.megabytes:.0f} MB", plain.megabytes <= 1000)
    _judge_cost(bench, "A checkpoint, file to file", kept.seconds / plain.seconds)
    return [("to a file", sets, *plain), ("the same with a checkpoint", sets, *kept)]


def _cluster(bench: Bench) -> list[tuple[Any, ...]]:
    store = dense_store()

    def count(**options: Any) -> tuple[int, float]:
        began = time.perf_counter()
        return sum(map(len, bitmine.stream(store, min_count=MIN_COUNT, **options))), time.perf_counter() - began

    threads, kept = count(threads=2), count(threads=2, checkpoint=bench.scratch / "checkpoint")
    shutil.rmtree(bench.scratch / "checkpoint")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        workers = count(executor=client)
    assert threads[0] == kept[0] == workers[0]
    _judge_cost(bench, "A checkpoint, in the library", kept[1] / threads[1])
    ratio = workers[1] / threads[1]
    bench.judge("Two Dask workers beside two threads", "at most 1.25x", f"{ratio:.2f}x", ratio <= 1.25)
    names = ("as a stream, two threads", "the same with a checkpoint", "the same on two Dask workers")
    return [(name, *result, None) for name, result in zip(names, (threads, kept, workers), strict=True)]


def _judge_cost(bench: Bench, work: str, ratio: float) -> None:
    bench.judge(work, "under +5%", f"{ratio - 1:+.1%}", ratio < 1.05)
