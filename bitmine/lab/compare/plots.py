"""A comparison's figures, and the panels that they are made of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bitmine import files
from bitmine.errors import needs, one_of
from bitmine.lab.compare.distribution import Distribution, score_labels
from bitmine.lab.compare.record import Record, in_words
from bitmine.lab.compare.trials import Trial
from bitmine.query.resolve import fraction

with needs("matplotlib", "a plot"):
    from matplotlib import colormaps, ticker
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
MARKERS = "os^Dv<>P"  # so that the lines can be told apart in grey
LINES = {None: "-", "node": "-", "tail": "--", "none": ":"}
TITLES = {"seconds": "Wall time in seconds", "cpu_seconds": "CPU time in seconds", "peak_mb": "Peak memory in MB"}
LOG_SPAN = 10  # an axis is logarithmic if its largest value is over this many times its smallest


def image_format(path: files.FilePath) -> str:
    extension = Path(path).suffix.lower()
    one_of("image extension", extension, (".png", ".svg", ".pdf"))
    return extension[1:]


def single(swept: str, trials: Sequence[Trial], record: Record, measure: str) -> Figure:
    figure = Figure(figsize=(8.5, 4.5), layout="constrained")
    against_sweep(figure.subplots(), swept, trials, measure)
    return finished(figure, record)


def overview(
    swept: str, trials: Sequence[Trial], record: Record, distributions: Mapping[object, Distribution]
) -> Figure:
    ranked = trials[0].bound is not None
    figure = Figure(figsize=(12, 7.5) if ranked else (14, 4), layout="constrained")
    panels = figure.subplots(2, 2).ravel() if ranked else figure.subplots(1, 3)
    against_sweep(panels[0], swept, trials, "seconds")
    against_sweep(panels[1], swept, trials, "scored" if ranked else "itemsets")
    spreads = {f"{swept.replace('_', ' ')} {value}": spread for value, spread in distributions.items()}
    spreads = {"all": next(iter(spreads.values()))} if swept == "k" else spreads
    by_length(panels[2], spreads, f"{record['target'].capitalize()} itemsets by length")
    if ranked:
        by_score(panels[3], spreads, "Maximal itemsets by score")
    return finished(figure, record)


def finished(figure: Figure, record: Record) -> Figure:
    """With one legend for the panels that have none, and the record in small print."""
    lines: dict[str, Line2D] = {}
    for panel in figure.axes:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
        if not panel.get_legend():
            lines |= {str(line.get_label()): line for line in panel.lines}
    legend = figure.legend(lines.values(), lines.keys(), loc="outside right upper", frameon=False, fontsize="small")
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.supxlabel("\n".join(in_words(record)), fontsize="x-small", color="#555555")
    return figure


def against_sweep(panel: Axes, swept: str, trials: Sequence[Trial], measure: str) -> None:
    """A line for each entrant, through its right answers only. A bar spans the repeats."""
    entrants = list(dict.fromkeys((trial.strategy, trial.bound) for trial in trials))
    strategies = list(dict.fromkeys(strategy for strategy, _ in entrants))
    drawn: list[float] = []
    for number, (strategy, bound) in enumerate(entrants):
        own = sorted((trial for trial in trials if (trial.strategy, trial.bound) == (strategy, bound)), key=_place)
        drawn += _line(panel, own, measure, strategies.index(strategy) if len(strategies) > 1 else number)
    sweep_axis(panel, swept, trials)
    panel.set(ylabel=TITLES.get(measure, measure.capitalize()), yscale=_scale(drawn))
    if panel.get_yscale() == "linear":
        panel.set_ylim(0, 1.08 * max(drawn, default=0) or 1)


def sweep_axis(panel: Axes, swept: str, trials: Sequence[Trial]) -> None:
    places = sorted(set(map(_place, trials)))
    panel.set(xlabel=swept.replace("_", " "), xscale=_scale(places))
    if len(places) <= 6:
        panel.set_xticks(places)
    panel.xaxis.set_minor_formatter(ticker.NullFormatter())
    panel.xaxis.set_major_formatter(lambda x, _: f"{100 * x:g}%" if swept == "min_support" else _short(x))


def _line(panel: Axes, trials: Sequence[Trial], measure: str, number: int) -> list[float]:
    """Returns the heights that it drew at."""
    first, colour = trials[0], COLOURS[number % len(COLOURS)]
    name = first.strategy if first.bound is None else f"{first.strategy}, bound {first.bound}"
    trials = [trial for trial in trials if getattr(trial, measure) is not None]
    right = [trial for trial in trials if trial.status in ("ok", "unchecked")]
    places, heights = list(map(_place, right)), [getattr(trial, measure) for trial in right]
    if right:
        label = f"{name} (interpreted)" if first.compiled is False else name
        panel.plot(places, heights, MARKERS[number % len(MARKERS)] + LINES[first.bound], c=colour, label=label, ms=4)
    if measure in TITLES and any(trial.repeats > 1 for trial in right):
        repeats = [[run[measure] for run in trial.runs] for trial in right]
        panel.vlines(places, list(map(min, repeats)), list(map(max, repeats)), colour)
    for status, marker in {"timed out": "x", "disagrees": "$!$"}.items():
        failed = [trial for trial in trials if trial.status == status]
        if failed and (status == "disagrees" or measure.endswith("seconds")):
            marks = [getattr(trial, measure) for trial in failed]
            panel.plot(
                list(map(_place, failed)), marks, c=colour, label=f"{name}: {status}", ls="", marker=marker, ms=9
            )
            heights = [*heights, *marks]
    return heights


def place_of(value: object) -> float:
    """A swept value as a number, even if it was typed as a percentage."""
    return fraction("min_support", value)


def _place(trial: Trial) -> float:
    return place_of(trial.value)


def _scale(values: Sequence[float]) -> str:
    return "log" if values and 0 < LOG_SPAN * min(values) < max(values) else "linear"


def _short(number: float) -> str:
    return f"{number:,.0f}" if number < 100_000 else ticker.EngFormatter(sep="")(number)


def by_length(panel: Axes, spreads: Mapping[str, Distribution], title: str) -> None:
    _shares(panel, spreads, [spread.lengths for spread in spreads.values()])
    panel.set(title=title, xlabel="items")
    panel.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))


def by_score(panel: Axes, spreads: Mapping[str, Distribution], title: str) -> None:
    bins = [dict(zip(score_labels(), spread.scores or (), strict=True)) for spread in spreads.values()]
    _shares(panel, spreads, bins)
    panel.set(title=title, xlabel="score, in tenths")
    panel.xaxis.set_major_locator(ticker.MultipleLocator(2))


def _shares(panel: Axes, spreads: Mapping[str, Distribution], histograms: Sequence[Mapping[Any, int]]) -> None:
    """As shares, so that sweeps over orders of magnitude fit one axis."""
    for number, ((name, spread), histogram) in enumerate(zip(spreads.items(), histograms, strict=True)):
        colour = colormaps["viridis"](0.85 * number / max(len(spreads) - 1, 1))
        shares = [100 * sets / max(spread.sets, 1) for sets in histogram.values()]
        panel.plot(
            list(histogram), shares, ".-", color=colour, label=name if spread.complete else f"{name} (timed out)"
        )
    panel.set(ylabel="% of the sets", ylim=(0, panel.get_ylim()[1] * (1 + 0.08 * len(spreads))))  # room for the legend
    panel.legend(frameon=False, fontsize="small")
