"""Reports of Complete Journey."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import bitmine
from tools.benchmark.harness import Bench, print_table, seconds
from tools.benchmark.reading import JOURNEY, journey_table

LEVELS = ["department", "product_category", "product_type"]
PAGES: dict[str, dict[str, Any]] = {
    "no threshold": {},
    "count 20": {"min_count": 20},
    "product categories": {"level": 2},
}


def run(bench: Bench) -> None:
    saved, page, products = bench.scratch / "valued.bitmine", bench.scratch / "journey.html", journey_table("products")
    bitmine.read(journey_table("transactions"), **JOURNEY, value="sales_value").save(saved)
    products["title"] = products["product_type"].str.cat(products["package_size"], sep=" ", na_rep="").str.strip()
    tree = bitmine.read_tree(products, item="product_id", levels=LEVELS, name="title")

    def rows() -> Iterator[tuple[str, float, float]]:
        for name, options in PAGES.items():
            write = partial(bitmine.report, tree=tree, output=page, unplaced="drop", **options)
            assert len(write(bitmine.read(saved))) == 10
            taken, megabytes = seconds(write, lambda: bitmine.read(saved)), page.stat().st_size / 1e6
            if "level" not in options:
                bench.judge(f"Complete Journey's report, {name}", "under 5 s", f"{taken:.2f} s", taken < 5)
            yield name, taken, megabytes

    print_table("Complete Journey's report, from an open store", ("Page", "Seconds", "MB"), rows())
