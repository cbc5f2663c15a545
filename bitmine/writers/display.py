"""The first rows of a result, for a person: on a terminal or in a notebook."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from typing import BinaryIO

from bitmine.terminal import aligned_rows, plural, printable
from bitmine.writers.table import SHOWN_ROWS, Export, Lists, Table

_SPELLINGS: dict[str, Callable[[float], str]] = {
    **dict.fromkeys(("count", "other_count", "customers"), "{:,}".format),
    **dict.fromkeys(("support", "other_support", "antecedent_support", "consequent_support"), "{:.3%}".format),
    **dict.fromkeys(("expected", "lift", "value"), "{:,.2f}".format),
    **dict.fromkeys(("surprise", "strength"), "{:,.1f}".format),
    **dict.fromkeys(("confidence", "improvement"), "{:.3f}".format),
    "significant": lambda significant: "yes" if significant else "no",
    "p_value": lambda p: f"{p:.3g}" if p >= 1e-300 else "<1e-300",
}


def write(export: Export, file: BinaryIO) -> None:
    file.write(f"{as_text(*export.head(), export.rows)}\n".encode())


def as_text(table: Table, total: int, rows: int = SHOWN_ROWS) -> str:
    """`table` holds the first rows of `total`."""
    numbers, cells = _cells(table.take(slice(rows)))
    return "\n".join([*aligned_rows(cells, numbers), *map(printable, footer(table, total, rows))])


def as_html(table: Table) -> str:
    numbers, (header, *body) = _cells(table.take(slice(SHOWN_ROWS)))

    def row(tag: str, cells: list[str]) -> str:
        sides = ("right" if at < numbers else "left" for at in range(len(cells)))
        pairs = zip(sides, map(printable, cells), strict=True)
        return "<tr>" + "".join(f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>' for side, text in pairs)

    rows = "".join(row("td", cells) for cells in body)
    notes = "<br>".join(map(escape, footer(table, len(table), SHOWN_ROWS)))
    # The classes keep notebooks from typesetting what lies between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{row("th", header)}</thead>'
        f"<tbody>{rows}</tbody></table><p>{notes}</p></div>"
    )


def _cells(table: Table) -> tuple[int, list[list[str]]]:
    """How many columns hold numbers, and the rows under a header. Items come last, where they have room."""
    numbers, lists = [], []
    for name, column in table.shown().items():
        cells = table.cells(column, lambda words: ", ".join(map(str, words)))
        if isinstance(column, Lists):
            lists.append([name, *cells])
        else:
            spell = _SPELLINGS.get(name, "{:,.4f}".format)
            numbers.append([name, *("-" if cell is None else spell(cell) for cell in cells)])
    return len(numbers), [list(row) for row in zip(*numbers, *lists, strict=True)]


def footer(table: Table, total: int, rows: int) -> list[str]:
    return [f"{f'the first {rows:,} of ' if total > rows else ''}{plural(total, table.noun)}", *table.notes()]
