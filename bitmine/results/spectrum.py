"""How many itemsets there are."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from bitmine.errors import one_of
from bitmine.strategies.base import Stats
from bitmine.terminal import aligned_rows


@dataclass(frozen=True, repr=False)
class Spectrum:
    """The number of itemsets of each length. If it is not `complete`, there are at least so many."""

    by_length: dict[int, int]
    complete: bool
    stats: Stats

    @property
    def total(self) -> int:
        return sum(self.by_length.values())

    def text(self, format: str = "table") -> str:
        """As a `table`, `csv` or `jsonl`."""
        one_of("format", format, ("table", "csv", "jsonl"))
        rows = [(length, Decimal(sets)) for length, sets in self.by_length.items()]  # an int can be too long to print
        if format == "csv":
            return "\n".join(["length,itemsets", *(f"{length},{sets}" for length, sets in rows)])
        if format == "jsonl":
            return "\n".join(f'{{"length":{length},"itemsets":{sets}}}' for length, sets in rows)
        lines = aligned_rows([("length", "itemsets"), *((str(length), f"{sets:,}") for length, sets in rows)], 2)
        return "\n".join([*lines, f"{'' if self.complete else 'at least '}{Decimal(self.total):,} in all"])

    def __repr__(self) -> str:
        return self.text()
