"""The errors that input can cause, and the phrases that their messages share."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice


class BitmineError(Exception):
    """Base of every error that input can cause. Its message names the cause and the way out."""


class DataError(BitmineError, ValueError):
    """A file or table is missing, damaged, ambiguous or past a limit."""


class OptionError(BitmineError, ValueError):
    """An option has a bad value, or can't be served together with another."""


class TooManyResults(BitmineError):
    """The answer would not fit in memory."""


def a_few(things: Collection[object], shown: int = 5) -> str:
    """The first few of `things`, and how many more there are."""
    more = f" and {len(things) - shown:,} more" if len(things) > shown else ""
    return ", ".join(repr(thing)[:80] for thing in islice(things, shown)) + more


def check_timeout(timeout: object) -> None:
    if timeout is not None and not (isinstance(timeout, numbers.Real) and float(timeout) > 0):
        raise OptionError(f"`timeout` must be a number of seconds above 0, not {timeout!r}")


def unknown(kind: str, name: object, known: Iterable[object]) -> OptionError:
    """The error for a name that doesn't exist, with the nearest names that do."""
    from difflib import get_close_matches

    by_text = {str(other).casefold(): other for other in known}
    nearest = [by_text[text] for text in get_close_matches(str(name).casefold(), by_text, 3, 0.5)]
    advice = f"did you mean {a_few(nearest)}?" if nearest else f"there are {a_few(by_text.values(), 8) or 'none'}"
    return OptionError(f"unknown {kind} {name!r}: {advice}")


def one_of(option: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):  # it may not be hashable
        raise OptionError(f"unknown {option} {value!r}: choose from {a_few(choices, len(choices))}")


def whole_number(option: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, numbers.Integral)) or int(value) < least:
        raise OptionError(f"`{option}` must be a whole number of at least {least}, not {value!r}")
    return int(value)


@contextmanager
def needs(package: str, purpose: str) -> Iterator[None]:
    """Guard the import of an optional package."""
    try:
        yield
    except ImportError as error:
        raise BitmineError(f"{purpose} needs a package that is missing: pip install {package}") from error
