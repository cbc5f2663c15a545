"""Results as an Arrow stream, which PyArrow, Polars and the Parquet writer all take."""

from __future__ import annotations

import functools
import io
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np
from arro3 import core as arrow
from arro3.io import write_parquet

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.writers.table import Export, Lists, Table, has_blanks


def arrow_table(table: Table) -> arrow.Table:
    return arrow.Table.from_batches(list(map(_converter(table), table.chunks())))


def write(export: Export, file: BinaryIO) -> None:
    """As Parquet. Its writer panics when a file fails, and rewraps other errors, so it meets neither.

    It writes to memory, which is emptied between batches, and a failure only ends its batches early.
    """
    convert, written = _converter(export.empty), io.BytesIO()
    failures: list[BaseException] = []

    def pass_on() -> None:
        file.write(written.getvalue())
        written.seek(0)
        written.truncate()

    def until_failure() -> Iterator[arrow.RecordBatch]:
        try:
            for chunk in export.chunks():
                yield convert(chunk)
                pass_on()
        except (Exception, KeyboardInterrupt, SystemExit) as failure:
            failures.append(failure)

    batches = arrow.RecordBatchReader.from_batches(convert(export.empty).schema, until_failure())
    try:
        write_parquet(batches, written, compression="snappy")
    except Exception as error:
        if "KeyboardInterrupt" in str(error):  # between two of our steps
            raise KeyboardInterrupt from None
        raise OSError(str(error)) from error
    if failures:
        raise failures[0]  # before the footer, so that a part can't pass for the whole
    pass_on()


def _converter(like: Table) -> Callable[[Table], arrow.RecordBatch]:
    words = functools.cache(lambda named: _words(like.words(named).tolist()))

    def array(column: Lists | Array) -> arrow.Array:
        if not isinstance(column, Lists):
            return _numbers(column)
        sets = column.sets
        return arrow.list_array(arrow.Array(sets.offsets), words(column.named).take(sets.members.astype(np.int32)))

    def convert(table: Table) -> arrow.RecordBatch:
        columns = table.columns()
        return arrow.RecordBatch.from_arrays(list(map(array, columns.values())), names=list(columns))

    return convert


def _words(words: list[int] | list[str]) -> arrow.Array:
    kind = arrow.DataType.int64() if words and isinstance(words[0], int) else arrow.DataType.string()
    try:
        return arrow.Array(words, kind)
    except (OverflowError, UnicodeError) as error:
        raise DataError(f"Arrow can't hold one of the labels ({error}): use jsonl, csv or to_pandas") from error


def _numbers(column: Array) -> arrow.Array:
    filled = arrow.Array.from_numpy(np.ascontiguousarray(column))
    return arrow.Array(column.tolist(), filled.type) if has_blanks(column) else filled
