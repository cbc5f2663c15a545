"""What the caller said about the input, and what a reader made of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bitmine.errors import OptionError

LAYOUTS = ("fimi", "baskets", "lines", "onehot", "table")


@dataclass(frozen=True)
class Reading:
    """The options of one read, and its tally of the rows left out, by reason."""

    layout: str | None = None
    basket: Sequence[Any] = ()
    item: Any = None
    customer: Any = None
    columns: Sequence[Any] | None = None
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    progress: bool | None = None
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def named(self) -> list[Any]:
        """The columns that the caller named."""
        return [*self.basket, *(name for name in (self.item, self.customer) if name is not None)]

    def refuse(self, what: str, *options: str) -> None:
        """An option that would have no effect is a mistake, and must not pass in silence."""
        for option in options:
            value = getattr(self, option)
            if value is not None and not (option == "basket" and not value):
                raise OptionError(f"`{option}` doesn't apply to {what}: leave it out")


EMPTY = "empty"
TITLE = "above the header"
