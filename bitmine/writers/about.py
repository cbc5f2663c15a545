"""How a result was made and what its columns mean, for a reader who didn't make it."""

from __future__ import annotations

import ast
import numbers
from pathlib import Path

from bitmine import __version__
from bitmine.errors import DataError
from bitmine.labels import CategoryItems, listed
from bitmine.terminal import plural
from bitmine.writers.table import Table

Fact = str | float | None

LISTED = 100  # of an option's values
_WITHOUT_EFFECT = ("threads", "progress", "checkpoint", "executor")
BETWEEN_ITEMS = "Between items"
_MEANINGS = {
    "count": "The baskets that hold all of the row's items.",
    "support": "That count as a share of all baskets.",
    "score": "How far apart the items' categories are: 0 if they share one, 1 if no two share a top category.",
    "expected": "The count that chance and the baskets' sizes would give.",
    "lift": "The count over what chance would give. Above 1, the items go together.",
    "surprise": "The evidence that the items go together beyond chance. Higher is stronger.",
    "significant": "Whether that evidence is enough to rule out chance. Blank where it can't be tested.",
    "customers": "The distinct customers behind those baskets.",
    "value": "The value of the row's own items in those baskets.",
    "other_count": "The count in the baskets that these are compared with.",
    "other_support": "That count as a share of those other baskets.",
    "strength": "The evidence that the set is more common here than there. Higher is stronger.",
    "confidence": "Of the baskets that hold the antecedent, the share that also hold the consequent.",
    "improvement": "The confidence gained over the best simpler rule. At 0 or below, that one is as good.",
    "p_value": "The chance that unrelated sides would meet this often, not corrected for the number of rules tried.",
}


def about(table: Table, rows: int, complete: bool, separator: str) -> list[tuple[str, Fact]]:
    """Pairs of a heading and a fact. `separator` stands between the items in a cell."""
    options = ((name, value) for name, value in table.origin().items() if not name.endswith(_WITHOUT_EFFECT))
    return [
        ("Made with", f"bitmine {__version__}"),
        ("Data", f"{plural(len(table.store), 'basket')} of {plural(len(table.store.items), 'item')}"),
        ("Result", plural(rows, table.noun)),
        ("Complete", "yes" if complete else "no: this is a part of the answer, and there may be more"),
        *(("Note", note) for note in table.notes()),
        (BETWEEN_ITEMS, repr(separator)),
        ("", None),
        ("Options", None),
        *((name, _spelled(value)) for name, value in options if value is not None),
        ("", None),
        ("Columns", None),
        *((name, _MEANINGS[name]) for name in table.columns() if name in _MEANINGS),
    ]


def _spelled(value: object) -> str | float:
    if isinstance(value, bool | int | float):
        return value
    if isinstance(value, CategoryItems):
        return f"{plural(len(value), 'item')} of whole categories"
    if isinstance(value, str | numbers.Number):
        return str(value)
    values = listed(value)
    texts = (str(_spelled(each) if isinstance(each, CategoryItems) else each) for each in values[:LISTED])
    return ", ".join(texts) + (f" and {len(values) - LISTED:,} more" if len(values) > LISTED else "")


def separator_in(workbook: Path) -> str:
    """The one between items that a saved workbook states."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(workbook) as book:
            stated = {row[0]: row[1] for row in book.get_sheet_by_name("About", load_merged_cells=False).to_python()}[
                BETWEEN_ITEMS
            ]
        return ast.literal_eval(str(stated)).strip(" ")
    except (CalamineError, OSError, LookupError, ValueError, SyntaxError) as error:
        raise DataError(
            f"{workbook} is not a workbook that bitmine wrote: give the sets as csv, or as lists"
        ) from error
