"""Results as lines of text. Each label is spelled once, and a kernel joins the pieces."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import BinaryIO, NamedTuple

import numpy as np
import orjson

from bitmine.arrays import Array, offsets_of
from bitmine.batch import Batch
from bitmine.compiled import kernel
from bitmine.compiled.lanes import load, store
from bitmine.errors import OptionError
from bitmine.labels import Label
from bitmine.terminal import printable
from bitmine.writers.table import Columns, Export, Lists, Table, has_blanks

AHEAD = 4
SLACK = 64  # pieces are copied in whole vectors


class Pieces(NamedTuple):
    """Byte strings, as spans of one buffer that ends in slack."""

    text: Array
    starts: Array
    ends: Array


def write(export: Export, file: BinaryIO) -> None:
    """The format `baskets` is `fimi` without counts."""
    columns, format = export.empty.columns(), export.format
    names, literals = _layout(columns, format)
    header = f"{','.join(names)}\n".encode() if format == "csv" else b""
    kinds = {column.named for column in map(columns.get, names) if isinstance(column, Lists)}
    spellers = {named: _Speller(export.empty.words(named).tolist(), format, named) for named in kinds}

    def cells(column: Lists | Array) -> Pieces:
        return spellers[column.named].lists(column.sets) if isinstance(column, Lists) else _numbers(column, format)

    def render(chunk: Table) -> Array:
        columns = chunk.columns()
        return _lines(literals, [cells(columns[name]) for name in names])

    for lines in _in_background(render, export.chunks()):
        file.writelines((header, lines.data))
        header = b""
    file.write(header)


def write_text(tables: Iterable[Table], empty: Table, file: BinaryIO, format: str) -> None:
    write(Export(tables, empty, format), file)


def _in_background(render: Callable[[Table], Array], chunks: Iterable[Table]) -> Iterator[Array]:
    """`map` on two threads, a few chunks ahead of the writing."""
    pending: deque[Future[Array]] = deque()
    with ThreadPoolExecutor(2, "bitmine") as pool:
        for chunk in chunks:
            pending.append(pool.submit(render, chunk))
            while pending and (len(pending) > AHEAD or pending[0].done()):
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _layout(columns: Columns, format: str) -> tuple[list[str], list[bytes]]:
    """The columns of a line, and the fixed text before, between and after their cells."""
    if format == "baskets":
        return ["items"], [b"", b"\n"]
    if format == "fimi":
        if "items" not in columns:
            raise OptionError("the fimi format holds only itemsets: use csv, jsonl or parquet")
        return ["items", "count"], [b"", b" (", b")\n"]
    cell = '"[\0]"' if format == "csv" else "[\0]"
    cells = {name: cell if isinstance(column, Lists) else "\0" for name, column in columns.items()}
    if format == "csv":
        line = ",".join(cells.values())
    else:
        line = "{" + ",".join(f'"{name}":{cell}' for name, cell in cells.items()) + "}"
    return list(columns), f"{line}\n".encode().split(b"\0")


class _Speller:
    def __init__(self, items: Sequence[Label], format: str, named: bool) -> None:
        self._items, self._format, self._named = items, format, named
        spelled = map(str, items) if items and isinstance(items[0], int) else map(self._spell, map(str, items))
        separator = "," if format in ("csv", "jsonl") else " "
        text = np.frombuffer("\0".join([*spelled, " " * SLACK]).encode(), np.uint8).copy()  # no spelling has a zero
        marks = np.flatnonzero(text == 0)
        text[marks] = ord(separator)
        self._labels = Pieces(text, np.append(0, marks + 1)[:-1], marks + 1)
        self._refused = self._labels.starts == marks

    def _spell(self, item: str) -> str:
        if self._format == "fimi":
            return item if item.isprintable() and " " not in item else ""
        plain = printable(item) == item if self._named else item.isprintable()
        text = json.dumps(item, ensure_ascii=not plain)
        return text.replace('"', '""') if self._format == "csv" else text

    def lists(self, sets: Batch) -> Pieces:
        for item in sets.members[self._refused[sets.members]][:1] if self._refused.any() else ():
            raise OptionError(
                f"the fimi format can't hold {self._items[item]!r}, which has white space or control "
                "characters: use csv, jsonl or parquet"
            )
        text, starts, ends = _join(self._labels, sets.members.astype(np.int32), sets.offsets)
        return Pieces(text, starts, ends - 1)  # without the last separator


def _numbers(values: Array, format: str) -> Pieces:
    """JSON has `null` for both a blank and infinity. CSV has nothing, and `inf`."""
    blanks = has_blanks(values)
    array = orjson.dumps(values.tolist() if blanks else np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    if format == "csv" and not np.isfinite(np.asarray(values)).all():
        array = array.replace(b"null", b"inf")
    text = np.frombuffer(array, np.uint8)
    marks = np.concatenate([[0], np.flatnonzero(text == ord(",")), [len(text) - 1]])
    starts, ends = marks[:-1] + 1, marks[1:]
    return Pieces(text, starts, np.where(np.ma.getmask(values), starts, ends) if blanks and format == "csv" else ends)


def _pieces(strings: Sequence[bytes]) -> Pieces:
    offsets = offsets_of(list(map(len, strings)))
    return Pieces(np.frombuffer(bytearray().join([*strings, bytes(SLACK)]), np.uint8), offsets[:-1], offsets[1:])


def _lines(literals: list[bytes], columns: list[Pieces]) -> Array:
    """Each row's cells, set between the literals."""
    rows, parts = len(columns[0].starts), [*columns, _pieces(literals)]
    shifts = offsets_of([len(part.text) for part in parts])
    pieces = Pieces(
        np.concatenate([part.text for part in parts]),
        np.concatenate([part.starts + shift for part, shift in zip(parts, shifts, strict=False)]),
        np.concatenate([part.ends + shift for part, shift in zip(parts, shifts, strict=False)]),
    )
    picks = np.empty((rows, 2 * len(columns) + 1), np.int32)
    picks[:, 0::2] = rows * len(columns) + np.arange(len(literals))
    picks[:, 1::2] = np.arange(rows * len(columns), dtype=np.int32).reshape(-1, rows).T
    size = sum(len(column.text) for column in columns) + rows * sum(map(len, literals))
    return _join(pieces, picks.ravel(), np.array([0, picks.size]), size).text[:-SLACK]


def _join(pieces: Pieces, picks: Array, offsets: Array, size: int | None = None) -> Pieces:
    """For each run of `picks`, those pieces as one. `size` is a bound on the bytes in all."""
    if size is None:
        sizes = pieces.ends - pieces.starts
        size = len(picks) * int(sizes.max()) if sizes.max() <= 16 else int(sizes[picks].sum())
    text, ends = np.empty(size + SLACK, np.uint8), np.zeros(len(offsets), np.int64)
    _copy_pieces(pieces, picks, offsets, text, ends)
    return Pieces(text[: ends[-1] + SLACK], ends[:-1], ends[1:])


@kernel
def _copy_pieces(pieces: Pieces, picks: Array, offsets: Array, text: Array, ends: Array) -> None:
    end = 0
    for run in range(len(offsets) - 1):
        for at in range(offsets[run], offsets[run + 1]):
            start, copied = pieces.starts[picks[at]], 0
            size = pieces.ends[picks[at]] - start
            while copied < size:
                store(text, end + copied, load(pieces.text, start + copied))
                copied += SLACK
            end += size
        ends[run + 1] = end
