"""Warnings on what was read as it stands, but may not be meant so."""

import re
import unicodedata
from collections.abc import Iterable

from bitmine.errors import a_few
from bitmine.labels import BLANK, Label
from bitmine.readers.lines import Lines
from bitmine.terminal import log

_TOTAL = re.compile(r"(.*=)?(grand )?totals?:?", re.IGNORECASE)


def warn_of_lookalikes(kind: str, labels: Iterable[Label]) -> None:
    """Labels come back as they went in, so those that differ only in spelling stay apart."""
    first_of: dict[str, str] = {}
    for label in labels:
        if not isinstance(label, str):
            return
        first = first_of.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        if first != label:
            log.warning(f"the {kind} {first!a} and {label!a} look alike but count apart: if they are one, respell it")
            return


def warn_of_total(lines: Lines) -> None:
    last = [lines.items.labels[code] for code in lines.items.codes[lines.baskets == lines.size - 1] if code != BLANK]
    if totals := [label for label in last if _TOTAL.fullmatch(str(label))]:
        log.warning(f"the last basket holds {a_few(totals)}: if that row sums up the others, remove it")
