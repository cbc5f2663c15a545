"""Files as tables or as rows, each format by its library. A library is imported only when a file needs it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

from bitmine.options import declared
from bitmine.options.reading import FileOptions
from bitmine.readers import delimited, workbooks
from bitmine.readers.grid import Row, under_header
from bitmine.readers.reading import Reading
from bitmine.readers.source import File
from bitmine.readers.table import Table

_SERVED = {
    "text": ("header", "separator", "encoding"),
    "Excel": ("header", "sheet"),
    "ARFF": ("encoding",),
    "JSON": ("encoding", "table"),
    "SQLite": ("table",),
    "DuckDB": ("table",),
}


def check_options(file: File, reading: Reading) -> None:
    kind = {"text": "a text file", "Excel": "a workbook"}.get(file.format, file.format)
    reading.refuse(kind, *(option for option in declared(FileOptions) if option not in _SERVED.get(file.format, ())))


def table_of(file: File, reading: Reading, wanted: Sequence[object], kind: str) -> AbstractContextManager[Table]:
    """`wanted` are the columns that the caller named, and `kind` is the layout, or "tree"."""
    if file.format == "ARFF":
        from bitmine.readers.arff import arff_table

        return nullcontext(arff_table(file, reading))
    if file.format in ("SQLite", "JSON"):
        from bitmine.readers import records

        if file.format == "SQLite":
            return records.sqlite_table(file, reading)
        found = records.json_records(file.name, records.json_document(file, reading), reading)
        return nullcontext(records.record_table(file.name, found))
    if file.format == "Excel" or (file.format == "text" and kind != "lines"):
        rows, separator = rows_of(file, reading, wanted, ragged=False)
        return nullcontext(under_header(file.name, rows, reading, wanted, separator, kind))
    return _scanned(file, reading, wanted, ordered=kind != "lines")


def _scanned(file: File, reading: Reading, wanted: Sequence[object], ordered: bool) -> AbstractContextManager[Table]:
    from bitmine.readers import scans

    if file.format == "text":
        return scans.csv_table(file, reading, delimited.separator_of(file, reading, wanted, ragged=False))
    if file.format == "Arrow":
        return scans.stream_table(file.name, file, reading, ordered)
    return (scans.parquet_table if file.format == "Parquet" else scans.duckdb_table)(file, reading, ordered)


def rows_of(file: File, reading: Reading, wanted: Sequence[object], ragged: bool) -> tuple[Iterator[Row], str | None]:
    """Of a workbook, or of a text file, with its separator."""
    if file.format == "Excel":
        return workbooks.rows_of(file, reading.options["sheet"]), None
    separator = delimited.separator_of(file, reading, wanted, ragged)
    return delimited.rows_of(file, reading, separator), separator
