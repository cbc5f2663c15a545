"""Open saved stores, have the readers read all else, and say what was found."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from bitmine import files
from bitmine.errors import DataError, OptionError, a_few
from bitmine.labels import BLANK
from bitmine.machine import collection_paused
from bitmine.readers.doubts import warn_of_lookalikes, warn_of_total
from bitmine.readers.folders import files_of
from bitmine.readers.lines import Lines
from bitmine.readers.read import read_files, read_memory
from bitmine.readers.reading import Reading
from bitmine.readers.source import File, sources_in
from bitmine.store.build import build
from bitmine.store.contents import Contents
from bitmine.store.derive import merged
from bitmine.store.format import MAGIC
from bitmine.store.sections import from_bytes
from bitmine.terminal import log, plural

_STORE = "a store"


class _Found(NamedTuple):
    data: Contents | Lines
    source: str
    layout: str


def load(source: object, reading: Reading, quiet: bool = False) -> Contents:
    try:
        with collection_paused():
            found = _found(source, reading)
            store = found.data if isinstance(found.data, Contents) else build(found.data)
    except MemoryError:
        raise DataError(
            "there is too little memory to read the data: free some, raise the limit (as of ulimit -v), "
            "or read it in parts with `append`"
        ) from None
    if not quiet:
        log.info(_summary(found, store, reading))
        if isinstance(found.data, Lines):
            warn_of_lookalikes("items", store.items)
            warn_of_total(found.data)
    return store


def _found(source: object, reading: Reading) -> _Found:
    if sources := sources_in(source):
        with files_of(sources, reading) as opened:
            found = _from_files(opened, reading)
    else:
        found = (
            _Found(source, "data", _STORE) if isinstance(source, Contents) else _Found(*read_memory(source, reading))
        )
    if found.layout == _STORE:
        if reading.given("keep"):
            raise OptionError("`keep` chooses the rows of a source, and this is a store: use `where`")
        reading.refuse(_STORE, *(option for option in reading.options if option != "progress"))
    return found


def _from_files(opened: Sequence[File], reading: Reading) -> _Found:
    parts: list[tuple[Contents | Lines, str]] = []
    for are_stores, run in groupby(opened, lambda file: file.starts_with(MAGIC) or file.extension == ".bitmine"):
        some = list(run)
        parts += [(_opened(file), _STORE) for file in some] if are_stores else read_files(some, reading)
    name = opened[0].name if len(opened) == 1 else plural(len(opened), "file")
    layout = " and ".join(dict.fromkeys(layout for _, layout in parts))
    if not any(part.size for part, _ in parts) and layout != _STORE:
        cause = "`keep`" if reading.given("keep") else "the file"
        raise DataError(f"found no baskets in {name}: check {cause}, and the columns named")
    if len(parts) == 1:
        return _Found(parts[0][0], name, layout)
    return _Found(merged([part.lines() if isinstance(part, Contents) else part for part, _ in parts]), name, layout)


def _opened(file: File) -> Contents:
    with files.explained("read", file.name):
        return from_bytes(file.path.read_bytes(), file.name)


def _summary(found: _Found, store: Contents, reading: Reading) -> str:
    """The first basket shows at a glance whether a header or an id was taken for items."""
    sample = ""
    if isinstance(lines := found.data, Lines) and lines.size:
        codes = sorted(set(lines.items.codes[lines.baskets == 0].tolist()) - {BLANK})
        sample = f" (first basket: {a_few([lines.items.labels[code] for code in codes]) or 'empty'})"
    blank = f" ({reading.blank_baskets:,} empty, from blank rows)" if reading.blank_baskets else ""
    reasons = [f"{plural(rows, 'row')} {reason}" for reason, rows in reading.left_out.items() if rows > 0]
    sizes = f"{plural(store.size, 'basket')}{blank}, {plural(len(store.items), 'item')}"
    left_out = f"; left out {', '.join(reasons)}" if reasons else ""
    return f"read {found.source}{sample} as {found.layout}: {sizes}{left_out}"
