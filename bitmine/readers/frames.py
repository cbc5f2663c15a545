"""Data frames and matrices. No table library is imported here: a caller who has one has imported it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, coded
from bitmine.readers.table import Block, Table


def libraries_of(source: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(source).__mro__}


def as_frame(source: Any) -> Frame | None:
    libraries = libraries_of(source)
    if "pandas" in libraries and hasattr(source, "columns"):
        return _Pandas(source, list(source.columns))
    if "polars" in libraries and hasattr(source, "collect_schema"):
        return _Polars(source.lazy().collect(), source.collect_schema().names())
    if "pyarrow" in libraries and hasattr(source, "column_names"):
        return _Arrow(source, source.column_names)
    return None


class Frame(Table):
    name = "the frame"

    def __init__(self, frame: Any, names: list[Any]) -> None:
        self.frame, self.names = frame, names

    def blocks(self, positions: Sequence[int]) -> Iterator[Block]:
        yield Block(len(self.frame), map(self._column, positions), lambda row: f"row {row} of the frame")

    def is_boolean(self) -> bool:
        return bool(self.names) and all("bool" in str(kind).lower() for kind in self._types())

    def as_matrix(self) -> Any:
        """The frame as a matrix, if that is a quicker way to its ones."""
        return None

    def _column(self, position: int) -> Column:
        try:
            return coded(*self._factorised(position))
        except (TypeError, NotImplementedError) as error:
            raise DataError(f"the column {self.names[position]!r} must hold text or numbers ({error})") from error

    def _types(self) -> Sequence[Any]:
        return self.frame.dtypes

    def _factorised(self, position: int) -> tuple[Array, list[Any]]:
        """Each row's code (BLANK for a null), and the distinct values."""
        raise NotImplementedError


class _Pandas(Frame):
    def values(self, position: int) -> list[Any]:
        return self.frame.iloc[:, position].tolist()

    def as_matrix(self) -> Any:
        kinds = set(self._types())
        if kinds and all(getattr(kind, "fill_value", None) == 0 for kind in kinds):
            return self.frame.sparse.to_coo()
        plain = len(kinds) == 1 and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds)
        return self.frame.to_numpy() if plain else None

    def _factorised(self, position: int) -> tuple[Array, list[Any]]:
        codes, values = self.frame.iloc[:, position].factorize()
        return codes.astype(np.int32), values.tolist()


class _Polars(Frame):
    def values(self, position: int) -> list[Any]:
        return self.frame.to_series(position).to_list()

    def _factorised(self, position: int) -> tuple[Array, list[Any]]:
        series = self.frame.to_series(position)
        values = series.drop_nulls().unique().sort()
        if values.is_empty():
            return np.full(len(series), BLANK, np.int32), []
        codes = series.replace_strict(values, np.arange(len(values), dtype=np.int32), default=BLANK)
        return codes.to_numpy().astype(np.int32), values.to_list()


class _Arrow(Frame):
    def values(self, position: int) -> list[Any]:
        return self.frame.column(position).to_pylist()

    def _types(self) -> Sequence[Any]:
        return self.frame.schema.types

    def _factorised(self, position: int) -> tuple[Array, list[Any]]:
        encoded = self.frame.column(position).dictionary_encode()
        if hasattr(encoded, "combine_chunks"):
            encoded = encoded.combine_chunks()
        return encoded.indices.cast("int32").fill_null(BLANK).to_numpy(), encoded.dictionary.to_pylist()


def is_matrix(source: Any) -> bool:
    return hasattr(source, "tocoo") or (isinstance(source, np.ndarray) and source.ndim == 2)


def ones_of(matrix: Any) -> tuple[Array, Array]:
    """The rows and columns of the ones in a 0/1 matrix. NaN counts as 0."""
    if hasattr(matrix, "tocoo"):
        matrix = matrix.tocoo()
        rows, columns, values = matrix.row, matrix.col, matrix.data
    elif matrix.dtype.kind in "biuf":
        matrix = np.asarray(matrix)
        by_column = matrix.flags.f_contiguous  # as a frame has it; scan in the order of memory
        flat = matrix.ravel("F" if by_column else "C")
        places = np.flatnonzero(flat)
        major, minor = np.divmod(places, max(matrix.shape[0 if by_column else 1], 1))
        rows, columns = (minor, major) if by_column else (major, minor)
        values = flat[places]
    else:
        raise DataError('the matrix holds no numbers: if each row lists a basket\'s items, set `layout` "baskets"')
    ones = values == 1
    if ones.all():
        return rows, columns
    for at in np.flatnonzero(~ones & (values != 0) & (values == values))[:1]:
        raise DataError(
            f"row {rows[at]}, column {columns[at]} holds {values[at]}, where one-hot data has only 0 and 1: "
            'turn quantities into `data > 0`, or if rows list items, set `layout` "baskets"'
        )
    return rows[ones], columns[ones]
