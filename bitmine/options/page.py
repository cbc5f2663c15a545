"""The options of `report`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from bitmine.options import Names, Option
from bitmine.options.mining import Diverse, Top
from bitmine.options.reading import Slicing


class Grouping(TypedDict, total=False):
    """In a shell, every miner has these."""

    level: Annotated[int | str | None, Option("mine the categories of this level: its name or number", "LEVEL")]
    exclude_category: Annotated[Names, Option("categories to remove: a name, or a path as 'A > B'", "CATEGORY...")]


class ReportOptions(Diverse, Top, Slicing, Grouping, total=False):
    pool: Annotated[int, Option("how many significant sets a reader can look through", "N", 10_000)]
    notes: Annotated[Sequence[str] | None, Option("further sentences on what was done to the data", "TEXT...")]
