"""What the caller said about the input, and what a reader made of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from bitmine.errors import OptionError, one_of
from bitmine.labels import listed
from bitmine.options import completed
from bitmine.options.reading import ReadOptions

LAYOUTS = ("fimi", "baskets", "lines", "onehot", "table")


class Reading:
    """The options of one read, and its tally of the rows left out, by reason."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.options: ReadOptions = completed(ReadOptions, given)
        one_of("layout", self.options["layout"], (None, *LAYOUTS))
        self.basket = [] if self.options["basket"] is None else listed(self.options["basket"])
        self.left_out: Counter[str] = Counter()

    @property
    def named(self) -> list[Any]:
        """The columns that the caller named."""
        return [*self.basket, *(name for name in (self.options["item"], self.options["customer"]) if name is not None)]

    def refuse(self, what: str, *options: str) -> None:
        """An option that would have no effect is a mistake, and must not pass in silence."""
        for option in options:
            if self.options.get(option) is not None and (option != "basket" or self.basket):
                raise OptionError(f"`{option}` doesn't apply to {what}: leave it out")


EMPTY = "empty"
TITLE = "above the header"
