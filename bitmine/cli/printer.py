"""Where a command's results go, and in which format."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import bitmine
from bitmine import files
from bitmine.cli.inputs import Options
from bitmine.errors import OptionError, one_of, whole_number
from bitmine.results.base import Result
from bitmine.writers import display, output
from bitmine.writers.table import SHOWN_ROWS, Export, Table

if TYPE_CHECKING:
    from bitmine import Itemset, Itemsets, Rule, Rules
    from bitmine.analysis.explain import Explanation


def default_format() -> str:
    return "table" if sys.stdout.isatty() else "csv"


def destination(path: str | None, inputs: Collection[files.Identity] = ()) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdout.buffer) if path in (None, "-") else files.replacing(str(path), inputs)


class Printer:
    """Takes the output flags from `options`, and checks them before any work is done."""

    def __init__(self, options: Options, rows: int = SHOWN_ROWS) -> None:
        self._path = None if (path := options.pop("output", None)) == "-" else path
        self.explained = options.pop("explain", False)
        format = options.pop("format", None)
        default = "table" if self.explained else default_format()
        self._format = output.format_for(self._path, format) if self._path else format or default
        self._unplaced = options.get("unplaced")
        one_of("format", self._format, ("table", "jsonl") if self.explained else output.FORMATS)
        if "rows" in options and self._format != "table":
            raise OptionError("`rows` shortens only a table: add `format` table, or use `max_results`")
        self._rows = whole_number("rows", options.pop("rows", rows))
        if output.FORMATS[self._format].binary and not self._path and sys.stdout.isatty():
            raise OptionError(f"{self._format} is not for a terminal: give an `output` file")

    def write(self, tables: Iterable[Result[Any]], empty: Table, complete: Callable[[], bool] | None = None) -> None:
        """The arguments are those of an `Export`."""
        export = Export(tables, empty, self._format, self._rows, complete)
        if self._path and not self.explained:
            output.save(export, self._path)
            return
        with destination(self._path, empty.sources) as file:
            if not self.explained:
                output.write(export, file)
            elif self._format == "table":
                head, total = export.head()
                blocks = [f"{rank}. {each}" for rank, each in enumerate(self._explain(head.take(slice(self._rows))), 1)]
                file.write("\n\n".join([*blocks, "\n".join(display.footer(head, total, self._rows))]).encode() + b"\n")
            else:
                for chunk in (chunk for table in tables for chunk in table.chunks()):
                    file.writelines(map(_as_json, chunk, self._explain(chunk)))

    def write_stream(self, stream: bitmine.Stream) -> None:
        if self._path and self._format == "parquet":
            stream.write(self._path, self._format)
        else:
            self.write(stream.within_reason(), stream.empty, lambda: stream.complete)

    def _explain(self, table: Table) -> list[Explanation]:
        return bitmine.explain(cast("Itemsets | Rules", table), unplaced=self._unplaced)


def _as_json(row: Itemset | Rule, explanation: Explanation) -> bytes:
    pairs = ((field.name, getattr(part, field.name)) for part in (row, explanation) for field in fields(part))
    cells = {name: cell for name, cell in pairs if cell is not None and not name.startswith("_")}
    cells = {name: None if cell == float("inf") else cell for name, cell in cells.items()}
    return json.dumps({**cells, "baskets": explanation.baskets}).encode() + b"\n"
