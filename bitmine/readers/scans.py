"""The sources that DuckDB scans: order lines in CSV, Parquet, its own databases, and Arrow streams."""

from __future__ import annotations

import codecs
import glob
import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bitmine.errors import DataError
from bitmine.machine import address_space_left
from bitmine.readers import delimited
from bitmine.readers.database import identifier, literal, scanning
from bitmine.readers.grid import under_header
from bitmine.readers.reading import EMPTY, Reading
from bitmine.readers.source import File, scratch_folder
from bitmine.readers.sql import LEAST_MEMORY, MOST_BLANK_ROWS, SqlTable
from bitmine.readers.table import Table, chosen_table

if TYPE_CHECKING:
    from arro3.core.types import ArrowStreamExportable
    from duckdb import DuckDBPyConnection as Connection

_NO_QUOTE_OR_BREAK = bytes(set(range(256)) - set(b'"\n'))


@contextmanager
def csv_table(file: File, reading: Reading, separator: str) -> Iterator[Table]:
    """Line breaks within quotes are left to the standard library, as is a process that is short of address space.

    DuckDB's threads may begin at such a break and invent rows. On one thread, it drops all after an unclosed quote.
    """
    with scratch_folder() as folder:
        path = _plain_text(file, reading, separator, folder) if address_space_left() > LEAST_MEMORY else None
        if path is None:
            rows = delimited.rows_of(file, reading, separator)
            yield under_header(file.name, rows, reading, reading.named, separator, "lines")
            return
        with scanning(file.name, LEAST_MEMORY) as db:
            table = _scanned_text(db, path, file, reading, separator)
            yield table
            reading.left_out[EMPTY] += table.rejected


def _scanned_text(db: Connection, path: Path, file: File, reading: Reading, separator: str) -> SqlTable:
    """Read strictly, as text, with the dialect given: DuckDB's own guesses can drop or merge rows."""
    empty, head = reading.left_out[EMPTY], delimited.first_rows(file.head(reading), separator)
    grid = under_header(file.name, head, reading, reading.named, separator, "lines")
    reading.left_out[EMPTY] = empty  # the scan counts them
    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(len(grid.names)))
    db.execute(
        f"CREATE VIEW source AS FROM read_csv({_pattern(path)}, "
        "auto_detect = false, compression = 'none', hive_partitioning = false, "
        f"header = false, skip = {grid.header_line}, delim = {literal(separator)}, quote = '\"', "
        f"escape = '\"', new_line = '\\n', columns = {{{columns}}}, strict_mode = true, store_rejects = true, "
        f"rejects_limit = {MOST_BLANK_ROWS})"
    )
    return SqlTable(db, file.name, grid.names, reading, ordered=False, separator=separator)


def _plain_text(file: File, reading: Reading, separator: str, folder: Path) -> Path | None:
    """The text as DuckDB needs it, unless it has a line break within quotes.

    DuckDB wants UTF-8 with one kind of line end, and passes over the end of a truncated archive.
    """
    if reading.options["encoding"] is None and file.starts_with(file.head(reading).encode()):
        for block in file.raw_blocks():
            if b"\r" in block or (codecs.BOM_UTF8[:1] in block and codecs.BOM_UTF8 in block):
                break
            if _leaves_quote_open(block, separator):
                return None
        else:
            return file.path
    with open(folder / "plain.csv", "wb") as copy, closing(file.chunks(reading)) as chunks:
        for block in map(str.encode, chunks):
            if _leaves_quote_open(block, separator):
                return None
            copy.write(block)
    return folder / "plain.csv"


def _leaves_quote_open(lines: bytes, separator: str) -> bool:
    """Whether some line has an odd number of quotes, which is quick to see, and not just for an inch mark."""
    marks = lines.translate(None, _NO_QUOTE_OR_BREAK) if b'"' in lines else b""
    if 2 * marks.count(b'""') == marks.count(b'"'):
        return False
    opening = rb'"(?<![^\n %s]")' % re.escape(separator.encode())
    return re.search(opening + rb'(?:[^"\n]++|"")*+(?:\n|\Z)', lines) is not None


@contextmanager
def parquet_table(file: File, reading: Reading, ordered: bool) -> Iterator[Table]:
    """The parts of a folder are one table, and a folder such as `shop=A` gives them a column."""
    paths = f"[{', '.join(map(_pattern, file.parts or [file.path]))}]"
    keys = {tuple(part.partition("=")[0] for part in path.parts[:-1] if "=" in part) for path in file.parts}
    scan = f"read_parquet({paths}, union_by_name = true, hive_partitioning = {len(keys) == 1})"
    with scanning(file.name, LEAST_MEMORY) as db:
        table = _viewed(db, scan, file.name, reading, ordered)
        notes = db.execute(f"SELECT decode(value) FROM parquet_kv_metadata({paths}) WHERE key = 'pandas' LIMIT 1")
        table.index_names = [name for (note,) in notes.fetchall() for name in json.loads(note).get("index_columns", ())]
        wide = db.execute(f"SELECT name FROM parquet_schema({paths}) WHERE precision > 38")
        table.rounded = {name for (name,) in wide.fetchall()}
        fine = db.execute(f"SELECT name FROM parquet_schema({paths}) WHERE logical_type LIKE '%NanoSeconds%'")
        table.in_nanoseconds = {name for (name,) in fine.fetchall()}
        yield table


@contextmanager
def duckdb_table(file: File, reading: Reading, ordered: bool) -> Iterator[Table]:
    """A view in the file is someone else's SQL, so it gets to no other file."""
    with scanning(file.name, LEAST_MEMORY) as db:
        db.execute(f"ATTACH {literal(str(file.path.resolve()))} AS given (TYPE duckdb, READ_ONLY)")
        db.execute("SET enable_external_access = false")
        listing = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = 'given'"
        tables = {".".join(row).removeprefix("main."): row for row in db.execute(f"{listing} ORDER BY ALL").fetchall()}
        path = map(identifier, tables[chosen_table(file.name, tables, reading.options["table"])])
        yield _viewed(db, f"given.{'.'.join(path)}", file.name, reading, ordered)


@contextmanager
def stream_table(name: str, stream: File | ArrowStreamExportable, reading: Reading, ordered: bool) -> Iterator[Table]:
    """A stream can be read only once, so it is copied, to the temporary folder if it is large."""
    from arro3.core import RecordBatchReader
    from arro3.io import read_ipc, read_ipc_stream

    with scanning(name, LEAST_MEMORY) as db:
        try:
            if isinstance(stream, File):
                stream = (read_ipc if stream.starts_with(b"ARROW1") else read_ipc_stream)(stream.path)
            reader = RecordBatchReader.from_arrow(stream)
        except Exception as error:  # whichever library made the stream
            raise DataError(f"can't read {name} as an Arrow table ({error}): check it") from error
        note = reader.schema.metadata.get(b"pandas", b"{}")
        db.from_arrow(reader.__arrow_c_stream__()).create("copied")
        table = _viewed(db, "copied", name, reading, ordered)
        table.index_names = json.loads(note).get("index_columns", ())
        yield table


def _viewed(db: Connection, scan: str, name: str, reading: Reading, ordered: bool) -> SqlTable:
    names = db.sql(f"FROM {scan}").columns
    db.execute(f"CREATE VIEW source({', '.join(f'c{at}' for at in range(len(names)))}) AS FROM {scan}")
    return SqlTable(db, name, names, reading, ordered)


def _pattern(path: Path) -> str:
    """DuckDB takes a path as a pattern."""
    return literal(glob.escape(str(path.absolute())))
