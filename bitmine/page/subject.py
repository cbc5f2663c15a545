"""What a page is about: the data as it was given, and as it is mined."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.categories.tree import CategoryTree, Path
from bitmine.labels import CategoryItems, listed
from bitmine.options.page import ReportOptions
from bitmine.query.naming import Naming
from bitmine.store.store import Store
from bitmine.store.update import where


@dataclass(frozen=True)
class Shelves:
    """A store's items under their categories."""

    store: Store
    tree: CategoryTree

    @cached_property
    def naming(self) -> Naming:
        return Naming.of(self.store, self.tree)

    @cached_property
    def _placed(self) -> tuple[Array, Array]:
        return self.tree.place(self.store.items, "drop")

    @property
    def unplaced(self) -> Array:
        return np.flatnonzero(~self._placed[0])

    @property
    def nodes(self) -> Array:
        """For each item, the number of its category at each level."""
        return self._placed[1]

    def path(self, position: int) -> Path:
        return self.tree.path(self.store.items[position])


@dataclass(frozen=True)
class Subject:
    source: Store
    given: Shelves  # the baskets that pass `where`
    mined: Shelves  # the same, unless it was rolled up
    categories: dict[str, CategoryItems]  # that are left out, by the names that they were given
    exclude: list[object]  # for the miners

    @staticmethod
    def of(source: Store, tree: CategoryTree, options: ReportOptions) -> Subject:
        categories = {name: tree.items_under(name) for name in each(options["exclude_category"])}
        store = where(source, options["where"])
        given, exclude, level = Shelves(store, tree), each(options["exclude"]), options["level"]
        if level is None:
            return Subject(source, given, given, categories, [*exclude, *categories.values()])
        above = tree.rollup(level)
        rolled = store.rollup(tree, level, unplaced=options["unplaced"], exclude=list(categories.values()))
        return Subject(source, given, Shelves(rolled, above), categories, exclude)

    @property
    def rolled_up(self) -> bool:
        return self.mined is not self.given

    @property
    def nouns(self) -> tuple[str, str]:
        """What the reader calls one mined item, and several."""
        return ("category", "categories") if self.rolled_up else ("product", "products")


def each(option: object) -> list[Any]:
    """What an option names. A whole category is one thing."""
    return [] if option is None else [option] if isinstance(option, CategoryItems) else listed(option)
