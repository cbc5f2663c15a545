"""Rows that come with the names of their columns: from JSON, from mappings, and from database cursors."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from typing import Any

from bitmine.errors import DataError, a_few
from bitmine.labels import listed
from bitmine.readers.database import identifier
from bitmine.readers.grid import Grid
from bitmine.readers.reading import Reading
from bitmine.readers.source import File
from bitmine.readers.table import Table, chosen_table, plain

Records = Callable[[], Iterable[Any]]  # gives them anew each time


def record_table(name: str, records: Records) -> Table:
    """A first pass finds the columns, since a record may lack some."""
    names: dict[object, object] = {}
    for number, record in enumerate(records(), 1):
        if not isinstance(record, Mapping):
            raise DataError(f"{name}, record {number}: {record!r:.60} has no names for its values, as the others do")
        names |= record
    return _numbered(name, list(names), (list(map(record.get, names)) for record in records()))


def _numbered(name: str, names: list[object], rows: Iterable[Sequence[object]]) -> Table:
    table = Grid(name, names, enumerate(rows, 1), from_text=False, ragged=False)
    table.unit = "row"
    return table


def cursor_table(name: str, cursor: Any) -> Table:
    if not cursor.description:
        raise DataError(f"{name} has no rows to give: run a query on it first")
    rows = chain.from_iterable(iter(lambda: cursor.fetchmany(1 << 12) or None, None))
    plain_rows = (list(row.values()) if isinstance(row, dict) else row for row in rows)
    return _numbered(name, [column[0] for column in cursor.description], plain_rows)


@contextmanager
def sqlite_table(source: File | sqlite3.Connection, reading: Reading) -> Iterator[Table]:
    name = source.name if isinstance(source, File) else "the database"
    try:
        with ExitStack() as stack:
            if isinstance(source, File):
                address = f"{source.path.resolve().as_uri()}?mode=ro"
                source = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            cursor = source.cursor()
            cursor.row_factory = None
            listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            table = chosen_table(name, [title for (title,) in cursor.execute(listing)], reading.options["table"])
            yield cursor_table(name, cursor.execute(f"SELECT * FROM {identifier(table)}"))
    except sqlite3.Error as error:
        raise DataError(f"can't read {name} as a SQLite database ({error}): check the file") from error


def json_document(file: File, reading: Reading) -> object:
    """What the file holds. JSON Lines are `Records`, as they need not fit in memory."""

    def lines() -> Iterator[object]:
        before = 0
        for chunk in file.chunks(reading):
            yield from _loaded_lines(chunk.split("\n"), file, before)
            before += chunk.count("\n")

    head = file.head(reading)
    if _has_lines(head) or (file.extension in (".jsonl", ".ndjson") and not re.match(r"\s*\[\s*\{", head)):
        return lines
    return _loaded("".join(file.chunks(reading)), file, 0)


def _has_lines(head: str) -> bool:
    first, _, rest = head.strip().partition("\n")
    try:
        return isinstance(json.loads(first), list | dict) if rest else False
    except (ValueError, RecursionError):
        return False


def _loaded_lines(lines: list[str], file: File, before: int) -> list[object]:
    """As one list, which is several times faster. One by one, they show which is at fault."""
    filled = list(filter(str.strip, lines))
    with suppress(DataError):
        if len(records := _loaded(f"[{','.join(filled)}]", file, before)) == len(filled):
            return records
    return [_loaded(line, file, number) for number, line in enumerate(lines, before) if line.strip()]


def _loaded(text: str, file: File, lines_before: int) -> Any:
    try:
        return _trimmed(json.loads(text)) if '" ' in text or re.search(r' "[,:\]}\s]', text) else json.loads(text)
    except (ValueError, RecursionError) as error:
        line = lines_before + min(getattr(error, "lineno", 1), text.rstrip().count("\n") + 1)
        raise DataError(
            f"{file.name}, line {line}: not valid JSON ({getattr(error, 'msg', error)}): mend it"
        ) from error


def _trimmed(value: object) -> object:
    """Without spaces around any text, as the cells of other files are."""
    if isinstance(value, dict):
        return {key.strip(): _trimmed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_trimmed, value))
    return value.strip() if isinstance(value, str) else value


def json_records(name: str, document: object, reading: Reading) -> Records:
    """The records, or the baskets, of a document."""
    if isinstance(document, dict):
        document = _unwrapped(name, document, reading)
    else:
        reading.refuse("JSON that is one list", "table")
    if not callable(document) and not isinstance(document, list):
        raise DataError(f"{name} holds {document!r:.60}: give JSON with a list of records or of baskets")
    return document if callable(document) else lambda: document


def _unwrapped(name: str, document: dict[str, Any], reading: Reading) -> object:
    """An object holds lists of records under their names, or is a frame as pandas saves it, or is one record."""
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(_is_list_of(row, len(names)) for row in rows):
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    tables = [
        key for key, rows in document.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict | list)
    ]
    is_named = bool(reading.named) and set(map(plain, reading.named)) <= set(map(plain, document))
    if reading.given("table") or (tables and not is_named):
        return document[chosen_table(name, tables, reading.options["table"])]
    columns = list(document.values())
    if columns and all(isinstance(column, dict) for column in columns):
        index = dict.fromkeys(chain.from_iterable(columns))
        return [{key: column.get(at) for key, column in document.items()} for at in index]
    if is_named and all(_is_list_of(column, len(listed(columns[0]))) for column in columns):
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    if is_named:
        return [document]
    raise DataError(f"{name} is a JSON object with the keys {a_few(document)}: give a list of records or of baskets")


def _is_list_of(value: object, length: int) -> bool:
    return isinstance(value, list) and len(value) == length
