"""NumPy and SciPy matrices, with a row to a basket and a column to an item."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError

if TYPE_CHECKING:
    from scipy.sparse import sparray

Matrix: TypeAlias = "Array | sparray"


def is_matrix(source: object) -> TypeGuard[Matrix]:
    return hasattr(source, "tocoo") or (isinstance(source, np.ndarray) and source.ndim == 2)


def ones_of(matrix: Matrix, quantities: bool) -> tuple[Array, Array]:
    """The rows and columns of the ones in a 0/1 matrix. NaN counts as 0."""
    if matrix.ndim != 2:
        raise DataError(f"the array has the shape {matrix.shape}: give a matrix, with a row for each basket")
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
        raise DataError('the matrix holds no numbers: set `layout` "baskets" if rows list items, or "table"')
    ones = values > 0 if quantities else values == 1
    if ones.all():
        return rows, columns
    for at in np.flatnonzero(~ones & (values != 0) & (values == values))[: not quantities]:
        raise DataError(
            f"row {rows[at]}, column {columns[at]} holds {values[at]}, where one-hot data has only 0 and 1: "
            "set `quantities`, or if the rows are something else, another `layout`"
        )
    return rows[ones], columns[ones]
