"""Data frames. No table library is imported here: a caller who has one has imported it."""

from __future__ import annotations

import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError, OptionError
from bitmine.labels import BLANK, coded
from bitmine.readers.cells import LISTS, Cells, cells_of
from bitmine.readers.matrices import Matrix
from bitmine.readers.table import Ask, Block, Table

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Series = TypeVar("Series")
Computed = TypeVar("Computed")
Factorised = tuple[Array, list[object]]  # each row's code (BLANK for a null), and the distinct values


def libraries_of(source: object) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(source).__mro__}


def as_frame(source: Any) -> Table | None:
    libraries = libraries_of(source)
    if "pandas" in libraries and hasattr(source, "columns"):
        return _Pandas(source)
    if "polars" in libraries and hasattr(source, "collect_schema"):
        return _Polars(source)
    if "pyarrow" in libraries and hasattr(source, "column_names"):
        return _Arrow(source)
    if libraries & {"dask", "dask_expr"} and hasattr(source, "iloc") and source.ndim == 2:
        return _Dask(source)
    return None


def as_chunk(source: object) -> Table:
    if (frame := as_frame(source)) is None:
        raise DataError(f"a {type(source).__name__} stands among frames: give only frames")
    return frame


def of_array(array: object, columns: Sequence[object] | None) -> Table | None:
    """A NumPy table: an array with named fields, or a matrix, whose `columns` are numbered from 1 by default."""
    fields = getattr(getattr(array, "dtype", None), "names", None)
    if not isinstance(array, np.ndarray) or array.ndim != (1 if fields else 2):
        return None
    cells = [array[field] for field in fields] if fields else list(np.asarray(array).T)
    if columns is not None and len(columns) != len(cells):
        raise OptionError(f"`columns` has {len(columns):,} labels for a matrix of {len(cells):,} columns")
    return _Numpy(cells, list((fields or range(1, len(cells) + 1)) if columns is None else columns), len(array))


class _Frame(Table, Generic[Series]):
    """Each library says how to list a series, and where it can, how to take a quicker way."""

    name = "the frame"

    def blocks(self, asks: Sequence[Ask]) -> Iterator[Block]:
        size, series = self._selected([ask.position for ask in asks])
        yield Block(size, map(self._cells, asks, series), lambda row: f"row {row} of {self.name}")

    def is_boolean(self) -> bool:
        positions = self.without_index()
        types = self._types()
        return bool(positions) and all("bool" in str(types[at]).lower() for at in positions)

    def _cells(self, ask: Ask, series: Series) -> Cells:
        try:
            if ask.purpose == "measures" and (measures := self._measures(series)) is not None:
                return measures.astype("M8[us]" if measures.dtype.kind == "M" else float, copy=False)
            factorised = self._factorised(series)
            return cells_of(self._listed(series), ask.purpose) if factorised is None else coded(*factorised)
        except (TypeError, NotImplementedError, DataError) as error:
            raise DataError(f"the column {self.names[ask.position]!r} must hold text or numbers ({error})") from error

    @abstractmethod
    def _types(self) -> Sequence[object]: ...

    @abstractmethod
    def _selected(self, positions: Sequence[int]) -> tuple[int, Iterator[Series]]:
        """The number of rows, and the series."""

    def _listed(self, series: Any) -> list[object]:
        return series.tolist()

    def _measures(self, series: Series) -> Array | None:
        """Floats, or moments in UTC."""
        return None

    def _factorised(self, series: Series) -> Factorised | None:
        return None


class _Numpy(_Frame[Array]):
    name = "the matrix"

    def __init__(self, columns: list[Array], names: list[object], size: int) -> None:
        self._columns, self.names, self._size = columns, names, size

    def first_rows(self) -> Iterable[Sequence[object]]:
        return list(zip(*(column[:2].tolist() for column in self._columns), strict=True))

    def _types(self) -> Sequence[object]:
        return [column.dtype for column in self._columns]

    def _selected(self, positions: Sequence[int]) -> tuple[int, Iterator[Array]]:
        return self._size, (self._columns[at] for at in positions)

    def _measures(self, series: Array) -> Array | None:
        return series if series.dtype.kind in "fM" else None

    def _factorised(self, series: Array) -> Factorised | None:
        if series.dtype.kind == "O":
            return None
        values, codes = np.unique(series, return_inverse=True)
        if series.dtype.kind == "M":  # as numbers, they would be nanoseconds
            return codes.astype(np.int32), [None if np.isnat(value) else value for value in values]
        return codes.astype(np.int32), (values.astype(str) if series.dtype.kind == "S" else values).tolist()


class _Pandas(_Frame["pandas.Series"]):
    def __init__(self, frame: pandas.DataFrame) -> None:
        self._frame, columns = frame, list(frame.columns)
        self._levels = [name for name in frame.index.names if name is not None and name not in columns]
        self.names, self.index_names = [*columns, *self._levels], list(map(str, self._levels))

    def first_rows(self) -> Iterable[Sequence[object]]:
        return list(self._frame.head(2).itertuples(index=False))

    def as_matrix(self) -> Matrix | None:
        kinds = set(self._types())
        fills = [kind.fill_value for kind in kinds if getattr(kind, "subtype", np.dtype("O")).kind in "biuf"]
        if (
            kinds
            and len(fills) == len(kinds)
            and all(isinstance(fill, int | float | np.generic) and fill == 0 for fill in fills)
        ):
            return self._frame.sparse.to_coo()
        plain = len(kinds) == 1 and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds)
        return self._frame.to_numpy() if plain else None

    def _types(self) -> Sequence[pandas.api.extensions.ExtensionDtype]:
        return list(self._frame.dtypes)

    def _selected(self, positions: Sequence[int]) -> tuple[int, Iterator[pandas.Series]]:
        frame, width = self._frame, self._frame.shape[1]
        return len(frame), (
            frame.iloc[:, at] if at < width else frame.index.get_level_values(self.names[at]).to_series()
            for at in positions
        )

    def _measures(self, series: pandas.Series) -> Array | None:
        if series.dtype.kind == "M":
            return sys.modules["pandas"].to_datetime(series, utc=True).dt.tz_convert(None).to_numpy("M8[us]")
        return series.to_numpy(float, na_value=np.nan) if series.dtype.kind == "f" else None

    def _factorised(self, series: pandas.Series) -> Factorised | None:
        if hasattr(series.dtype, "fill_value"):  # sparse
            return None
        try:
            codes, distinct = series.factorize()
        except (TypeError, NotImplementedError):  # it holds lists
            return None
        values = distinct.tolist()
        is_mixed = series.dtype == object and any(isinstance(value, LISTS) or value in (0, 1) for value in values)
        return None if is_mixed else (codes.astype(np.int32), values)


class _Dask(_Pandas):
    """One partition at a time, and only the columns that are needed."""

    def __init__(self, frame: Any) -> None:
        super().__init__(frame._meta)
        self._lazy = frame

    def as_matrix(self) -> Matrix | None:
        return None

    def blocks(self, asks: Sequence[Ask]) -> Iterator[Block]:
        needed = sorted({at for at, _ in asks if at < self._frame.shape[1]})
        for partition in self._lazy.iloc[:, needed].partitions:
            part = _Pandas(partition.compute())
            yield from part.blocks([Ask(part.find(self.names[at]), purpose) for at, purpose in asks])


class _Polars(_Frame["polars.Series"]):
    """A lazy frame computes only the columns that are needed."""

    def __init__(self, frame: polars.DataFrame | polars.LazyFrame) -> None:
        self._frame, self._polars = frame.lazy(), sys.modules["polars"]
        self._schema = self._computed(frame.collect_schema)
        self.names = self._schema.names()

    def first_rows(self) -> Iterable[Sequence[object]]:
        return self._computed(self._frame.head(2).collect).rows()

    def _computed(self, step: Callable[[], Computed]) -> Computed:
        try:
            return step()
        except (self._polars.exceptions.PolarsError, OSError) as error:
            raise DataError(f"the lazy frame can't be computed ({str(error).splitlines()[0]}): mend it") from error

    def _types(self) -> Sequence[object]:
        return self._schema.dtypes()

    def _selected(self, positions: Sequence[int]) -> tuple[int, Iterator[polars.Series]]:
        frame = self._computed(self._frame.select(self._polars.nth(sorted({*positions} or {0}))).collect)
        return len(frame), (frame.get_column(str(self.names[at])) for at in positions)

    def _listed(self, series: polars.Series) -> list[object]:
        return series.to_list()

    def _measures(self, series: polars.Series) -> Array | None:
        is_moment = series.dtype in (self._polars.Datetime, self._polars.Date)
        return series.to_numpy() if is_moment or series.dtype.is_float() else None

    def _factorised(self, series: polars.Series) -> Factorised | None:
        if series.dtype.is_nested() or series.dtype in (self._polars.Object, self._polars.Null):
            return None
        values = series.drop_nulls().unique().sort()
        if values.is_empty():
            return np.full(len(series), BLANK, np.int32), []
        codes = series.replace_strict(values, np.arange(len(values), dtype=np.int32), default=BLANK)
        if series.dtype in (self._polars.Datetime, self._polars.Time) and (values.dt.nanosecond() % 1000).sum():
            values = values.dt.to_string()  # Python's times have no nanoseconds
        return codes.to_numpy().astype(np.int32), values.to_list()


class _Arrow(_Frame["pyarrow.ChunkedArray"]):
    def __init__(self, frame: pyarrow.Table) -> None:
        self._frame, self.names, self._arrow = frame, frame.column_names, sys.modules["pyarrow"]
        self.index_names = (frame.schema.pandas_metadata or {}).get("index_columns", ())

    def first_rows(self) -> Iterable[Sequence[object]]:
        return [list(row.values()) for row in self._frame.slice(0, 2).to_pylist()]

    def _types(self) -> Sequence[object]:
        return self._frame.schema.types

    def _selected(self, positions: Sequence[int]) -> tuple[int, Iterator[pyarrow.ChunkedArray]]:
        return len(self._frame), map(self._frame.column, positions)

    def _listed(self, series: pyarrow.ChunkedArray) -> list[object]:
        return series.to_pylist()

    def _measures(self, series: pyarrow.ChunkedArray) -> Array | None:
        types = self._arrow.types
        is_measure = types.is_floating(series.type) or types.is_timestamp(series.type) or types.is_date(series.type)
        return series.to_numpy(zero_copy_only=False) if is_measure else None

    def _factorised(self, series: pyarrow.ChunkedArray) -> Factorised | None:
        if self._arrow.types.is_nested(series.type) or isinstance(series.type, self._arrow.BaseExtensionType):
            return None
        encoded = series.dictionary_encode()
        if hasattr(encoded, "combine_chunks"):
            encoded = encoded.combine_chunks()
        values = encoded.dictionary
        if str(values.type) == "time64[ns]":
            values = values.cast("string")
        return encoded.indices.cast("int32").fill_null(BLANK).to_numpy(), values.to_pylist()
