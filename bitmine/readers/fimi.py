"""FIMI text: a basket to a line, with white space between items. SPMF adds headers that name the items."""

from __future__ import annotations

import re
from itertools import chain

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import Coder, Label, coded
from bitmine.readers.lines import MAX_LINES, Lines, check_limit
from bitmine.readers.reading import EMPTY, Reading
from bitmine.readers.source import File

_SPMF_HEADER = re.compile(r"^@(?:ITEM=(\d+)=(.*)|[A-Z_]+(?:=.*)?)[ \t]*(?:\n|\Z)", re.MULTILINE)
_SPMF_REMARK = re.compile(r"^[#%@].*", re.MULTILINE)
_NOT_INTEGER = re.compile(r"(?<!\S)(?!-?[0-9]+(?!\S))\S+")
_NOT_SPMF_ITEM = re.compile(r"(?<!\S)(?![0-9]+(?!\S))\S+")


class NotFimi(DataError):
    """The text holds more than integers, so its layout can't be inferred."""


def read_fimi(file: File, reading: Reading) -> Lines:
    """Unless the caller chose this layout, only integers pass."""
    spmf = _SPMF_HEADER.search(file.head(reading)) is not None
    names: dict[Label, str] = {}
    coder, codes, lengths, line, size = Coder(), [np.empty(0, np.int32)], [np.empty(0, np.int64)], 1, 0
    for chunk in file.chunks(reading):
        if spmf:
            names |= {int(item): name.strip() for item, name in _SPMF_HEADER.findall(chunk) if item}
            chunk, remarks = _SPMF_REMARK.subn("", chunk)
            reading.left_out[EMPTY] -= remarks
        parsed = _plain_integers(chunk, coder)
        if parsed is None and (spmf or reading.options["layout"] is None):
            _check_integers(file, chunk, line, spmf)
        some, per_line = parsed or _words(chunk, coder)
        codes.append(some)
        lengths.append(per_line[per_line > 0])
        reading.left_out[EMPTY] += len(per_line) - len(lengths[-1])
        line, size = line + len(per_line), size + len(some)
        check_limit("order lines", size, MAX_LINES)
    has_words = str in set(map(type, coder))
    values = list(map(str, coder) if has_words else coder)
    sizes, items = np.concatenate(lengths), coded(np.concatenate(codes), values, from_text=has_words)
    del codes
    names = {item: name for item in items.labels if (name := names.get(item))} if names else {}
    return Lines(len(sizes), np.arange(len(sizes), dtype=np.int32).repeat(sizes), items, names=names)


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


def _plain_integers(chunk: str, coder: Coder) -> tuple[Array, Array] | None:
    """As `_words`, several times faster, if every item is a plain integer that is not negative."""
    text = b" " + chunk.removesuffix("\n").encode("ascii", "replace") + b"\n"
    if text.translate(None, b"0123456789 \t\n") or _has_leading_zero(text):
        return None
    numbers = np.fromstring(text.replace(b"\n", b" -1 "), np.int64, sep=" ")
    if numbers.max() >= 10**18:  # it may have been cut down to fit
        return None
    ends = numbers < 0
    return coder.codes_of_numbers(numbers[~ends]), np.diff(np.flatnonzero(ends), prepend=-1) - 1


def _has_leading_zero(text: bytes) -> bool:
    """Among digits and white space."""
    characters, zero = np.frombuffer(text, np.uint8), ord("0")
    return bool(((characters[:-2] < zero) & (characters[1:-1] == zero) & (characters[2:] >= zero)).any())
