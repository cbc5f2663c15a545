"""Numbers and users' text, as a page shows them."""

from __future__ import annotations

from collections.abc import Sequence

from bitmine.categories.tree import Path
from bitmine.terminal import printable

LONGEST_TEXT = 400
MOST_NAMED = 20
NO_CATEGORY = "No category"


def text(value: object) -> str:
    """A long text keeps its end, where an id may tell it from others."""
    whole, half = printable(str(value)), LONGEST_TEXT // 2
    return whole if len(whole) <= LONGEST_TEXT else f"{whole[:half]}…{whole[-half:]}"


def trail(path: Path) -> str:
    return text(" › ".join(part or "(unnamed)" for part in path) or NO_CATEGORY)  # noqa: RUF001


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def named(names: Sequence[object], most: int = MOST_NAMED) -> str:
    shown = [f"“{text(name)}”" for name in names[:most]] + [f"{len(names) - most:,} more"] * (len(names) > most)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def roughly(number: float) -> str:
    return f"{number:,.{0 if number >= 10 else 1}f}"
