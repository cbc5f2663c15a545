"""A comparison's plots."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from bitmine import files
from bitmine.analysis.distribution import score_labels
from bitmine.errors import needs, one_of
from bitmine.lab.compare.comparison import Comparison

with needs("matplotlib", "a plot"):
    from matplotlib import colormaps
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
LINES = {None: "o-", "node": "o-", "tail": "s--", "none": "^:"}


def image_format(path: files.FilePath) -> str:
    extension = Path(path).suffix.lower()
    one_of("image extension", extension, (".png", ".svg", ".pdf"))
    return extension[1:]


def draw(comparison: Comparison, path: files.FilePath) -> None:
    ranked = comparison.trials[0].bound is not None
    figure = Figure(figsize=(11, 7.5) if ranked else (13, 4), layout="constrained")
    panels = figure.subplots(2, 2).ravel() if ranked else figure.subplots(1, 3)
    _against_sweep(panels[0], comparison, "seconds", "Wall time in seconds")
    _against_sweep(
        panels[1], comparison, *(("scored", "Itemsets scored") if ranked else ("itemsets", "Maximal itemsets"))
    )
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3 if ranked else 6, frameon=False
    )
    _distributions(comparison, *panels[2:])
    for panel in panels:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    with files.replacing(path) as file:
        figure.savefig(file, format=image_format(path), dpi=100)


def _against_sweep(panel: Any, comparison: Comparison, measure: str, title: str) -> None:
    values = list(comparison.distributions)
    strategies = list(dict.fromkeys(trial.strategy for trial in comparison))
    for strategy, bound in dict.fromkeys((trial.strategy, trial.bound) for trial in comparison):
        trials = [trial for trial in comparison if (trial.strategy, trial.bound) == (strategy, bound)]
        done = [(values.index(trial.value), getattr(trial, measure)) for trial in trials if trial.finished]
        colour = COLOURS[strategies.index(strategy) % len(COLOURS)]
        label = strategy if bound is None else f"{strategy}, bound {bound}"
        panel.plot(
            *(zip(*done, strict=True) if done else ([], [])), LINES[bound], color=colour, label=label, markersize=5
        )
        late = [(values.index(trial.value), trial.seconds) for trial in trials if not trial.finished]
        if late and measure == "seconds":
            panel.plot(*zip(*late, strict=True), "x", color=colour, markersize=10, label=f"{label}: timed out")
    panel.set_xticks(range(len(values)), [f"{value:,}" if isinstance(value, int) else str(value) for value in values])
    positive = any(getattr(trial, measure) > 0 for trial in comparison if trial.finished or measure == "seconds")
    panel.set(title=title, xlabel=comparison.swept.replace("_", " "), yscale="log" if positive else "linear")


def _distributions(comparison: Comparison, lengths: Any, scores: Any = None) -> None:
    """As shares, so that sweeps over orders of magnitude fit one axis. A sweep over k has one of each."""
    spreads = list(comparison.distributions.items())[: 1 if comparison.swept == "k" else None]
    for number, (value, spread) in enumerate(spreads):
        name = "all" if comparison.swept == "k" else f"{comparison.swept.replace('_', ' ')} {value}"
        style = {"color": colormaps["viridis"](0.85 * number / max(len(spreads) - 1, 1)), "marker": "."}
        label = name if spread.complete else f"{name} (timed out)"
        lengths.plot(
            list(spread.lengths), [100 * sets / spread.sets for sets in spread.lengths.values()], label=label, **style
        )
        if scores is not None:
            scores.plot(score_labels(), [100 * sets / max(spread.sets, 1) for sets in spread.scores or ()], **style)
    lengths.set(title="Maximal itemsets by length", xlabel="items", ylabel="% of the sets", ylim=0)
    lengths.xaxis.set_major_locator(MaxNLocator(integer=True))
    lengths.set_ylim(top=lengths.get_ylim()[1] * (1 + 0.08 * len(spreads)))  # room for the legend
    lengths.legend(frameon=False, fontsize="small", loc="upper right")
    if scores is not None:
        scores.set(title="Maximal itemsets by score", xlabel="score, in tenths", ylabel="% of the sets", ylim=0)
