"""Conditions on rows or baskets: SQL expressions, which DuckDB runs with no access to files or the network."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from arro3.core import Array as ArrowArray
from arro3.core import DataType, Table

from bitmine.arrays import Array
from bitmine.errors import OptionError
from bitmine.labels import Column
from bitmine.readers.database import NO_TIME, fetched, identifier, sealed
from bitmine.readers.lines import Attribute

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation
    from duckdb import Expression

_Node = dict[str, Any]  # of DuckDB's syntax tree
_ROW = "__row"  # a window function may put the rows in another order
_CONSTANTS = {"current_date", "current_time", "current_timestamp"}
_TRUTHS = {"true": True, "false": False}
_SQL = {  # by the kind of an array
    "f": "nullif({}, 'NaN'::DOUBLE)",
    "M": f"make_timestamp(nullif({{}}, {NO_TIME}))",
    "m": f"'00:00'::TIME + to_microseconds(nullif({{}}, {NO_TIME}))",
}


def columns_in(condition: object) -> list[str]:
    """The names that a condition uses."""
    if not isinstance(condition, str):
        raise OptionError(f'a condition is text, such as "quantity > 0", not {condition!r:.60}')
    with sealed({}) as db, _explained(condition):
        _expression(condition)
        [(text,)] = db.execute("SELECT json_serialize_sql(?)", [f"SELECT {condition}"]).fetchall()
    nodes = list(_nodes(json.loads(text)))
    if any(node.get("type") in ("BASE_TABLE", "TABLE_FUNCTION") for node in nodes):
        raise OptionError(f"the condition {condition!r:.100} reads a table or a file: use only the data's columns")
    if any(node.get("class") == "STAR" or node.get("function_name") in ("unnest", "unlist") for node in _outer(nodes)):
        raise OptionError(f"the condition {condition!r:.100} gives several answers for a row: give one, true or false")
    bound = _names(list(_nodes([node["lhs"] for node in nodes if node.get("class") == "LAMBDA"])))
    return [name for key, name in _names(nodes).items() if key not in bound and key not in _CONSTANTS]


def _nodes(tree: object) -> Iterator[_Node]:
    if isinstance(tree, dict):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(branch)


def _outer(nodes: list[_Node]) -> list[_Node]:
    """Those that are in no subquery."""
    inner = set(map(id, _nodes([node["subquery"] for node in nodes if "subquery" in node])))
    return [node for node in nodes if id(node) not in inner]


def _names(nodes: list[_Node]) -> dict[str, str]:
    return {name.lower(): name for node in nodes for name in node.get("column_names", ())[:1]}


def passing(condition: str, size: int, columns: Mapping[str, Attribute]) -> Array:
    """Which of `size` rows pass. Where a blank leaves the answer unknown, a row doesn't."""
    with _relation(size, columns) as rows, _explained(condition):
        answers = rows.select(_ROW, _expression(condition).alias("answer"))
        if (kind := str(answers.types[1])) != "BOOLEAN":
            raise OptionError(f"the condition {condition!r:.100} is not true or false, but {kind}: add a comparison")
        order, passes = fetched(answers.select(f"{_ROW}, coalesce(answer, false)::TINYINT"), size, ["i4", "?"])
    kept = np.zeros(size, bool)
    kept[order] = passes
    return kept


def as_arrow(size: int, columns: Mapping[str, Attribute]) -> Table:
    with _relation(size, columns) as rows:
        return Table.from_arrow(rows.select(", ".join(map(identifier, columns)) or _ROW))


@contextmanager
def _relation(size: int, columns: Mapping[str, Attribute]) -> Iterator[Relation]:
    arrays, fields = {_ROW: ArrowArray.from_numpy(np.arange(size, dtype=np.int32))}, [_ROW]
    for at, (name, column) in enumerate(columns.items()):
        arrays[f"c{at}"] = _arrow(column)
        sql = ("{}" if column.labels else "NULL") if isinstance(column, Column) else _SQL[column.dtype.kind]
        fields.append(f"{sql.format(f'c{at}')} AS {identifier(name)}")
    with sealed(arrays) as db:
        yield db.sql(f"SELECT {', '.join(fields)} FROM given")


def _arrow(column: Attribute) -> ArrowArray:
    if not isinstance(column, Column):
        return ArrowArray.from_numpy(
            np.require(column, requirements=["C", "A"]).view("f8" if column.dtype.kind == "f" else "i8")
        )
    codes, labels = column
    if labels and isinstance(labels[0], int) and max(-labels[0], labels[-1]) < 2**63:
        values = ArrowArray([*labels, None], DataType.int64())
    elif labels and all(str(label).lower() in _TRUTHS for label in labels):
        values = ArrowArray([*(_TRUTHS[label.lower()] for label in labels), None], DataType.bool())
    else:
        values = ArrowArray([*map(str, labels), None], DataType.large_string())
    return values.take(ArrowArray.from_numpy(codes % np.int32(len(labels) + 1)))


def _expression(condition: str) -> Expression:
    """This parser takes one expression, and no statement or clause."""
    import duckdb

    return duckdb.SQLExpression(condition)


@contextmanager
def _explained(condition: str) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        raise OptionError(
            f"can't apply the condition {condition!r:.100} ({str(error).splitlines()[0]}): write it in SQL, with "
            "text and dates in 'single quotes', and \"double quotes\" around a column that has spaces or is a keyword"
        ) from error
