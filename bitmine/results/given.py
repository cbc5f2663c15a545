"""Itemsets that a caller brings: a result, a file or a frame of one, or collections of items."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bitmine import files
from bitmine.batch import Batch
from bitmine.errors import DataError, OptionError
from bitmine.readers.reading import Reading
from bitmine.readers.source import is_file
from bitmine.results.itemsets import Itemsets
from bitmine.results.rules import Rules
from bitmine.store.load import load
from bitmine.store.store import Store
from bitmine.writers import about, output, parts

_COUNT = re.compile(r"\(\d+\) *$", re.MULTILINE)


def as_itemsets(source: object) -> Itemsets:
    """The readers take each set for a basket."""
    if isinstance(source, Itemsets):
        return source
    if isinstance(source, Rules):
        raise OptionError("give itemsets, not rules: those that the rules came from will do")
    sources = files.identities(source) if isinstance(source, str | Path) else frozenset()
    source, options = _how_to_read(source)
    reading = Reading(options)
    store = Store(load(source, reading, quiet=True), sources | frozenset(reading.sources))
    sets = Batch.of_lines(len(store), store.all_tids(), np.arange(len(store.items)).repeat(store.counts))
    for row in np.flatnonzero(sets.lengths == 0)[:1]:
        raise DataError(f"set {row + 1:,} has no items: leave it out")
    return Itemsets(store, sets, {})


def _how_to_read(source: Any) -> tuple[object, Mapping[str, object]]:
    column = {"layout": "baskets", "item": "items"}
    if not is_file(source):
        if not hasattr(source, "columns"):
            return source, {}
        cells = source["items"] if "items" in getattr(source, "column_names", source.columns) else []
        as_text = len(cells) and isinstance(next(iter(cells)), str)  # as a frame read back from CSV has them
        return source, {**column, "item_separator": "list" if as_text else None}
    if isinstance(source, io.IOBase) or source == "-":
        return source, {**column, "item_separator": "list"}
    path = Path(source).expanduser()
    if path.is_dir():
        return parts.paths_in(path), column
    format = output.format_of(path)
    if format == "fimi":
        with files.explained("read", source):
            return io.StringIO(_COUNT.sub("", path.read_text("utf-8", "replace"))), {"layout": "fimi"}
    if format == "xlsx":
        return path, {**column, "sheet": 1, "item_separator": about.separator_in(path)}
    return path, {**column, "item_separator": "list" if format == "csv" else None}
