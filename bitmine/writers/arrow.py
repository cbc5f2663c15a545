"""Results as an Arrow stream, which PyArrow, Polars and the Parquet writer all take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from arro3 import core as arrow
from arro3.io import write_parquet as _write_parquet

from bitmine.batch import Batch
from bitmine.errors import DataError
from bitmine.store.store import Store
from bitmine.writers.table import Table


def arrow_stream(tables: Iterable[Table], empty: Table) -> arrow.RecordBatchReader:
    """`empty` has the columns, for there may be no table."""
    labels = _labels(empty.store)
    batches = (_record_batch(chunk, labels) for table in tables for chunk in table.chunks())
    return arrow.RecordBatchReader.from_batches(_record_batch(empty, labels).schema, batches)


def write_parquet(tables: Iterable[Table], empty: Table, file: BinaryIO) -> None:
    failures: list[BaseException] = []

    def until_failure() -> Iterator[Table]:
        """The writer would wrap an error of the search, or Ctrl-C, in one of its own."""
        try:
            yield from tables
        except (Exception, KeyboardInterrupt) as failure:
            failures.append(failure)
            raise

    try:
        _write_parquet(arrow_stream(until_failure(), empty), file, compression="snappy")
    except Exception as error:
        if failures:
            raise failures[0] from None
        if "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        raise OSError(str(error)) from error


def _labels(store: Store) -> arrow.Array:
    kind = arrow.DataType.int64() if store.items and isinstance(store.items[0], int) else arrow.DataType.string()
    try:
        return arrow.Array(list(store.items), kind)
    except (OverflowError, UnicodeError) as error:
        raise DataError(f"Arrow can't hold one of the labels ({error}): use jsonl, csv or to_pandas") from error


def _record_batch(table: Table, labels: arrow.Array) -> arrow.RecordBatch:
    columns = table.columns()
    arrays = [
        arrow.list_array(arrow.Array(column.offsets), labels.take(column.members.astype(np.int32)))
        if isinstance(column, Batch)
        else arrow.Array(np.ascontiguousarray(column))
        for column in columns.values()
    ]
    return arrow.RecordBatch.from_arrays(arrays, names=list(columns))
