"""Open saved stores, have the readers read all else, and say what was found."""

from collections.abc import Sequence
from typing import Any

from bitmine import files
from bitmine.errors import DataError
from bitmine.machine import collection_paused
from bitmine.readers.lines import Lines
from bitmine.readers.read import read_file, read_memory
from bitmine.readers.reading import Reading
from bitmine.readers.source import File, are_files, is_file, opened
from bitmine.store.build import build
from bitmine.store.contents import Contents, from_bytes
from bitmine.store.derive import merged
from bitmine.store.format import MAGIC
from bitmine.terminal import log, plural


def load(source: Any, reading: Reading, quiet: bool = False) -> Contents:
    with collection_paused():
        if is_file(source) or are_files(source):
            part, found = _from_files([source] if is_file(source) else source, reading)
        else:
            part, found = (source, "a store") if isinstance(source, Contents) else read_memory(source, reading)
        if isinstance(part, Contents):
            reading.refuse("a store", *reading.options.keys() - {"progress"})
        store = part if isinstance(part, Contents) else build(part)
    reasons = [f"{plural(rows, 'row')} {reason}" for reason, rows in reading.left_out.items() if rows > 0]
    left_out = f"; left out {', '.join(reasons)}" if reasons else ""
    if not quiet:
        log.info(f"read {found}: {plural(store.size, 'basket')}, {plural(len(store.items), 'item')}{left_out}")
    return store


def _from_files(sources: Sequence[Any], reading: Reading) -> tuple[Contents | Lines, str]:
    parts, kinds = [], []
    for source in sources:
        with opened(source) as file:
            part, kind = _from_file(file, reading)
        parts.append(part)
        kinds += [] if kind in kinds else [kind]
    name = file.name if len(sources) == 1 else plural(len(sources), "file")
    if not any(part.size for part in parts) and kinds != ["a store"]:
        raise DataError(f"found no baskets in {name}: check the file, and the columns named")
    if len(parts) > 1:
        part = merged([part.lines() if isinstance(part, Contents) else part for part in parts])
    return part, f"{name} as {' and '.join(kinds)}"


def _from_file(file: File, reading: Reading) -> tuple[Contents | Lines, str]:
    if file.starts_with(MAGIC) or file.extension == ".bitmine":
        with files.explained("read", file.name):
            return from_bytes(file.path.read_bytes(), file.name), "a store"
    return read_file(file, reading)
