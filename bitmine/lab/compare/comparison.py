"""What a comparison measured, and the ways out of it."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bitmine import files
from bitmine.analysis.distribution import Distribution
from bitmine.errors import one_of
from bitmine.terminal import aligned_rows

FORMATS = ("table", "csv", "json")


@dataclass(frozen=True)
class Trial:
    value: Any  # of the swept option
    strategy: str
    bound: str | None
    finished: bool  # false if it passed the time limit, and then the rest is what it had done by then
    seconds: float  # with preparation and output, without compiling
    peak_mb: float
    itemsets: int
    nodes: int
    intersections: int
    checks: int
    scored: int


@dataclass(frozen=True, repr=False)
class Comparison:
    swept: str
    trials: list[Trial]
    distributions: dict[Any, Distribution]  # of all the maximal sets, at each swept value

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __len__(self) -> int:
        return len(self.trials)

    def __repr__(self) -> str:
        return self.text()

    def text(self, format: str = "table") -> str:
        """As a `table`, `csv` or `json`."""
        one_of("format", format, FORMATS)
        rows = [{self.swept if key == "value" else key: cell for key, cell in asdict(each).items()} for each in self]
        if format == "json":
            return json.dumps(rows, indent=1, default=float)
        if format == "csv":
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows([list(rows[0]), *(row.values() for row in rows)])
            return text.getvalue().rstrip("\n")
        hidden = ("finished", *(("bound", "scored") if self.trials[0].bound is None else ()))
        names = [name for name in rows[0] if name not in hidden]
        cells = [[_cell(row, name) if at else str(row[name]) for at, name in enumerate(names)] for row in rows]
        numbers = [at for at, name in enumerate(names) if name not in ("strategy", "bound")]
        return "\n".join(aligned_rows([names, *cells], numbers))

    def write(self, path: files.FilePath, format: str | None = None) -> None:
        text = self.text(format or format_of(path))
        with files.replacing(path) as file:
            file.write(f"{text}\n".encode())

    def plot(self, path: files.FilePath) -> None:
        """Draw time and itemsets against the swept value, and the distributions of length and score."""
        from bitmine.lab.compare.plots import draw

        draw(self, path)


def format_of(path: files.FilePath) -> str:
    extension = Path(path).suffix.lower()[1:]
    return extension if extension in FORMATS else "table"


def _cell(row: dict[str, Any], name: str) -> str:
    if name == "seconds":
        return f"{row[name]:.3f}" if row["finished"] else f"timed out at {row[name]:.1f}"
    return row[name] if isinstance(row[name], str) else f"{row[name]:,.0f}"
