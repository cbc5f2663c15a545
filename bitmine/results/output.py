"""Write results, as they come, in a chosen format."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from bitmine import files
from bitmine.errors import OptionError, one_of
from bitmine.results import display
from bitmine.results.itemsets import Itemsets
from bitmine.results.table import Table
from bitmine.search.batch import Batch

FORMATS = ("table", "csv", "jsonl", "parquet", "fimi")
_BY_EXTENSION = {**{f".{name}": name for name in FORMATS}, ".ndjson": "jsonl", ".dat": "fimi", ".txt": "csv", "": "csv"}


def format_of(path: files.FilePath) -> str:
    extension = Path(path).suffix.lower()
    if extension not in _BY_EXTENSION:
        raise OptionError(f"can't write a {extension} file: use .csv, .jsonl, .parquet or .fimi, or give `format`")
    return _BY_EXTENSION[extension]


def save(
    tables: Iterable[Table[Any]], empty: Table[Any], path: files.FilePath, format: str | None, rows: int = display.ROWS
) -> None:
    format = format or format_of(path)
    with files.replacing(path) as file:
        write(tables, empty, file, format, rows)


def write(tables: Iterable[Table[Any]], empty: Table[Any], file: BinaryIO, format: str, rows: int) -> None:
    """`empty` has the columns, for there may be no table. `rows` are the rows that a `table` shows."""
    one_of("format", format, FORMATS)
    if format == "table":
        file.write(f"{display.as_text(*first_rows(tables, empty, rows), rows)}\n".encode())
    elif format == "parquet":
        from bitmine.results.arrow import write_parquet

        write_parquet(tables, empty, file)
    else:
        from bitmine.results.text import write_text

        write_text(tables, empty, file, format)


def first_rows(tables: Iterable[Table[Any]], empty: Table[Any], rows: int) -> tuple[Table[Any], int]:
    """A table that begins with the first rows, and the number of all."""
    heads, total = [], 0
    for table in tables:
        if total < rows:
            heads.append(table[:rows])
        total += len(table)
    if isinstance(empty, Itemsets) and empty.scores is None:  # only these come in several batches
        return replace(empty, sets=Batch.join([head.sets for head in heads]), hint=None), total  # type: ignore[attr-defined]
    return heads[0], total
