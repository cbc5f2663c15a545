"""What a comparison measured, and the ways out of it."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bitmine import files
from bitmine.errors import needs, one_of
from bitmine.lab.compare.distribution import Distribution
from bitmine.lab.compare.record import Record, in_words, versions_of
from bitmine.lab.compare.trials import COUNTERS, VARYING, Trial
from bitmine.terminal import aligned_rows

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

FORMATS = ("table", "csv", "json")
MEASURES = (*VARYING, *COUNTERS)


@dataclass(frozen=True, repr=False)
class Comparison:
    """The trials of `bitmine.compare`, with the record of where and how they ran. Iterate for the trials."""

    swept: str
    trials: list[Trial]
    distributions: dict[object, Distribution]  # of all the target's sets, at each swept value
    record: Record  # target, timeout, seed, the data's checksum, processor, system, versions, compiled
    sources: frozenset[files.Identity] = frozenset()

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __len__(self) -> int:
        return len(self.trials)

    def __repr__(self) -> str:
        return self.text()

    @property
    def failures(self) -> list[Trial]:
        """The trials that crashed or disagree."""
        return [trial for trial in self if trial.status in ("crashed", "disagrees")]

    def text(self, format: str = "table") -> str:
        """As a `table`, `csv` or `json`. In the last two, each row carries the record."""
        one_of("format", format, FORMATS)
        if format == "table":
            return "\n".join([*self._table(), "", *in_words(self.record)])
        rows = self._rows()
        if format == "json":
            return json.dumps(
                [row | {"runs": each.runs} for row, each in zip(rows, self, strict=True)], indent=1, default=float
            )
        text = io.StringIO()
        cells = ([json.dumps(cell) if isinstance(cell, tuple) else cell for cell in row.values()] for row in rows)
        csv.writer(text, lineterminator="\n").writerows([list(rows[0]), *cells])
        return text.getvalue().rstrip("\n")

    def to_pandas(self) -> pandas.DataFrame:
        """A pandas frame with a row for each trial, and the columns of the CSV."""
        with needs("pandas", "to_pandas"):
            import pandas
        kinds = dict.fromkeys([*VARYING, "seconds_min", "seconds_max", "seconds_sd"], "float64")
        return pandas.DataFrame(self._rows()).astype(kinds | dict.fromkeys(COUNTERS, "Int64"))

    def write(self, path: files.FilePath, format: str | None = None) -> None:
        """Save the `text`: by default, in the format that the extension says."""
        text = self.text(format or format_of(path))
        with files.replacing(path, self.sources) as file:
            file.write(f"{text}\n".encode())

    def figure(self, y: str = "seconds") -> Figure:
        """A matplotlib figure of `seconds`, `cpu_seconds`, `peak_mb` or a counter against the swept value."""
        from bitmine.lab.compare import plots

        one_of("measure", y, MEASURES)
        return plots.single(self.swept, self.trials, self.record, y)

    def plot(self, path: files.FilePath, y: str | None = None) -> None:
        """Save the `figure` of `y`. Without one: time, itemsets, and the distributions of length and score."""
        from bitmine.lab.compare import plots

        format = plots.image_format(path)
        figure = self.figure(y) if y else plots.overview(self.swept, self.trials, self.record, self.distributions)
        with files.replacing(path, self.sources) as file:
            figure.savefig(file, format=format, dpi=100)

    def _rows(self) -> list[dict[str, object]]:
        record = {name: cell for name, cell in self.record.items() if name != "compiled"}
        record["versions"] = versions_of(self.record)
        rows = ({self.swept if name == "value" else name: cell for name, cell in vars(each).items()} for each in self)
        return [{name: cell for name, cell in row.items() if name != "runs"} | record for row in rows]

    def _table(self) -> list[str]:
        """Without the columns that are empty."""
        rows = [{self.swept: str(trial.value), **_cells(trial)} for trial in self]
        names = [name for name in rows[0] if any(row[name] for row in rows)]
        numbers = [at for at, name in enumerate(names) if name in (self.swept, "spread", *MEASURES)]
        return aligned_rows([names, *([row[name] for name in names] for row in rows)], numbers)


def format_of(path: files.FilePath) -> str:
    extension = Path(path).suffix.lower()[1:]
    return extension if extension in FORMATS else "table"


def _cells(trial: Trial) -> dict[str, str]:
    def number(name: str, style: str) -> str:
        return "" if getattr(trial, name) is None else format(getattr(trial, name), style)

    late = trial.status == "timed out"
    return {
        "strategy": trial.strategy,
        "bound": trial.bound or "",
        "compiled": {True: "yes", False: "no", None: "unknown"}[trial.compiled],
        "seconds": f"timed out at {trial.seconds:.1f}" if late else number("seconds", ".3f"),
        "spread": f"{trial.seconds_min:.3f} to {trial.seconds_max:.3f}" if trial.repeats > 1 else "",
        "cpu_seconds": number("cpu_seconds", ".3f"),
        **{name: number(name, ",.0f") for name in ("peak_mb", *COUNTERS) if name != "scored" or trial.bound},
        "status": f"{trial.status}: {trial.note}" if trial.note else trial.status,
    }
