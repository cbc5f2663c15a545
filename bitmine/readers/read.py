"""`bitmine.read`: choose the way in for a source, and say what was found."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Unpack

from bitmine import files
from bitmine.errors import DataError, OptionError, one_of
from bitmine.labels import listed
from bitmine.machine import collection_paused
from bitmine.options import takes
from bitmine.options.reading import ReadOptions
from bitmine.readers import formats, frames, layouts
from bitmine.readers.fimi import NotFimi, read_fimi
from bitmine.readers.grid import without_empty
from bitmine.readers.options import LAYOUTS, Reading
from bitmine.readers.source import File, are_files, is_file, opened
from bitmine.store.derive import merged
from bitmine.store.format import MAGIC
from bitmine.store.store import Store, from_bytes
from bitmine.terminal import log, plural

_FILE_OPTIONS = ("header", "separator", "encoding", "sheet")
_COLUMN_OPTIONS = ("basket", "item", "customer")


@takes(ReadOptions)
def read(source: Any, **options: Unpack[ReadOptions]) -> Store:
    """A store from a saved store, one or several files, an iterable of baskets, a frame or a 0/1 matrix.

    `basket` (one column or several), `item` and `customer` name the columns of order lines. `columns`
    labels those of a matrix. `docs/inputs.md` has an example of each layout.
    """
    one_of("layout", options["layout"], (None, *LAYOUTS))
    given: Any = {**options, "basket": () if options["basket"] is None else listed(options["basket"])}
    reading = Reading(**given)
    with collection_paused():
        store, found = _read(source, reading)
    reasons = [f"{plural(rows, 'row')} {reason}" for reason, rows in reading.left_out.items() if rows > 0]
    left_out = f"; left out {', '.join(reasons)}" if reasons else ""
    log.info(f"read {found}: {plural(len(store), 'basket')}, {plural(len(store.items), 'item')}{left_out}")
    return store


def as_store(data: Any, progress: bool | None = None) -> Store:
    """What a miner was given. Baskets in memory can't be misread, so they are taken without a word."""
    if isinstance(data, Store):
        return data
    return read(data, progress=progress) if is_file(data) or are_files(data) else _read(data, Reading())[0]


def _read(source: Any, reading: Reading) -> tuple[Store, str]:
    """The store, and words for what the source turned out to be."""
    if is_file(source) or are_files(source):
        return _read_files([source] if is_file(source) else source, reading)
    reading.refuse("data in memory", *_FILE_OPTIONS)
    if isinstance(source, Store):
        reading.refuse("a store", "layout", "columns", *_COLUMN_OPTIONS)
        return source, "a store"
    if frame := frames.as_frame(source):
        reading.refuse("a frame", "columns")
        layout = _layout(reading) or ("onehot" if frame.is_boolean() else None)
        if layout in (None, "fimi"):
            raise _which_layout("the frame has no obvious layout", str(frame.frame[:3]).splitlines())
        return layouts.from_table(frame, str(layout), reading), f"a frame as {layout}"
    reading.refuse("data without named columns", *_COLUMN_OPTIONS)
    if frames.is_matrix(source) and reading.layout in (None, "onehot"):
        return layouts.from_matrix(source, reading.columns), "a matrix as onehot"
    reading.refuse("a list of baskets", "columns", *(() if reading.layout == "baskets" else ("layout",)))
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise DataError(f"can't read a {type(source).__name__}: give a file, a list of baskets, a frame or a matrix")
    if frames.libraries_of(source) & {"polars", "pyarrow"}:
        source = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
    return layouts.from_baskets(source), "baskets"


def _read_files(sources: Sequence[Any], reading: Reading) -> tuple[Store, str]:
    reading.refuse("a file", "columns")
    stores, kinds = [], []
    for source in sources:
        with opened(source) as file:
            store, kind = _read_file(file, reading)
        stores.append(store)
        kinds += [] if kind in kinds else [kind]
    if kinds == ["a store"]:
        reading.refuse("a store", "layout", *_COLUMN_OPTIONS, *_FILE_OPTIONS)
    name = file.name if len(sources) == 1 else plural(len(sources), "file")
    if not any(map(len, stores)) and kinds != ["a store"]:
        raise DataError(f"found no baskets in {name}: check the file, and the columns named")
    return merged(stores), f"{name} as {' and '.join(kinds)}"


def _read_file(file: File, reading: Reading) -> tuple[Store, str]:
    if file.starts_with(MAGIC) or file.extension == ".bitmine":
        with files.explained("read", file.name):
            return from_bytes(file.path.read_bytes(), file.name), "a store"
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
        reading.left_out["as the header"] += len(list(islice(rows, bool(reading.header))))
        return layouts.from_baskets((cells for _, cells in rows), from_text=format == "text"), layout
    with formats.table_of(file, reading, reading.named, layout) as table:
        return layouts.from_table(table, layout, reading), layout


def _layout(reading: Reading) -> str | None:
    return reading.layout or ("lines" if reading.basket or reading.item is not None else None)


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
