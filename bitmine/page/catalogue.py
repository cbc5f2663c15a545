"""The products and categories that a reader can pick."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.categories.tree import Path
from bitmine.page.bundles import Bundle
from bitmine.page.subject import Shelves
from bitmine.page.wording import text, trail

COLOURS = 8  # in report.css. Any further top categories are grey


class Category(NamedTuple):
    name: str
    trail: str
    line: list[int]  # the numbers of the categories from the top down to it
    colour: int


class Catalogue:
    """The items of some bundles, in order of appearance, and then as many others as asked for, best sellers first."""

    def __init__(self, shelves: Shelves, bundles: Sequence[Bundle], others: int) -> None:
        used = list(dict.fromkeys(item for bundle in bundles for item in bundle.items))
        by_count = np.argsort(-shelves.store.counts, kind="stable")
        self.positions: Array = np.append(np.array(used, np.intp), by_count[~np.isin(by_count, used)][:others])
        self.categories: list[Category] = []
        self._paths: dict[Path, int] = {}
        self._numbers, self._tops = {position: number for number, position in enumerate(used)}, 0
        leaves, homes = shelves.nodes[self.positions, -1].tolist(), {}
        for leaf, position in zip(leaves, self.positions.tolist(), strict=True):
            if leaf not in homes:
                homes[leaf] = self._category(shelves.path(position))
        self.homes = [homes[leaf] for leaf in leaves]
        self.names = list(map(text, shelves.naming.names[self.positions]))
        labels = map(text, shelves.store.labels[self.positions])
        self.ids = [
            "" if name == label or name.endswith(f"({label})") else label
            for name, label in zip(self.names, labels, strict=True)
        ]

    def numbered(self, bundle: Bundle) -> Bundle:
        """With the catalogue's numbers for its items, and those of one category side by side."""
        numbers = (self._numbers[item] for item in bundle.items)
        return bundle._replace(items=tuple(sorted(numbers, key=lambda number: self.home(number).line)))

    def home(self, number: int) -> Category:
        return self.categories[self.homes[number]]

    def _category(self, path: Path) -> int:
        if path not in self._paths:
            if len(path) > 1:
                parent = self.categories[self._category(path[:-1])]
                above, colour = parent.line, parent.colour
            else:
                above, colour = [], min(self._tops, COLOURS)
                self._tops += 1
            self._paths[path] = number = len(self.categories)
            self.categories.append(Category(trail(path[-1:]), trail(path), [*above, number], colour))
        return self._paths[path]
