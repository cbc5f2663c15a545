"""Choose the way in for a file, or for data in memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from bitmine.errors import DataError, OptionError
from bitmine.options import declared
from bitmine.options.reading import FileOptions
from bitmine.readers import formats, frames, layouts
from bitmine.readers.fimi import NotFimi, read_fimi
from bitmine.readers.grid import without_empty
from bitmine.readers.lines import Lines
from bitmine.readers.reading import Reading
from bitmine.readers.source import File

_COLUMN_OPTIONS = ("basket", "item", "customer")


def read_memory(source: Any, reading: Reading) -> tuple[Lines, str]:
    """The lines, and words for what the source turned out to be."""
    reading.refuse("data in memory", *declared(FileOptions))
    if frame := frames.as_frame(source):
        reading.refuse("a frame", "columns")
        layout = _layout(reading) or ("onehot" if frame.is_boolean() else None)
        if layout in (None, "fimi"):
            raise _which_layout("the frame has no obvious layout", str(frame.frame[:3]).splitlines())
        return layouts.from_table(frame, str(layout), reading), f"a frame as {layout}"
    reading.refuse("data without named columns", *_COLUMN_OPTIONS)
    if frames.is_matrix(source) and reading.options["layout"] in (None, "onehot"):
        return layouts.from_matrix(source, reading.options["columns"]), "a matrix as onehot"
    reading.refuse("a list of baskets", "columns", *(() if reading.options["layout"] == "baskets" else ("layout",)))
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise DataError(f"can't read a {type(source).__name__}: give a file, a list of baskets, a frame or a matrix")
    if frames.libraries_of(source) & {"polars", "pyarrow"}:
        source = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
    return layouts.from_baskets(source), "baskets"


def read_file(file: File, reading: Reading) -> tuple[Lines, str]:
    reading.refuse("a file", "columns")
    format = formats.format_of(file)
    layout = _layout(reading) or ("table" if format == "ARFF" else None)
    if layout == "fimi" or (layout is None and format == "text" and file.extension in (".dat", ".txt", ".fimi", "-")):
        reading.refuse("the fimi layout", *_COLUMN_OPTIONS, "header", "separator", "sheet")
        try:
            return read_fimi(file, reading), "fimi"
        except NotFimi as error:
            raise _which_layout(str(error), _first_lines(file, reading)) from error
    if layout is None:
        raise _which_layout(f"{file.name} has no obvious layout", _first_lines(file, reading))
    if layout == "baskets" and format in ("text", "Excel") and not reading.named:
        rows = without_empty(formats.rows_of(file, reading, (), ragged=True), reading)
        reading.left_out["as the header"] += len(list(islice(rows, bool(reading.options["header"]))))
        return layouts.from_baskets((cells for _, cells in rows), from_text=format == "text"), layout
    with formats.table_of(file, reading, reading.named, layout) as table:
        return layouts.from_table(table, layout, reading), layout


def _layout(reading: Reading) -> str | None:
    return reading.options["layout"] or ("lines" if reading.basket or reading.options["item"] is not None else None)


def _first_lines(file: File, reading: Reading) -> list[str]:
    format = formats.format_of(file)
    if format == "text":
        return file.head(reading).splitlines()[:3]
    if format == "Excel":
        rows = [cells for _, cells in islice(formats.rows_of(file, reading, (), ragged=True), 3)]
    else:
        with formats.table_of(file, reading, (), "table") as table:
            rows = [table.names, *table.first_rows(2)]  # type: ignore[attr-defined]
    return [",".join(map(str, cells)) for cells in rows]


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
