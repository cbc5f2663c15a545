"""The options of `read`, `build` and `read_tree`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, TypedDict

from bitmine.options import SWITCH, Names, Option

Column = int | str | None
Bins = int | Mapping[Any, int | Iterable[float] | None] | None


class Progress(TypedDict, total=False):
    progress: Annotated[bool | None, Option("show progress bars (default: on a terminal and in a notebook)", SWITCH)]


class FileOptions(TypedDict, total=False):
    header: Annotated[bool | None, Option("whether the first row names the columns", SWITCH)]
    separator: Annotated[str | None, Option('between cells: one character, or "tab"', "CHAR")]
    encoding: Annotated[str | None, Option("of the text (default: utf-8)", "NAME")]
    sheet: Annotated[str | int | None, Option("of a workbook: its name or number", "SHEET")]
    table: Annotated[str | None, Option("of a database, an archive or a JSON object: its name", "NAME")]


class ReadOptions(FileOptions, Progress, total=False):
    layout: Annotated[str | None, Option("fimi, baskets, lines, onehot or table", "LAYOUT")]
    basket: Annotated[Names, Option("the column, or columns, of basket ids", "COLUMN...")]
    item: Annotated[Column, Option("the column of items", "COLUMN")]
    customer: Annotated[Column, Option("the column of customers", "COLUMN")]
    name: Annotated[Column, Option("the column of display names", "COLUMN")]
    value: Annotated[Column, Option("the column of line values, such as sales", "COLUMN")]
    attributes: Annotated[Names, Option("the columns that describe a basket, such as its time or shop", "COLUMN...")]
    keep: Annotated[str | None, Option("read only the rows that pass this SQL condition", "CONDITION")]
    ignore: Annotated[Names, Option("the columns that hold no items: names, or numbers from 1", "COLUMN...")]
    item_separator: Annotated[str | None, Option('between the items of one cell: a mark, "list" or ""', "TEXT")]
    quantities: Annotated[bool, Option("in one-hot data, any number above 0 is true", SWITCH, False)]
    bins: Annotated[Bins, Option("ranges for numeric columns: how many, or a number or edges by column", "BINS...")]
    dayfirst: Annotated[bool | None, Option("whether 01/02/2026 is in February", SWITCH)]
    decimal: Annotated[str | None, Option('the decimal mark of numbers: "." or ","', "CHAR")]
    columns: Annotated[Sequence[object] | None, Option("the labels of a matrix's columns")]


class Slicing(TypedDict, total=False):
    where: Annotated[str | None, Option("take only the baskets whose attributes pass this SQL condition", "CONDITION")]


class BuildOptions(ReadOptions, Slicing, total=False):
    append: Annotated[bool, Option("add to the store instead of replacing it", SWITCH, False)]


class TreeOptions(FileOptions, total=False):
    item: Annotated[Column, Option("the column of items (default: the first)", "COLUMN")]
    levels: Annotated[Names, Option("the category columns, general to specific (default: all others)", "COLUMN...")]
    name: Annotated[Column | Mapping[Any, str], Option("the column of display names", "COLUMN")]
    edges: Annotated[bool, Option("rows are a child and its parent", SWITCH, False)]
    path: Annotated[Column, Option("the column of whole paths", "COLUMN")]
    path_separator: Annotated[str, Option("between the categories of a path", "TEXT", ">")]
