"""What the caller said about the input, and what a reader made of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from bitmine.errors import OptionError, one_of
from bitmine.files import Identity
from bitmine.labels import listed
from bitmine.options import completed
from bitmine.options.reading import ReadOptions

EMPTY = "empty"
TITLE = "above the header"
REPEATED = "repeating the header"

NAMING = ("basket", "item", "customer", "name", "value", "attributes")  # the options that give a column a role
_ANY_TABLE = ("basket", "customer", "attributes", "keep", "dayfirst", "decimal")
LAYOUTS = {  # and the options on columns that each serves
    "fimi": (),
    "baskets": (*_ANY_TABLE, "item", "item_separator", "ignore"),
    "lines": (*_ANY_TABLE, "item", "item_separator", "name", "value"),
    "onehot": (*_ANY_TABLE, "ignore", "quantities"),
    "table": (*_ANY_TABLE, "ignore", "bins"),
}
ON_COLUMNS = tuple(dict.fromkeys(option for options in LAYOUTS.values() for option in options))


class Reading:
    """The options of one read, the files that it opened, and its tally of rows."""

    def __init__(self, given: Mapping[str, object]) -> None:
        self.options: ReadOptions = completed(ReadOptions, given)
        self.sources: set[Identity] = set()
        self.left_out: Counter[str] = Counter()  # by reason
        self.blank_baskets = 0
        one_of("layout", self.options["layout"], (None, *LAYOUTS))
        one_of("decimal", self.options["decimal"], (None, ".", ","))
        if not self.given("attributes", "keep"):
            self.refuse("a read without `attributes` or `keep`", "dayfirst")
        if not self.given("attributes", "keep", "value", "bins", "quantities"):
            self.refuse("a read that takes no numbers", "decimal")

    def columns(self, *options: str) -> list[object]:
        """The columns that the caller named in these options."""
        names: list[object] = []
        for option in filter(self.given, options):
            value = self.options.get(option)
            names += listed(value) if option in ("basket", "attributes", "ignore") else [value]
        return names

    @property
    def named(self) -> list[object]:
        return self.columns(*NAMING, "ignore")

    @property
    def layout(self) -> str | None:
        """As given, or as the other options imply."""
        hints = {
            "table": ["bins"],
            "onehot": ["quantities"],
            "lines": ["basket"],
            "baskets": ["item", "item_separator"],
        }
        return self.options["layout"] or next((name for name, options in hints.items() if self.given(*options)), None)

    def given(self, *options: str) -> bool:
        return any(self._is_given(option, self.options.get(option)) for option in options)

    @staticmethod
    def _is_given(option: str, value: object) -> bool:
        if option in ("basket", "attributes"):
            return value is not None and bool(listed(value))
        return bool(value) if option == "quantities" else value is not None

    def refuse(self, what: str, *options: str) -> None:
        """An option that would have no effect is a mistake, and must not pass in silence."""
        for option in filter(self.given, options):
            raise OptionError(f"`{option}` doesn't apply to {what}: leave it out")

    def fit(self, layout: str) -> None:
        self.refuse(f"the {layout} layout", *(option for option in ON_COLUMNS if option not in LAYOUTS[layout]))
