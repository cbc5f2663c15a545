"""The first rows of a result, for a person: on a terminal or in a notebook."""

from __future__ import annotations

from html import escape

from bitmine.batch import Batch
from bitmine.terminal import aligned_rows, plural, printable
from bitmine.writers.table import Table, item_lists

ROWS = 20
_NUMBERS = {"count": "{:,}", "support": "{:.3%}", "score": "{:.4f}", "confidence": "{:.3f}", "lift": "{:,.2f}"}


def as_text(table: Table, total: int, rows: int = ROWS) -> str:
    """`table` holds the first rows of `total`."""
    numbers, cells = _cells(table.take(slice(rows)))
    return "\n".join([*aligned_rows(cells, numbers), *map(printable, footer(table, total, rows))])


def as_html(table: Table) -> str:
    numbers, (header, *body) = _cells(table.take(slice(ROWS)))

    def row(tag: str, cells: list[str]) -> str:
        sides = ("right" if at < numbers else "left" for at in range(len(cells)))
        pairs = zip(sides, cells, strict=True)
        return "<tr>" + "".join(f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>' for side, text in pairs)

    rows = "".join(row("td", cells) for cells in body)
    notes = "<br>".join(map(escape, footer(table, len(table), ROWS)))
    # The classes keep notebooks from typesetting what lies between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{row("th", header)}</thead>'
        f"<tbody>{rows}</tbody></table><p>{notes}</p></div>"
    )


def _cells(table: Table) -> tuple[int, list[list[str]]]:
    """How many columns hold numbers, and the rows under a header. Items come last, where they have room."""
    numbers, lists = [], []
    for name, column in table.columns().items():
        if isinstance(column, Batch):
            names = item_lists(column, table.store.labels, lambda items: ", ".join(map(table.name_of, items)))
            lists.append([name, *names])
        elif name in _NUMBERS:
            numbers.append([name, *map(_NUMBERS[name].format, column.tolist())])
    return len(numbers), [list(row) for row in zip(*numbers, *lists, strict=True)]


def footer(table: Table, total: int, rows: int) -> list[str]:
    return [f"{f'the first {rows:,} of ' if total > rows else ''}{plural(total, table.noun)}", *table.notes()]
