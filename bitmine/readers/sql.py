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
from bitmine.labels import BLANK, Column, coded, column_of
from bitmine.machine import available_memory, cores
from bitmine.readers import delimited
from bitmine.readers.grid import under_header
from bitmine.readers.lines import MAX_LINES, check_limit
from bitmine.readers.reading import EMPTY, Reading
from bitmine.readers.source import File, scratch_folder
from bitmine.readers.table import Block, Table
from bitmine.terminal import progress_bar

# DuckDB spills the lines to the temporary folder beyond its limit, but fails if the distinct labels don't fit.
LEAST_MEMORY = 1_500_000_000
MOST_MEMORY = 3_000_000_000  # until the codes and labels come back to Python, and need it
MEMORY_PER_LABEL = 140
MEMORY_PER_THREAD = 250_000_000
MOST_THREADS = 4
MOST_BLANK_ROWS = 1_000_000  # rows of only white space, which DuckDB rejects and we forgive


class SqlTable(Table):
    """The view `source`, whose columns are c0, c1 and so on."""

    def __init__(self, db: Any, name: str, names: list[Any], reading: Reading, from_text: bool, ordered: bool) -> None:
        self.name, self.names, self.from_text = name, names, from_text
        self._db, self._reading, self._ordered = db, reading, ordered
        self._needed = MEMORY_PER_THREAD * min(cores(), MOST_THREADS)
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
        distinct, db = list(dict.fromkeys(positions)), self._db
        ample = max(LEAST_MEMORY, min(MOST_MEMORY, available_memory() // 2))
        self._limit_memory(ample)
        with progress_bar(self._reading.options["progress"], desc="numbering", total=len(distinct) + 1) as bar:
            db.execute(f"CREATE TABLE lines AS SELECT {', '.join(f'c{at}' for at in distinct)} FROM source")
            if self.from_text:
                self._check_rejects()
            [(size,)] = db.execute("SELECT count(*) FROM lines").fetchall()
            check_limit("order lines", size, MAX_LINES)
            bar.update()
            integral = {}
            for position in distinct:
                integral[position] = self._number_labels(position, ample)
                bar.update()
        self._limit_memory(LEAST_MEMORY)
        codes = self._codes(distinct, size)
        db.execute("DROP TABLE lines")
        columns = {at: self._labelled(codes.pop(0), at, integral[at]) for at in distinct}
        db.close()  # building the store needs the memory
        return [columns[position] for position in positions]

    def _limit_memory(self, limit: int) -> None:
        self._db.execute(f"SET memory_limit = '{max(limit, self._needed)}B'")

    def _number_labels(self, position: int, memory: int) -> bool:
        """Number the distinct values as their labels will sort. True if they are text of plain integers."""
        db = self._db
        db.execute(f"CREATE TABLE seen AS SELECT DISTINCT c{position} AS label FROM lines WHERE label IS NOT NULL")
        self._needed += MEMORY_PER_LABEL * db.execute("SELECT count(*) FROM seen").fetchall()[0][0]
        self._limit_memory(memory)
        plain = "try_cast(label AS BIGINT)::VARCHAR IS NOT DISTINCT FROM label" if self.from_text else "false"
        integral = not db.execute(f"SELECT 1 FROM seen WHERE NOT ({plain}) LIMIT 1").fetchall()
        number = f"(row_number() OVER (ORDER BY {'label::BIGINT' if integral else 'label'}) - 1)::INTEGER"
        db.execute(f"CREATE TABLE labels{position} AS SELECT label, {number} AS code FROM seen; DROP TABLE seen")
        return integral

    def _check_rejects(self) -> None:
        rejects = self._db.sql("SELECT DISTINCT ON (line) line, csv_line, error_message FROM reject_errors ORDER BY 1")
        rows = rejects.fetchall()
        for number, (line, text, message) in enumerate(rows, 1):
            if "unicode" in message:
                raise DataError(f"{self.name}, line {line}: not UTF-8 text: give its `encoding`, such as cp1252")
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
        with progress_bar(
            self._reading.options["progress"], desc="coding", total=size, unit=" lines", unit_scale=True
        ) as bar:
            for batch in RecordBatchReader.from_arrow(self._db.sql(f"SELECT {fields} FROM lines {joins}")):
                for array, column in zip(codes, batch.columns, strict=True):
                    array[done : done + batch.num_rows] = column.to_numpy()
                done += batch.num_rows
                bar.update(batch.num_rows)
        return codes

    def _labelled(self, codes: Array, position: int, integral: bool) -> Column:
        (kind,) = self._db.sql(f"SELECT label FROM labels{position}").types
        # A time's label is its text anyway, and Python would need a library for its zone.
        label = "label::BIGINT" if integral else "label::VARCHAR" if "TIME ZONE" in str(kind) else "label"
        ordered = self._db.sql(f"SELECT {label} FROM labels{position} ORDER BY code")
        labels: list[Any] = []
        if integral or str(kind) in ("VARCHAR", "BIGINT", "INTEGER"):
            for batch in RecordBatchReader.from_arrow(ordered):
                labels += batch.column(0).to_pylist()
        else:
            labels = [value for (value,) in ordered.fetchall()]
        self._db.execute(f"DROP TABLE labels{position}")
        return Column(codes, labels) if integral else coded(codes, labels, from_text=self.from_text)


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
        db.execute(
            f"CREATE VIEW source AS FROM read_csv({_path(_plain_text(file, reading, folder))}, "
            "auto_detect = false, compression = 'none', hive_partitioning = false, "
            f"header = false, skip = {grid.header_line}, delim = {_literal(separator)}, quote = '\"', "
            f"escape = '\"', new_line = '\\n', columns = {{{columns}}}, strict_mode = true, store_rejects = true, "
            f"rejects_limit = {MOST_BLANK_ROWS})"
        )
        table = SqlTable(db, file.name, grid.names, reading, from_text=True, ordered=False)
        yield table
        reading.left_out[EMPTY] += table.rejected


def _plain_text(file: File, reading: Reading, folder: Path) -> Path:
    """DuckDB wants UTF-8 with one kind of line end, and passes over the end of a truncated archive."""
    if reading.options["encoding"] is None and file.starts_with(file.head(reading).encode()) and not file.holds(b"\r"):
        return file.path
    with open(folder / "plain.csv", "w", encoding="utf-8", newline="") as copy:
        copy.writelines(file.chunks(reading))
    return folder / "plain.csv"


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
            "memory_limit": f"{LEAST_MEMORY}B",
            "threads": min(cores(), MOST_THREADS),
            "temp_directory": str(folder / "spill"),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
        try:
            with duckdb.connect(config=config) as db:
                db.execute("SET enable_progress_bar = false")
                yield db, folder
        except (RuntimeError, duckdb.InterruptException) as error:
            if "interrupted" not in str(error).lower():
                raise
            raise KeyboardInterrupt from None  # this is how DuckDB passes Ctrl-C on
        except duckdb.OutOfMemoryException as error:
            raise DataError(f"{file.name} has too many long ids for one read: split it into several files") from error
        except duckdb.Error as error:
            raise DataError(f"can't read {file.name} ({str(error).splitlines()[0]}): check the file") from error


def _path(path: Path) -> str:
    """DuckDB takes a path as a pattern."""
    return _literal(glob.escape(str(path.resolve())))


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
