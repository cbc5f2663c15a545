"""Gouda and Zaki's Figures 10 to 14, and what each of GenMax's steps is worth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import bitmine
from bitmine.lab.compare import Comparison, plots
from bitmine.options import declared
from bitmine.options.mining import Switches
from tools.benchmark.harness import print_table
from tools.experiments.lab import SEED, Lab, by_value, cell, draw, panels


class Case(NamedTuple):
    data: str
    supports: tuple[str, ...]
    lower: tuple[str, ...]  # for the full size: down to the paper's lowest


SYMMETRIC = "synthetic symmetric"  # stands in for pumsb, with its number of baskets
FIGURES = {
    11: [Case("chess", ("70%", "55%", "40%"), ("30%", "20%")), Case(SYMMETRIC, ("60%", "50%", "40%"), ())],
    12: [
        Case("connect", ("90%", "60%", "30%"), ("10%", "5%", "2.5%")),
        Case("pumsb_star_sample", ("40%", "25%", "15%"), ("10%", "5%", "2.5%")),
    ],
    13: [
        Case("T10I4D100K", ("0.4%", "0.2%", "0.1%"), ("0.04%", "0.02%", "0.01%")),
        Case("T40I10_regenerated", ("3%", "2%", "1.5%"), ("1%", "0.5%", "0.25%", "0.1%")),
    ],
    14: [Case("mushroom", ("10%", "1%", "0.1%"), ("0.05%", "0.025%"))],
}
STRATEGIES = ["genmax", "fpstar", "packed", "pyfim/fpgrowth"]
# Figure 14 calls the first GenMax, and our default GenMax'. The second reads the whole list of known sets.
LISTS = ["genmax/no-indexing", "genmax/no-indexing/no-focusing"]


def figures(lab: Lab) -> None:
    cases = [(number, case) for number, some in FIGURES.items() for case in some]
    figure, rows = panels(len(cases), 3)
    described, timed = [], []
    for (number, case), row in zip(cases, rows, strict=True):
        store = _store(lab, case.data)
        supports = [*case.supports, *(case.lower if lab.full else ())]
        comparison = lab.compare(store, min_support=supports, strategies=STRATEGIES + (LISTS if number == 14 else []))
        frequent = {support: _frequent_sets(lab, store, support) for support in supports}
        plots.by_length(row[0], comparison.distributions, f"Figure {number}: {case.data}")
        draw(row[2], comparison, "seconds")
        _draw_sizes(row[1], comparison, frequent)
        described.append(_description(case.data, store, comparison, frequent))
        timed += [[case.data, *cells[: 1 + len(STRATEGIES)]] for cells in by_value(comparison, "seconds")]
    lab.save(figure, "genmax.png", comparison)
    header = (
        "Data",
        "Baskets",
        "Items",
        "Mean basket",
        "Support",
        "Frequent",
        "Maximal",
        "Commonest length",
        "Longest",
    )
    print_table("Figure 10: the data, at the lowest support", header, described)
    print_table("Figures 11 to 14: seconds", ("Data", "Support", *STRATEGIES), timed)
    print_table("Figure 14: superset checks", ("Support", "Strategy", "Comparisons", "Seconds"), _checks(comparison))


def switches(lab: Lab) -> None:
    strategies = ["genmax", *(f"genmax/no-{name}" for name in declared(Switches))]
    measures = ("nodes", "intersections", "tids", "comparisons", "seconds")
    rows = [
        [f"{data}, {support}", f"`{trial.strategy}`", *(cell(trial, measure) for measure in measures)]
        for data, support in [("chess", "60%"), ("mushroom", "1%"), ("T10I4D100K", "0.2%")]
        for trial in lab.compare(lab.read(data), min_support=support, strategies=strategies)
    ]
    print_table("GenMax's switches", ("Data", "Strategy", *map(str.capitalize, measures)), rows)


def _store(lab: Lab, name: str) -> bitmine.Store:
    return bitmine.generate("symmetric", baskets=49_046, seed=SEED).store if name == SYMMETRIC else lab.read(name)


def _frequent_sets(lab: Lab, store: bitmine.Store, support: str) -> int | None:
    """None if the count timed out."""
    counted = bitmine.spectrum(store, min_support=support, timeout=lab.timeout)
    return counted.total if counted.complete else None


def _draw_sizes(panel: Any, comparison: Comparison, frequent: dict[str, int | None]) -> None:
    maximal = {
        support: spread.sets if spread.complete else None for support, spread in comparison.distributions.items()
    }
    for name, sizes, style in [("frequent", frequent, ".--k"), ("maximal", maximal, ".-k")]:
        known = {plots.place_of(support): size for support, size in sizes.items() if size}
        panel.plot(list(known), list(known.values()), style, label=name)
    plots.sweep_axis(panel, comparison.swept, comparison.trials)
    panel.set(yscale="log", ylabel="Itemsets")
    panel.legend(frameon=False, fontsize="small")


def _description(name: str, store: bitmine.Store, comparison: Comparison, frequent: dict[str, int | None]) -> list[Any]:
    support, spread = [each for each in comparison.distributions.items() if each[1].complete][-1]
    sizes = [len(store), len(store.items), float(store.counts.sum() / len(store))]
    commonest = max(spread.lengths, key=spread.lengths.__getitem__)
    return [
        name,
        *sizes,
        support,
        frequent[support] or "timed out",
        spread.sets,
        commonest,
        max(spread.lengths),
    ]


def _checks(comparison: Comparison) -> Iterator[list[Any]]:
    for trial in comparison:
        if trial.strategy.startswith("genmax"):
            yield [trial.value, f"`{trial.strategy}`", cell(trial, "comparisons"), cell(trial, "seconds")]
