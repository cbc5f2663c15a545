"""Columns are levels by default. These checks keep one that is no level from changing every score."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import pairwise

from bitmine.errors import OptionError
from bitmine.labels import match_key
from bitmine.readers.numbers import numbers_of

NESTED_SHARE = 0.9  # a name such as Misc may stand under several parents
FEWEST_ITEMS = 10  # among which a number for each is no category


def check_order(source: str, levels: list[str], texts: list[list[str]]) -> None:
    """Columns are levels by default, but not if one merely groups the values of the one before it."""
    for (name, above), (next_name, below) in pairwise(zip(levels, texts, strict=True)):
        upper, lower = set(above), set(below)
        if "" not in lower and 4 <= 2 * len(lower) <= len(upper) == len(set(zip(above, below, strict=True))):
            raise OptionError(
                f"{source}: {next_name!r} is more general than {name!r}, which comes before it. Name the `levels`, "
                "general to specific, and any column of display names as `name`"
            )


def check_numbers(source: str, levels: list[str], texts: list[list[str]]) -> None:
    """Among columns of text, one of numbers is a level only if it holds ids that nest with its neighbours."""
    numeric = [_is_numeric(set(column) - {""}) for column in texts]
    if all(is_numeric or not any(column) for is_numeric, column in zip(numeric, texts, strict=True)):
        return
    for at in (at for at, is_numeric in enumerate(numeric) if is_numeric):
        column, above, below = texts[at], texts[at - 1] if at else None, texts[at + 1] if at + 1 < len(texts) else None
        nests = (above is None or _nests(above, column)) and (below is None or _nests(column, below))
        if not (nests and _are_ids(column, above)):
            raise OptionError(
                f"{source}: the column {levels[at]!r} holds numbers, such as {max(column)}, that seem to be no "
                "categories. Name the `levels`, general to specific"
            )


def _is_numeric(values: set[str]) -> bool:
    return bool(values) and any(numbers_of(list(values), "", mark, None) is not None for mark in ".,")


def _nests(above: list[str], below: list[str]) -> bool:
    parents = Counter(child for parent, child in set(zip(above, below, strict=True)) if parent and child)
    return sum(count == 1 for count in parents.values()) >= NESTED_SHARE * len(parents)


def _are_ids(column: list[str], above: list[str] | None) -> bool:
    """Whole numbers, or codes such as 1.1, 1.2 and 2.1, which count up under each parent."""
    values = set(column) - {""}
    if all(isinstance(match_key(value), int) for value in values):
        return len(column) < FEWEST_ITEMS or len(values) < NESTED_SHARE * len(column)
    ends = defaultdict(list)
    for stem, _, end in (value.partition(".") for value in values):
        ends[stem].append(int(end) if stem.isdecimal() and end.isdecimal() else -1)
    stems = [value.partition(".")[0] for value in column]
    follows = above is None or (_nests(above, stems) and _nests(stems, above))
    return follows and all(min(numbers) in (0, 1, 10) for numbers in ends.values())
