"""Slices of a store, and building one that has what they need."""

from __future__ import annotations

from typing import Any

import duckdb

import bitmine
from tools.benchmark.harness import BITMINE, Bench, print_table, process, seconds
from tools.benchmark.reading import JOURNEY, journey_table, shuffled_lines

DECEMBER = "month(transaction_timestamp) = 12"
DESCRIBED: dict[str, Any] = {**JOURNEY, "value": "sales_value", "attributes": ["store_id", "transaction_timestamp"]}


def run(bench: Bench) -> None:
    frame, saved = journey_table("transactions"), bench.scratch / "described.bitmine"
    sources = {"CSV": bench.scratch / "journey.csv", "Parquet": bench.scratch / "journey.parquet"}
    frame.to_csv(sources["CSV"], index=False)
    frame.to_parquet(sources["Parquet"])
    store = bitmine.build(sources["CSV"], saved, **DESCRIBED)
    assert store.where(DECEMBER) == bitmine.read(sources["CSV"], keep=DECEMBER, **DESCRIBED)
    first = seconds(lambda opened: opened.where(DECEMBER), lambda: bitmine.read(saved))
    rows = {"`where`, first on a store just opened": first, "`where`, again": seconds(lambda: store.where(DECEMBER))}
    for name, path in sources.items():
        again = seconds(lambda path=path: bitmine.read(path, keep=DECEMBER, **DESCRIBED))
        rows[f"Reading the {name} with `keep`"] = again
        bench.judge(f"`where` beside reading the {name} again", "10x", f"{again / first:.0f}x", again >= 10 * first)
    print_table("December of Complete Journey", ("Work", "Seconds"), rows.items())


def run_scale(bench: Bench, lines: int = 100_000_000) -> None:
    """Every basket has a time of its own, and nearly every line a value of its own."""
    duckdb.execute("SET enable_progress_bar = false")
    bare, source = shuffled_lines(bench.scratch / "bare.csv", lines), bench.scratch / "described.csv"
    duckdb.execute(
        "COPY (SELECT *, round(hash(basket, item) % 1000000 / 100, 2) AS sales, 'S' || hash(basket) % 200 AS shop, "
        f"TIMESTAMP '2026-01-01' + to_seconds(hash(basket, 1) % 31536000) AS time FROM '{bare}') TO '{source}'"
    )
    bare.unlink()
    flags = ["--basket", "basket", "--item", "item", "--value", "sales", "--attributes", "shop", "time"]
    usage = process(*BITMINE, "build", source, *flags, "-o", bench.scratch / "scale.bitmine")
    print_table(
        "Synthetic order lines with a value and two attributes", ("Lines", "Seconds", "Peak MB"), [(lines, *usage)]
    )
    bench.judge(
        f"{lines:,} described lines: peak memory",
        "within 6 GB",
        f"{usage.megabytes / 1000:.1f} GB",
        usage.megabytes <= 6000,
    )
