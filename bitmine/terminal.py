"""What bitmine tells a person while it works: notes and progress bars, on standard error."""

from __future__ import annotations

import logging
import sys
from collections.abc import Container, Sequence
from typing import Any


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
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def wants_progress(progress: bool | None) -> bool:
    """By default, progress shows where a person is watching."""
    if not sys.stderr:
        return False
    return (sys.stderr.isatty() or "ipykernel" in sys.modules) if progress is None else progress


def progress_bar(progress: bool | None, delay: float = 0.5, **options: Any) -> Any:
    """A bar that appears once the work has lasted `delay` seconds, and leaves no trace."""
    from tqdm import tqdm

    return tqdm(disable=not wants_progress(progress), delay=delay, leave=False, **options)


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def aligned_rows(rows: Sequence[Sequence[str]], numbers: int | Container[int]) -> list[str]:
    """Rows as lines of padded columns. `numbers` (the first so many, or those listed) align right."""
    right = range(numbers) if isinstance(numbers, int) else numbers
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join((cell.rjust if at in right else cell.ljust)(widths[at]) for at, cell in enumerate(row)).rstrip()
        for row in rows
    ]
