"""Rules, recommendations, and the ways out of a result."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import bitmine
from tools.benchmark.harness import Bench, print_table, seconds

RULES = 100_000
CARTS = 200
CALLS = 10  # in a row, as on a busy server: the collection before each timing empties the caches


def run(bench: Bench) -> None:
    for data, min_count in ("mushroom", 2000), ("retail", 15):
        case = {"data": data}
        itemsets = bitmine.frequent(bench.opened(case), min_count=min_count)
        rules = bitmine.rules(itemsets)
        title = f"{data} at {min_count}: {len(itemsets):,} frequent sets and {len(rules):,} rules"
        print_table(title, ("Work", "Seconds"), _timings(bench, itemsets, rules))
        _recommend(bench, data, bitmine.rules(itemsets, k=RULES, by="count"), bench.rows(case)[:CARTS])


def _timings(bench: Bench, itemsets: bitmine.Itemsets, rules: bitmine.Rules) -> Iterator[tuple[str, float]]:
    items = itemsets.store.items
    tree = bitmine.read_tree(dict.fromkeys(items, "all"), name={item: f"product {item}" for item in items})
    filters = [{}, {"min_improvement": 0.01}, {"max_p_value": 1e-6}]
    filters += [{"k": 100, "by": by} for by in ("lift", "improvement", "p_value")]
    results = {"sets": itemsets, "named sets": replace(itemsets, tree=tree), "20,000 rules": rules[:20_000]}
    works = {
        **{f"`rules` {options or ''}": partial(bitmine.rules, itemsets, **options) for options in filters},
        **{
            f"{name} as {format}": partial(result.write, bench.scratch / f"result.{format}")
            for name, result in results.items()
            for format in ("csv", "parquet", "xlsx")
        },
        "`transform` by 1,000 sets": partial(itemsets[:1000].transform, itemsets.store),
    }
    return ((name, seconds(work, patience=1)) for name, work in works.items())


def _recommend(bench: Bench, data: str, rules: bitmine.Rules, baskets: list[list[int]]) -> None:
    rules.recommend([])
    carts = [basket[:: 1 + at % 3] for at, basket in enumerate(baskets)]
    slowest = max(seconds(lambda cart=cart: list(map(rules.recommend, [cart] * CALLS))) for cart in carts) / CALLS
    work = f"`recommend` from {len(rules):,} rules of {data}, the slowest of {CARTS} carts"
    bench.judge(work, "1 ms", f"{1000 * slowest:.2f} ms", slowest <= 0.001)
