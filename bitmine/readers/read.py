"""Choose the way in for files, or for data in memory. Each gives lines, and words for what it turned out to be."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from itertools import chain, islice
from typing import Any

from bitmine.errors import DataError, OptionError
from bitmine.options import declared
from bitmine.options.reading import FileOptions
from bitmine.readers import formats, frames, layouts, ragged
from bitmine.readers.fimi import NotFimi, read_fimi
from bitmine.readers.lines import Lines
from bitmine.readers.matrices import is_matrix
from bitmine.readers.reading import ON_COLUMNS, Reading
from bitmine.readers.source import File
from bitmine.readers.table import Chained, Table


def read_memory(source: object, reading: Reading) -> tuple[Lines, str, str]:
    """The lines, what the source is, and its layout."""
    layout = reading.layout
    if is_matrix(source) and layout in (None, "onehot") and not (reading.named or reading.given("keep")):
        reading.refuse("a matrix", *declared(FileOptions))
        reading.fit("onehot")
        return (
            layouts.from_matrix(source, reading.options["columns"], reading.given("quantities")),
            "a matrix",
            "onehot",
        )
    found = table_in_memory(source, reading, ordered=layout != "lines")
    if isinstance(found, AbstractContextManager):
        with found as table:
            lines, layout = _from_table(table, reading, "onehot" if is_matrix(source) else None)
        return lines, table.name.replace("the", "a", 1), layout
    return _from_lists(found, reading), "lists", "baskets"


def table_in_memory(source: Any, reading: Reading, ordered: bool) -> AbstractContextManager[Table] | Iterable[object]:
    """The table that `source` is, or else its elements."""
    libraries = frames.libraries_of(source)
    is_database = "sqlite3" in libraries and hasattr(source, "cursor")
    reading.refuse("data in memory", *declared(FileOptions).keys() - ({"table"} if is_database else set()))
    if "numpy" in libraries and (table := frames.of_array(source, reading.options["columns"])):
        return nullcontext(table)
    reading.refuse("anything but a matrix", "columns")
    if frame := frames.as_frame(source):
        return nullcontext(frame)
    is_column = hasattr(source, "to_pylist") or bool(libraries & {"pandas", "polars"})
    if hasattr(source, "__arrow_c_stream__") and not is_column:
        from bitmine.readers.scans import stream_table

        return stream_table("the stream", source, reading, ordered)
    if is_database or (hasattr(source, "fetchmany") and hasattr(source, "description")):
        from bitmine.readers.records import cursor_table, sqlite_table

        return sqlite_table(source, reading) if is_database else nullcontext(cursor_table("the cursor", source))
    if hasattr(source, "tocoo"):
        raise OptionError("a sparse matrix is one-hot, and all its columns are items: give only their `columns`")
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable) or getattr(source, "shape", 1) == ():
        raise DataError(f"can't read a {type(source).__name__}: give a file, a list of baskets, a frame or a matrix")
    return _by_first_element(source.to_pylist() if hasattr(source, "to_pylist") else source)


def _by_first_element(source: Iterable[object]) -> AbstractContextManager[Table] | Iterable[object]:
    rest = iter(source)
    first = list(islice(rest, 1))
    if first and (frame := frames.as_frame(first[0])):
        return nullcontext(Chained("the series of frames", frame, map(frames.as_chunk, rest)))
    if first and isinstance(first[0], Mapping):
        from bitmine.readers.records import record_table

        records = [*first, *rest]
        return nullcontext(record_table("the list of records", lambda: records))
    return chain(first, rest)


def _from_lists(baskets: Iterable[object], reading: Reading) -> Lines:
    if reading.given("basket", "item"):
        raise OptionError("`basket` and `item` name columns, and these rows have no names: give a frame or records")
    reading.refuse("a list of baskets", *ON_COLUMNS, *(() if reading.layout == "baskets" else ("layout",)))
    return layouts.from_baskets(baskets)


def _from_table(table: Table, reading: Reading, default: str | None = None) -> tuple[Lines, str]:
    layout = reading.layout or ("onehot" if table.is_boolean() else default)
    if layout is None or layout == "fimi":
        rows = [",".join(map(str, cells)) for cells in (table.names, *table.first_rows())]
        raise _which_layout(f"{table.name} has no obvious layout", rows)
    return layouts.from_table(table, layout, reading), layout


def read_files(files: Sequence[File], reading: Reading) -> list[tuple[Lines, str]]:
    """The lines of each, and its layout."""
    reading.refuse("a file", "columns")
    for file in files:
        formats.check_options(file, reading)
    if len(files) == 1 or not reading.given("bins"):
        return [_read_file(file, reading) for file in files]
    with ExitStack() as stack:  # the edges depend on all the rows
        first, *rest = (stack.enter_context(formats.table_of(file, reading, reading.named, "table")) for file in files)
        return [_from_table(Chained("the files", first, rest), reading)]


def _read_file(file: File, reading: Reading) -> tuple[Lines, str]:
    layout = reading.layout
    if file.format == "text" and (
        layout == "fimi" or (not layout and file.extension in (".dat", ".txt", ".fimi", "-"))
    ):
        return _from_fimi(file, reading), "fimi"
    if file.format == "JSON":
        return _from_json(file, reading)
    if file.format in ("text", "Excel"):
        if layout is None or layout == "fimi":
            raise _which_layout(f"{file.name} has no obvious layout", _first_lines(file, reading))
        reading.fit(layout)
        if layout == "baskets" and not reading.given("item"):
            rows, separator = formats.rows_of(file, reading, reading.named, ragged=True)
            return ragged.from_rows(file.name, rows, reading, separator), layout
    with formats.table_of(file, reading, reading.named, layout or "table") as table:
        return _from_table(table, reading, "table" if file.format == "ARFF" else None)


def _from_fimi(file: File, reading: Reading) -> Lines:
    reading.refuse("the fimi layout", *ON_COLUMNS, "header", "separator")
    try:
        return read_fimi(file, reading)
    except NotFimi as error:
        raise _which_layout(str(error), _first_lines(file, reading)) from error


def _from_json(file: File, reading: Reading) -> tuple[Lines, str]:
    from bitmine.readers.records import json_document, json_records, record_table

    records = json_records(file.name, json_document(file, reading), reading)
    if isinstance(next(iter(records()), None), list):
        return _from_lists(records(), reading), "baskets"
    return _from_table(record_table(file.name, records), reading)


def _first_lines(file: File, reading: Reading) -> list[str]:
    if file.format == "text":
        return file.head(reading).splitlines()[:3]
    return [",".join(map(str, cells)) for _, cells in islice(formats.rows_of(file, reading, (), ragged=True)[0], 3)]


def _which_layout(cause: str, first_lines: list[str]) -> OptionError:
    shown = "".join(f"\n    {line[:120]}" for line in first_lines[:9])
    return OptionError(
        f"{cause}. It begins:{shown}\n"
        "For order lines, name the `basket` and `item` columns. Otherwise set `layout`:\n"
        "    baskets  a basket to a row, its items in the cells\n"
        "    onehot   a column to an item, true or false\n"
        "    table    categorical columns, whose items are column=value\n"
        "    fimi     a basket to a line, with spaces between its items"
    )
