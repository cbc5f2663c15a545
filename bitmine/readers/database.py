"""Connections to DuckDB: one to scan a large table, and one that can reach nothing, for conditions."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.machine import address_space_left, cores
from bitmine.readers.source import scratch_folder

if TYPE_CHECKING:
    from arro3.core import Array as ArrowArray
    from arro3.core import RecordBatch
    from duckdb import DuckDBPyConnection as Connection
    from duckdb import DuckDBPyRelation as Relation

NO_TIME = np.iinfo(np.int64).min  # NaT
MOST_THREADS = 4
# Short of address space, DuckDB crashes or hangs where it should raise an error.
ADDRESSES_TO_LOAD = 350_000_000
LEAST_ADDRESSES = 250_000_000
ADDRESSES_PER_BYTE = 3

_CLOSED = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def most_memory() -> int:
    """That DuckDB may take under `ulimit -v`."""
    left = address_space_left() - (0 if "duckdb" in sys.modules else ADDRESSES_TO_LOAD)
    if left < LEAST_ADDRESSES:
        raise MemoryError
    return left // ADDRESSES_PER_BYTE


def _connected(**config: str | int) -> Connection:
    import duckdb

    db = duckdb.connect(config={**_CLOSED, **config})
    db.execute("SET enable_progress_bar = false; SET GLOBAL TimeZone = 'UTC'")  # the same store in any zone
    return db


@contextmanager
def scanning(name: str, memory: int) -> Iterator[Connection]:
    """A database to read the source called `name`. What doesn't fit in `memory` goes to a temporary folder."""
    memory = min(memory, most_memory())
    threads = min(cores(), MOST_THREADS) if address_space_left() == sys.maxsize else 1
    import duckdb

    with scratch_folder() as folder, _interruptible():
        try:
            with _connected(memory_limit=f"{memory}B", threads=threads, temp_directory=str(folder / "spill")) as db:
                yield db
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            raise DataError(f"can't read {name} ({str(error).splitlines()[0]}): check the file") from error


@functools.cache
def _sealed(process: int) -> Connection:
    """Kept, since a start costs more than a slice. A forked `process` makes its own."""
    db = _connected(threads=1, memory_limit=f"{min(most_memory(), 1 << 40)}B", temp_directory="")
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    return db


@contextmanager
def sealed(columns: Mapping[str, ArrowArray]) -> Iterator[Connection]:
    """A database without files or a network, whose table `given` has these Arrow columns."""
    with _sealed(os.getpid()).cursor() as db, _interruptible():
        if columns:
            from arro3.core import Table

            db.register("given", Table.from_pydict(dict(columns)))
        yield db


@contextmanager
def _interruptible() -> Iterator[None]:
    import duckdb

    try:
        yield
    except (RuntimeError, duckdb.InterruptException) as error:
        if "interrupted" not in str(error).lower():
            raise
        raise KeyboardInterrupt from None  # this is how DuckDB passes Ctrl-C on


def batches_of(relation: Relation) -> Iterator[RecordBatch]:
    """A query that fails on the way does so as an error of the Arrow stream, which is turned back into DuckDB's."""
    import duckdb
    from arro3.core import RecordBatchReader

    try:
        yield from RecordBatchReader.from_arrow(relation)
    except (duckdb.Error, MemoryError):
        raise
    except Exception as error:
        kind = duckdb.OutOfMemoryException if "memory" in str(error).lower() else duckdb.Error
        raise (duckdb.InterruptException if "interrupt" in str(error).lower() else kind)(str(error)) from error


def fetched(relation: Relation, size: int, types: Sequence[str], advance: Callable[[int], object] = int) -> list[Array]:
    """The `size` rows of a relation without nulls, as an array for each column."""
    arrays, done = [np.empty(size, kind) for kind in types], 0
    for batch in batches_of(relation):
        for array, column in zip(arrays, batch.columns, strict=True):
            array[done : done + batch.num_rows] = column.to_numpy()
        done += batch.num_rows
        advance(batch.num_rows)
    return arrays


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
