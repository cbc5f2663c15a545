"""What the experiments share: their settings, and how their results become tables and images."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

import bitmine
from bitmine.lab.compare import Comparison, Trial, plots

SEED = 0


@dataclass
class Lab:
    data: Path
    figures: Path
    full: bool
    repeats: int
    timeout: float
    failures: list[Trial] = field(default_factory=list)

    def read(self, name: str) -> bitmine.Store:
        return bitmine.read(self.data / "fimi" / f"{name}.dat.gz")

    def compare(self, *data: Any, **options: Any) -> Comparison:
        comparison = bitmine.compare(*data, repeats=self.repeats, timeout=self.timeout, seed=SEED, **options)
        self.failures += comparison.failures
        return comparison

    def save(self, figure: Figure, name: str, comparison: Comparison) -> None:
        """With few colours, which makes the file a third of the size."""
        drawn = io.BytesIO()
        plots.finished(figure, comparison.record).savefig(drawn, format="png", dpi=85)
        image = Image.open(drawn).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
        image.save(self.figures / name, optimize=True)


def panels(rows: int, columns: int) -> tuple[Figure, Any]:
    figure = Figure(figsize=(3.6 * columns + 2.4, 2.7 * rows + 0.4), layout="constrained")
    return figure, figure.subplots(rows, columns)


def draw(panel: Any, comparison: Comparison, measure: str, title: str | None = None) -> None:
    plots.against_sweep(panel, comparison.swept, comparison.trials, measure)
    panel.set_title(title)


def cell(trial: Trial, measure: str) -> Any:
    return getattr(trial, measure) if trial.status == "ok" else trial.status


def by_value(comparison: Comparison, *measures: str) -> Iterator[list[Any]]:
    """For each swept value, a row: the value, and then each measure of each entrant."""
    for value in comparison.distributions:
        yield [value, *(cell(trial, measure) for measure in measures for trial in comparison if trial.value == value)]
