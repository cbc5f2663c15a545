"""Write results, as they come, in a chosen format."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from bitmine import files
from bitmine.errors import OptionError, one_of
from bitmine.writers import display
from bitmine.writers.table import Table

FORMATS = ("table", "csv", "jsonl", "parquet", "fimi")
_BY_EXTENSION = {**{f".{name}": name for name in FORMATS}, ".ndjson": "jsonl", ".dat": "fimi", ".txt": "csv", "": "csv"}


def format_of(path: files.FilePath) -> str:
    extension = Path(path).suffix.lower()
    if extension not in _BY_EXTENSION:
        raise OptionError(f"can't write a {extension} file: use .csv, .jsonl, .parquet or .fimi, or give `format`")
    return _BY_EXTENSION[extension]


def save(
    tables: Iterable[Table], empty: Table, path: files.FilePath, format: str | None, rows: int = display.ROWS
) -> None:
    format = format or format_of(path)
    with files.replacing(path) as file:
        write(tables, empty, file, format, rows)


def write(tables: Iterable[Table], empty: Table, file: BinaryIO, format: str, rows: int) -> None:
    """`empty` has the columns, for there may be no table. `rows` are the rows that a `table` shows."""
    one_of("format", format, FORMATS)
    if format == "table":
        file.write(f"{display.as_text(*first_rows(tables, empty, rows), rows)}\n".encode())
    elif format == "parquet":
        from bitmine.writers.arrow import write_parquet

        write_parquet(tables, empty, file)
    else:
        from bitmine.writers.text import write_text

        write_text(tables, empty, file, format)


def first_rows(tables: Iterable[Table], empty: Table, rows: int) -> tuple[Table, int]:
    """A table that begins with the first rows, and the number of all."""
    heads, total = [], 0
    for table in tables:
        if total < rows:
            heads.append(table.take(slice(rows)))
        total += len(table)
    return empty.joined(heads), total
