"""Streaming, checkpoints and a cluster, on runs of ten seconds and more."""

from __future__ import annotations

import json
import shutil
import zlib
from typing import Any

import numpy as np
from distributed import LocalCluster

import bitmine
from tools.benchmark.harness import BITMINE, Bench, Usage, print_table, process

STREAMED = 100_000_000
# Dense synthetic data: baskets and support. The first gives sets as fast as anything does; the second runs longer.
JOBS = {"many sets": (5000, 0.1), "many baskets": (400_000, 0.17)}


def dense_store(baskets: int, items: int = 50) -> bitmine.Store:
    return bitmine.read(np.random.default_rng(0).random((baskets, items)) < np.linspace(0.6, 0.86, items))


def run(bench: Bench) -> None:
    header = ("Job", "Itemsets", "To a file (s)", "Peak MB", "With a checkpoint (s)", "On two Dask workers (s)")
    header += ("In parts (s)", "In parts, on Dask (s)")
    print_table("Long runs on two cores", header, (_job(bench, name, *job) for name, job in JOBS.items()))


def _job(bench: Bench, name: str, baskets: int, support: float) -> tuple[Any, ...]:
    source, output, folder = (bench.scratch / file for file in ("dense.bitmine", "found.fimi", "checkpoint"))
    dense_store(baskets).save(source)
    digests = set()

    def mine(*flags: Any) -> Usage:
        usage = process(*BITMINE, "maximal", source, "--min-support", support, "-o", output, *flags)
        with open(output, "rb") as file:
            digest = lines = 0
            while block := file.read(1 << 20):
                digest, lines = zlib.crc32(block, digest), lines + block.count(b"\n")
        digests.add((digest, lines))
        output.unlink()
        return usage

    def in_parts(*flags: Any) -> float:
        usage = process(*BITMINE, "maximal", source, "--min-support", support, "-o", f"{folder}/", *flags)
        assert {json.loads((folder / "_manifest.json").read_text())["rows"]} == {lines for _, lines in digests}
        shutil.rmtree(folder)
        return usage.seconds

    plain, kept = mine(), mine("--checkpoint", folder)
    shutil.rmtree(folder)
    parts = in_parts()
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = mine("--cluster", cluster.scheduler_address)
        remote_parts = in_parts("--cluster", cluster.scheduler_address)
    [(_, sets)] = digests
    if sets >= STREAMED:
        bench.judge(f"{sets:,} itemsets to a file", "within 1 GB", f"{plain.megabytes:.0f} MB", plain.megabytes <= 1000)
    cost, ratio = kept.seconds / plain.seconds - 1, remote_parts / parts
    bench.judge(f"A checkpoint, {name}", "under +5%", f"{cost:+.1%}", cost < 0.05)
    bench.judge(
        f"Parts on Dask beside two threads, {name}",
        "at most 1.25x",
        f"{ratio:.2f}x",
        ratio <= 1.25,
    )
    return name, sets, *plain, kept.seconds, remote.seconds, parts, remote_parts
