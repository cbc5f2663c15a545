"""What itemsets and rules have in common: they are tables, with the same ways out."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Generic, Self, TypeVar, overload

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import needs
from bitmine.files import FilePath
from bitmine.writers import display, output
from bitmine.writers.table import Export, Lists, Table

if TYPE_CHECKING:
    import arro3.core
    import pandas
    import polars
    import pyarrow

Row = TypeVar("Row")


class Result(Table, Generic[Row]):
    """Columns. No Python object is made for a row until it is asked for."""

    @abstractmethod
    def _row(self) -> Callable[..., Row]:
        """What makes a row from its cells."""

    @overload
    def __getitem__(self, at: int) -> Row: ...

    @overload
    def __getitem__(self, at: slice | Array | list[int]) -> Self: ...

    def __getitem__(self, at: int | slice | Array | list[int]) -> Row | Self:
        """A row by its number, or several by a slice, an array of numbers or a mask."""
        if isinstance(at, int | np.integer):
            row = range(len(self))[at]
            return next(iter(self.take(slice(row, row + 1))))
        return self.take(at if isinstance(at, slice) else np.arange(len(self))[at])

    def __iter__(self) -> Iterator[Row]:
        for chunk in self.chunks():
            yield from map(chunk._row(), *(chunk.cells(column, tuple) for column in chunk.columns().values()))

    def to_arrow(self) -> pyarrow.Table:
        """A PyArrow table, with items as lists."""
        with needs("pyarrow", "to_arrow"):
            import pyarrow
        return pyarrow.table(self._arrow())

    def to_polars(self) -> polars.DataFrame:
        """A Polars frame, with items as lists."""
        with needs("polars", "to_polars"):
            import polars
        return polars.DataFrame(self._arrow())

    def to_pandas(self) -> pandas.DataFrame:
        """A pandas frame, with items as lists."""
        with needs("pandas", "to_pandas"):
            import pandas

        def series(column: Lists | Array) -> object:
            if isinstance(column, Lists):
                return pandas.Series(self.cells(column, list), dtype=object)
            if not isinstance(column, np.ma.MaskedArray):
                return column
            if column.dtype.kind == "f":
                return column.filled(np.nan)
            return pandas.Series(pandas.array(column.data)).mask(np.ma.getmaskarray(column))

        return pandas.DataFrame({name: series(column) for name, column in self.columns().items()})

    def write(self, path: FilePath, format: str | None = None) -> None:
        """Save as `csv`, `jsonl`, `parquet`, `xlsx`, `fimi` or `table`: by default, as the extension says.

        A `folder/` gets Parquet parts and a manifest.
        """
        output.save(Export([self], self[:0], output.format_for(path, format)), path)

    def __repr__(self) -> str:
        return display.as_text(self, len(self))

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def _arrow(self) -> arro3.core.Table:
        """A whole table, for older versions of Polars take a stream's batches for rows."""
        from bitmine.writers.arrow import arrow_table

        return arrow_table(self)
