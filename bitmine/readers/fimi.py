"""FIMI text: a basket to a line, with white space between items. SPMF adds headers that name the items."""

from __future__ import annotations

import re
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import Coder, Column, Label, coded, ranked
from bitmine.readers.digits import plain_integers
from bitmine.readers.lines import MAX_LINES, Lines, check_limit
from bitmine.readers.reading import EMPTY, Reading
from bitmine.readers.source import File

_SPMF_HEADER = re.compile(r"^@(?:ITEM=(\d+)=(.*)|[A-Z_]+(?:=.*)?)[ \t]*(?:\n|\Z)", re.MULTILINE)
_REMARK = re.compile(r"^[#%@].*", re.MULTILINE)
_UTILITIES = re.compile(r"^([\d \t]+):[ \t]*(-?[\d.]+)[ \t]*:([-\d. \t]+)(?::[\d \t]+)?$", re.MULTILINE)
_NOT_INTEGER = re.compile(r"(?<!\S)(?!-?[0-9]+(?!\S))\S+")
_NOT_SPMF_ITEM = re.compile(r"(?<!\S)(?![0-9]+(?!\S))\S+")


class _Dialect(NamedTuple):
    has_headers: bool
    has_utilities: bool


class NotFimi(DataError):
    """The text holds more than integers, so its layout can't be inferred."""


def read_fimi(file: File, reading: Reading) -> Lines:
    """Unless the caller chose this layout, only integers pass. Only among integers do SPMF's marks mean anything."""
    head, left_out = file.head(reading), reading.left_out.copy()
    rest = _REMARK.sub("", head) if _has_remarks(head) else head
    _refuse_sequences(file, rest)
    dialect = _Dialect(_SPMF_HEADER.search(head) is not None, _has_utilities(rest))
    try:
        lines = _read(file, reading, dialect)
        if lines.size or dialect.has_headers or not head.strip():
            return lines
        raise NotFimi(f"{file.name} holds no integers")  # so its lines are no remarks
    except NotFimi:
        if reading.options["layout"] is None:
            raise
    reading.left_out = left_out
    return _read(file, reading, None)


def _has_remarks(text: str) -> bool:
    return "#" in text or "%" in text or "@" in text


def _refuse_sequences(file: File, head: str) -> None:
    rows = [line.split() for line in head.splitlines() if line.strip()] if "-2" in head else []
    if rows and all(row[-1] == "-2" for row in rows) and any("-1" in row for row in rows):
        raise DataError(
            f"{file.name} holds sequences, in which -1 ends an itemset and -2 a sequence, and bitmine mines baskets. "
            'If those are items, set `layout` "baskets" and `separator` " "'
        )


def _has_utilities(head: str) -> bool:
    """Whether lines are items, their total utility, and one utility for each, as `1 3:9:4 5`. 12:30:45 is a word."""
    rows = [_UTILITIES.fullmatch(line) for line in head.splitlines() if line.strip()] if ":" in head else []
    parts = [(row[1].split(), row[2], row[3].split()) for row in rows if row]
    if len(parts) < len(rows) or any(len(items) != len(each) for items, _, each in parts):
        return False
    return any(len(items) > 1 or each == [total] for items, total, each in parts)


def _read(file: File, reading: Reading, dialect: _Dialect | None) -> Lines:
    """Without a `dialect`, any word is an item."""
    names: dict[Label, str] = {}
    pieces: list[tuple[Array, bool]] = []  # each of numbers, or else of the coder's codes
    coder, lengths, line, size = Coder(), [np.empty(0, np.int64)], 1, 0
    for chunk in file.chunks(reading):
        if dialect and _has_remarks(chunk):
            names |= {int(item): name.strip() for item, name in _SPMF_HEADER.findall(chunk) if item}
            chunk, remarks = _REMARK.subn("", chunk if chunk.endswith("\n") else f"{chunk}\n")
            reading.left_out[EMPTY] -= remarks
            reading.left_out["of remarks"] += 0 if dialect.has_headers else remarks
        if dialect and dialect.has_utilities:
            chunk = _UTILITIES.sub(r"\1", chunk)
        parsed = plain_integers(chunk)
        if parsed is None and dialect:
            _check_integers(file, chunk, line, dialect.has_headers)
        some, per_line = parsed or _words(chunk, coder)
        pieces.append((some, parsed is not None))
        lengths.append(per_line[per_line > 0])
        reading.left_out[EMPTY] += len(per_line) - len(lengths[-1])
        line, size = line + len(per_line), size + len(some)
        check_limit("order lines", size, MAX_LINES)
    sizes, items = np.concatenate(lengths), _items(pieces, coder)
    del pieces
    names = {item: name for item in items.labels if (name := names.get(item))} if names else {}
    return Lines(len(sizes), np.arange(len(sizes), dtype=np.int32).repeat(sizes), items, names=names)


def _items(pieces: list[tuple[Array, bool]], coder: Coder) -> Column:
    if not coder:
        distinct, ranks = ranked(np.concatenate([np.empty(0, np.uint8), *(some for some, _ in pieces if len(some))]))
        return Column(ranks, distinct.tolist())
    codes = np.concatenate([coder.codes_of_numbers(some) if plain else some for some, plain in pieces])
    return coded(codes, list(map(str, coder)), from_text=True)


def _check_integers(file: File, chunk: str, first_line: int, spmf: bool) -> None:
    if word := (_NOT_SPMF_ITEM if spmf else _NOT_INTEGER).search(chunk):
        line = first_line + chunk.count("\n", 0, word.start())
        found = f"{file.name}, line {line}: {word[0][:40]!r} is not"
        if spmf:
            raise DataError(f"{found} an item number: of SPMF's formats, bitmine reads plain transactions")
        raise NotFimi(f"{found} an integer")


def _words(chunk: str, coder: Coder) -> tuple[Array, Array]:
    """The items' codes, and the number of items on each line."""
    rows = [line.split() for line in chunk.removesuffix("\n").split("\n")]
    return coder.codes(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.int64)
