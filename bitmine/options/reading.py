"""The options of `read` and `read_tree`."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from bitmine.options import SWITCH, Option


class Progress(TypedDict, total=False):
    progress: Annotated[bool | None, Option("show progress bars (default: on a terminal and in a notebook)", SWITCH)]


class FileOptions(TypedDict, total=False):
    header: Annotated[bool | None, Option("whether the first row names the columns", SWITCH)]
    separator: Annotated[str | None, Option('between cells: one character, or "tab"', "CHAR")]
    encoding: Annotated[str | None, Option("of the text (default: utf-8)", "NAME")]
    sheet: Annotated[str | int | None, Option("of a workbook: its name or number", "SHEET")]


class ReadOptions(FileOptions, Progress, total=False):
    layout: Annotated[str | None, Option("fimi, baskets, lines, onehot or table", "LAYOUT")]
    basket: Annotated[Any, Option("the column, or columns, of basket ids", "COLUMN...")]
    item: Annotated[Any, Option("the column of items", "COLUMN")]
    customer: Annotated[Any, Option("the column of customers", "COLUMN")]
    columns: Annotated[Sequence[Any] | None, Option("the labels of a matrix's columns")]


class TreeOptions(FileOptions, total=False):
    item: Annotated[Any, Option("the column of items (default: the first)", "COLUMN")]
    levels: Annotated[Any, Option("the columns of categories, general to specific (default: all others)", "COLUMN...")]
    name: Annotated[Any, Option("the column of display names", "COLUMN")]
    edges: Annotated[bool, Option("rows are a child and its parent", SWITCH, False)]
    path: Annotated[Any, Option("the column of whole paths", "COLUMN")]
    path_separator: Annotated[str, Option("between the categories of a path", "TEXT", ">")]
