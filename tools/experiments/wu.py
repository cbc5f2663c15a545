"""Wu, Luo, Jensen and Huang's Table 3 and Figures 5 to 9, on synthetic data of the size of theirs."""

from __future__ import annotations

from typing import Any

import bitmine
from bitmine.lab.compare import plots
from bitmine.lab.compare.distribution import Distribution, distribution
from bitmine.query.resolve import Placement, make_query
from tools.benchmark.harness import print_table
from tools.experiments.lab import SEED, Lab, by_value, draw, panels

SUPPORTS = ("0.1%", "0.05%", "0.01%", "0.005%", "0.001%", "0.0005%")
BOUNDS = ("none", "tail", "node")  # the basic algorithm, the paper's, and ours


def figures(lab: Lab) -> None:
    made = bitmine.generate(baskets=3_040_715, items=37_984, height=5, seed=SEED)
    figure, (first, *rows) = panels(4, 2)
    _shapes(made, first)
    sweeps = {
        7: {"min_count": 4000, "k": [1, 10, 20, 50]},
        8: {"min_count": list(range(1500, 4001, 500 if lab.full else 1250)), "k": 10},
        9: {"min_count": 500, "k": 1, "baskets": list(range(200_000, 1_000_001, 200_000))},
    }
    table = []
    for (number, sweep), row in zip(sweeps.items(), rows, strict=True):
        comparison = lab.compare(made.store, made.tree, strategies="fpstar", bounds=BOUNDS, **sweep)
        draw(row[0], comparison, "scored", f"Figure {number}")
        draw(row[1], comparison, "cpu_seconds")
        cells = by_value(comparison, "scored", "cpu_seconds")
        table += [[number, f"`{comparison.swept}` {value:,}", *rest] for value, *rest in cells]
    lab.save(figure, "wu.png", comparison)
    columns = [f"{measure}, {bound}" for measure in ("Scored", "CPU seconds") for bound in BOUNDS]
    print_table("Figures 7 to 9: `fpstar` under each bound", ("Figure", "Run", *columns), table)


def _shapes(made: bitmine.Synthetic, row: Any) -> None:
    spreads = {support: _maximal_sets(made, support) for support in SUPPORTS}
    drawn = {support: spreads[support] for support in SUPPORTS[1::2]}
    plots.by_length(row[0], drawn, "Figure 5")
    plots.by_score(row[1], drawn, "Figure 6")
    header = ("Support", "Sets", "2 items", "3 items", "More", "Score 0.5 or more", "Score 1")
    print_table("Table 3, and Figures 5 and 6", header, (_shares(*each) for each in spreads.items()))


def _maximal_sets(made: bitmine.Synthetic, support: str) -> Distribution:
    """Of two items or more, for the paper lists no single item."""
    placement = Placement(made.tree, "error")
    query = make_query(made.store, "maximal", {"min_support": support, "min_len": 2}, None, placement)
    return distribution(query, {"progress": False}, placement.ancestors)


def _shares(support: str, spread: Distribution) -> list[Any]:
    pairs, triples = spread.lengths.get(2, 0), spread.lengths.get(3, 0)
    parts = pairs, triples, spread.sets - pairs - triples, sum(spread.scores[5:]), spread.scores[-1]
    return [support, spread.sets, *(f"{part / spread.sets:.0%}" for part in parts)]
