"""What bitmine tells a person while it works: notes and progress bars, on standard error."""

from __future__ import annotations

import logging
import re
import sys
import unicodedata
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


class _StandardError(logging.Handler):
    """Looks the stream up for every note, because notebooks and tests replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        if sys.stderr:  # a windowed program has none
            print(f"bitmine: {printable(record.getMessage())}", file=sys.stderr)


log = logging.getLogger("bitmine")
log.addHandler(_StandardError())
log.propagate = False
if log.level == logging.NOTSET:
    log.setLevel(logging.INFO)


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a label can't drive the terminal."""
    if text.isprintable():
        return text
    return "".join(char if _is_harmless(char) else repr(char)[1:-1] for char in text)


def _is_harmless(char: str) -> bool:
    """Python would also spell out spaces, joiners, the tags of flags, and characters that it doesn't know."""
    joins = char in "\u200c\u200d" or "\U000e0020" <= char <= "\U000e007f"
    return char.isprintable() or joins or unicodedata.category(char) in ("Zs", "Co", "Cn")


def width(text: str) -> int:
    """The columns that `text` takes on a terminal. An emoji with its skin tone and its joined parts is one."""
    if text.isascii():
        return len(text)
    apart = re.sub("\u200d[\u2190-\U0001faff]|[\U0001f3fb-\U0001f3ff]", "", text)
    spacing = (char for char in apart if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in ("W", "F") else 1 for char in spacing)


def wants_progress(progress: bool | None) -> bool:
    """By default, progress shows where a person is watching."""
    if not sys.stderr:
        return False
    return (sys.stderr.isatty() or "ipykernel" in sys.modules) if progress is None else progress


def progress_bar(progress: bool | None, delay: float = 0.5, **options: Any) -> tqdm[NoReturn]:
    """A bar that appears once the work has lasted `delay` seconds, and leaves no trace."""
    from tqdm import tqdm

    return tqdm(disable=not wants_progress(progress), delay=delay, leave=False, **options)


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def aligned_rows(rows: Sequence[Sequence[str]], numbers: int | Container[int]) -> list[str]:
    """Rows as lines of padded columns. `numbers` (the first so many, or those listed) align right."""
    right = range(numbers) if isinstance(numbers, int) else numbers
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def padded(at: int, cell: str) -> str:
        padding = " " * (widths[at] - width(cell))
        return padding + cell if at in right else cell + padding

    return ["  ".join(padded(at, cell) for at, cell in enumerate(row)).rstrip(" ") for row in rows]
