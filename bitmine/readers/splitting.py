"""Cells of text that hold a whole basket each."""

from __future__ import annotations

import json
import re
from contextlib import suppress

import numpy as np

from bitmine.arrays import offsets_of, spans
from bitmine.errors import DataError, OptionError
from bitmine.labels import Column
from bitmine.readers.cells import Lists, lists_of

_WRITTEN_LIST = r"(?s)(frozenset\()?[\[({]\s*['\"\d].*[\])}]"
_STRING = r"""(?s)'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""


def split(column: Column, separator: str) -> Lists:
    """Each distinct cell is split once."""
    if not isinstance(separator, str):
        raise OptionError(f'`item_separator` must be text, such as "," or "list", not {separator!r}')
    cells = [*map(str, column.labels), ""]  # the last stands for a blank
    if separator == "list":
        distinct = lists_of(map(_parsed, cells))
    else:
        separator = {"tab": "\t", "\\t": "\t"}.get(separator, separator)
        distinct = lists_of((cell.split(separator) if separator else [cell] for cell in cells), from_text=True)
    lengths = distinct.lengths[column.codes]
    places = spans(offsets_of(distinct.lengths)[:-1][column.codes], lengths)
    return Lists(lengths, Column(distinct.items.codes[places], distinct.items.labels))


def _parsed(cell: str) -> object:
    import ast

    found: object = None if cell else []
    with suppress(ValueError, RecursionError):
        found = json.loads(cell)
    # Python would join the neighbours in NumPy's ['tea' 'jam'] into one word.
    if found is None and not re.search(r"'\s*'", re.sub(_STRING, "'", cell)):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            found = ast.literal_eval(cell.removeprefix("frozenset").strip())
    if not isinstance(found, list | tuple | set):
        raise DataError(f"{cell!r:.80} is not a JSON or Python list: mend it, or give another `item_separator`")
    return found


def refuse_lists(source: str, items: Column) -> None:
    """For data in which no basket has a second cell."""
    sample = items.codes[:: len(items.codes) // 1000 + 1]
    cells = [str(items.labels[code]) for code in np.sort(sample).tolist()]
    lists = [cell for cell in cells if re.search(r"\S\s*[,;|]\s*\S", cell) or re.fullmatch(_WRITTEN_LIST, cell)]
    if 2 * len(lists) > len(cells):
        raise DataError(
            f"{source}: every basket has one cell, and most look like lists, such as {lists[0]!r:.80}. Give the "
            '`item_separator`: a mark such as ",", or "list" for JSON and Python lists, or "" if each cell is one item'
        )
