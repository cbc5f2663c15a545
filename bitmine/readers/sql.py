"""Large tables through DuckDB: it parses in parallel, and numbers the labels in bounded memory."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from arro3.core import RecordBatchReader

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.readers import delimited
from bitmine.readers.grid import under_header
from bitmine.readers.options import EMPTY, Reading
from bitmine.readers.source import File, scratch_folder
from bitmine.readers.table import Block, Table
from bitmine.store.build import MAX_LINES, check_limit
from bitmine.store.labels import BLANK, PLAIN_INTEGER, Column, coded, column_of
from bitmine.terminal import progress_bar

MEMORY_LIMIT = "1500MB"  # beyond it DuckDB spills to the temporary folder
MOST_BLANK_ROWS = 1_000_000  # rows of only white space, which DuckDB rejects and we forgive


class SqlTable(Table):
    """The view `source`, whose columns are c0, c1 and so on."""

    def __init__(self, db: Any, name: str, names: list[Any], reading: Reading, from_text: bool, ordered: bool) -> None:
        self.name, self.names, self.from_text = name, names, from_text
        self._db, self._reading, self._ordered = db, reading, ordered
        self.rejected = 0

    def values(self, position: int) -> list[Any]:
        return [value for (value,) in self._db.sql(f"SELECT c{position} FROM source").fetchall()]

    def first_rows(self, count: int) -> list[Any]:
        return self._db.sql(f"SELECT columns(*)::VARCHAR FROM source LIMIT {count}").fetchall()

    def blocks(self, positions: Sequence[int]) -> Iterator[Block]:
        [(size,)] = self._db.sql("SELECT count(*) FROM source").fetchall()
        columns = (column_of(self.values(position)) for position in positions)
        yield Block(size, columns, lambda row: f"{self.name}, row {row + 1}")

    def columns(self, positions: Sequence[int]) -> list[Column]:
        """In no particular order of rows, unless that was asked for."""
        if self._ordered:
            return super().columns(positions)
        distinct = list(dict.fromkeys(positions))
        with progress_bar(self._reading.progress, desc="numbering", total=len(distinct)) as bar:
            for position in distinct:
                size = self._number_labels(position)
                bar.update()
        check_limit("order lines", size, MAX_LINES)
        codes = self._codes(distinct, size)
        columns = {at: coded(codes.pop(0), self._labels(at), from_text=self.from_text) for at in distinct}
        return [columns[position] for position in positions]

    def _number_labels(self, position: int) -> int:
        """Number the distinct values as their labels will sort, and return the number of rows."""
        db = self._db
        db.execute(f"CREATE TABLE seen AS SELECT c{position} AS label, count(*) AS uses FROM source GROUP BY 1")
        if self.from_text:
            self._check_rejects()
        integer = f"regexp_full_match(label, '{PLAIN_INTEGER.pattern}')" if self.from_text else "false"
        [(size, integers)] = db.sql(f"SELECT sum(uses), bool_and({integer}) FROM seen").fetchall()
        order = "try_cast(label AS BIGINT)" if integers else "label"
        db.execute(
            f"CREATE TABLE labels{position} AS SELECT label, (row_number() OVER (ORDER BY {order}) - 1)::INTEGER "
            "AS code FROM seen WHERE label IS NOT NULL; DROP TABLE seen"
        )
        return size or 0

    def _check_rejects(self) -> None:
        rejects = self._db.sql("SELECT DISTINCT ON (line) line, csv_line, error_message FROM reject_errors ORDER BY 1")
        rows = rejects.fetchall()
        for number, (line, text, message) in enumerate(rows, 1):
            if text.strip(' \t\n",;|') or number == MOST_BLANK_ROWS:
                raise DataError(
                    f"{self.name}, line {line}: {message.strip().rstrip('.')}, in {text.strip()[:60]!r}: "
                    "mend the row, or check the quotes and the `separator`"
                )
        self.rejected = len(rows)

    def _codes(self, positions: Sequence[int], size: int) -> list[Array]:
        fields = ", ".join(f"coalesce(labels{at}.code, {BLANK})" for at in positions)
        joins = " ".join(f"LEFT JOIN labels{at} ON c{at} = labels{at}.label" for at in positions)
        codes, done = [np.empty(size, np.int32) for _ in positions], 0
        with progress_bar(self._reading.progress, desc="coding", total=size, unit=" lines", unit_scale=True) as bar:
            for batch in RecordBatchReader.from_arrow(self._db.sql(f"SELECT {fields} FROM source {joins}")):
                for array, column in zip(codes, batch.columns, strict=True):
                    array[done : done + batch.num_rows] = column.to_numpy()
                done += batch.num_rows
                bar.update(batch.num_rows)
        if done != size:
            raise DataError(f"{self.name} changed while it was being read: read it again")
        return codes

    def _labels(self, position: int) -> list[Any]:
        (kind,) = self._db.sql(f"SELECT label FROM labels{position}").types
        # Python needs no further library for text, and a time's label is its text anyway.
        label = "label::VARCHAR" if "TIME ZONE" in str(kind) else "label"
        result = self._db.execute(f"SELECT {label} FROM labels{position} ORDER BY code")
        labels: list[Any] = []
        while rows := result.fetchmany(1 << 16):
            labels += [value for (value,) in rows]
        self._db.execute(f"DROP TABLE labels{position}")
        return labels


@contextmanager
def csv_table(file: File, reading: Reading, separator: str) -> Iterator[Table]:
    """Read strictly, as text, with the dialect given: DuckDB's own guesses can drop or merge rows."""
    head = list(delimited.first_rows(file.head(reading), separator))
    grid = under_header(file.name, iter(head), reading, reading.named, True, "lines")
    for name in reading.named:
        grid.find(name)
    reading.left_out.pop(EMPTY, None)  # counted again below
    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(len(grid.names)))
    with _database(file) as (db, folder):
        # A plain copy, since DuckDB reads only UTF-8, and passes over the end of a truncated archive.
        with open(folder / "plain.csv", "w", encoding="utf-8", newline="") as copy:
            copy.writelines(file.chunks(reading))
        db.execute(
            f"CREATE VIEW source AS FROM read_csv({_path(folder / 'plain.csv')}, auto_detect = false, "
            f"header = false, skip = {grid.header_line}, delim = {_literal(separator)}, quote = '\"', "
            f"escape = '\"', new_line = '\\n', columns = {{{columns}}}, strict_mode = true, store_rejects = true, "
            f"rejects_limit = {MOST_BLANK_ROWS})"
        )
        table = SqlTable(db, file.name, grid.names, reading, from_text=True, ordered=False)
        yield table
        reading.left_out[EMPTY] += table.rejected


@contextmanager
def parquet_table(file: File, reading: Reading, keep_order: bool) -> Iterator[Table]:
    with _database(file) as (db, _):
        db.execute(f"SET preserve_insertion_order = {keep_order}")
        scan = f"read_parquet({_path(file.path)}, hive_partitioning = false)"
        names = db.sql(f"FROM {scan}").columns
        db.execute(f"CREATE VIEW source({', '.join(f'c{at}' for at in range(len(names)))}) AS FROM {scan}")
        yield SqlTable(db, file.name, names, reading, from_text=False, ordered=keep_order)


@contextmanager
def _database(file: File) -> Iterator[tuple[Any, Path]]:
    with scratch_folder() as folder:
        config: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(folder / "spill"),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
        try:
            with duckdb.connect(config=config) as db:
                db.execute("SET enable_progress_bar = false; SET threads = least(current_setting('threads'), 8)")
                yield db, folder
        except DataError:
            raise
        except Exception as error:
            if "interrupt" in str(error).lower():
                raise KeyboardInterrupt from None
            if not isinstance(error, duckdb.Error):
                raise
            raise DataError(f"can't read {file.name} ({str(error).splitlines()[0]}): check the file") from error


def _path(path: Path) -> str:
    """DuckDB takes a path as a pattern."""
    return _literal(glob.escape(str(path.resolve())))


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
