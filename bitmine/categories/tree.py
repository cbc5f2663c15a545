"""The category tree. A node is its path: `A > Misc` and `B > Misc` are two nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.categories.score import level_shares
from bitmine.errors import DataError, OptionError, a_few, one_of, unknown, whole_number
from bitmine.files import Identity
from bitmine.labels import CategoryItems, Label, label_of, listed, match_key
from bitmine.terminal import plural

Path = tuple[str, ...]

MAX_LEVELS = 32
SEPARATOR = " > "
UNPLACED = "(unplaced)"


class CategoryTree:
    """Items under categories. Make one with `bitmine.read_tree`."""

    sources: frozenset[Identity] = frozenset()  # the files that it was read from, which no output may replace

    def __init__(
        self,
        paths: Mapping[Label, Path],
        levels: Sequence[str] = (),
        names: Mapping[Label, str] | None = None,
        depth: int | None = None,
        category_names: Mapping[Path, str] | None = None,
    ) -> None:
        """`paths` go from general to specific, with "" for an unnamed node."""
        trimmed = {path: trim(path) for path in set(paths.values())}
        depth = depth or max(map(len, trimmed.values()), default=0)
        if depth == 0:
            raise DataError("the tree gives no item a category: check the item and level columns")
        if depth > MAX_LEVELS:
            raise DataError(f"the tree has {depth:,} levels of categories, and the limit is {MAX_LEVELS}")
        self.height = depth + 1
        self.levels = (*levels[:depth], *(f"level {number + 1}" for number in range(len(levels), depth)))
        self.names = {match_key(item): name for item, name in (names or {}).items()}
        self._category_names = category_names or {}  # for categories that go by an id
        # Path 0 is the one that unplaced items share when they are grouped.
        self._paths = [path + ("",) * (depth - len(path)) for path in sorted({(), *trimmed.values()})]
        numbers = {trim(path): number for number, path in enumerate(self._paths)}
        self._items = {item: numbers[trimmed[path]] for item, path in paths.items() if trimmed[path]}
        self._by_key = {match_key(item): number for item, number in self._items.items()}

    def __len__(self) -> int:
        return len(self._items)

    def categories(self) -> list[str]:
        """The paths of all the categories, spelled out."""
        return sorted({spell(path[: depth + 1]) for path in self._paths for depth in range(len(trim(path)))})

    def __repr__(self) -> str:
        return f"<CategoryTree of {len(self):,} items under {SEPARATOR.join(self.levels)}>"

    def path(self, item: object) -> Path:
        """The categories of `item`, general to specific. An unplaced item has none."""
        return trim(self._paths[self._numbers([label_of(item)])[0]])

    def score(self, items: Iterable[Label], *, unplaced: str = "error") -> float:
        """The DiverseRank of `items`."""
        return float(sum(self.shares(items, unplaced=unplaced)))

    def shares(self, items: Iterable[Label], *, unplaced: str = "error") -> list[Fraction]:
        """What each level adds to the score, as exact fractions."""
        labels = list(dict.fromkeys(map(label_of, listed(items))))
        kept, nodes = self.place(labels, unplaced)
        return level_shares(nodes[kept])

    def items_under(self, path: str | Sequence[str]) -> CategoryItems:
        """The items of a category, given by its path, as `A > B`, or by a name that only it has."""
        node = self._node(path)
        inside = [full[: len(node)] == node for full in self._paths]
        return CategoryItems(item for item, number in self._items.items() if inside[number])

    def rollup(self, level: int | str) -> CategoryTree:
        """The tree above `level`, whose items are that level's categories."""
        number = self.level_number(level)
        if number == 1:
            raise OptionError("level 1 can be mined but not scored, as nothing is above it: use a deeper level")
        paths: dict[Label, Path] = {label: node[:-1] for node, label in self._labels_at(number).items()}
        tree = CategoryTree(paths, self.levels, self.names_at(number), number - 1, self._category_names)
        tree.sources = self.sources
        return tree

    def names_at(self, level: int | str) -> dict[Label, str]:
        """The display names of a level's categories, where they have any besides their labels."""
        labels, names = self._labels_at(self.level_number(level)), self._category_names
        return {label: names[trim(node)] for node, label in labels.items() if trim(node) in names}

    def sample(self) -> tuple[Label, Path]:
        """The first of the items with the longest path, and that path."""
        lengths = [len(trim(path)) for path in self._paths]
        item = max(self._items, key=lambda item: lengths[self._items[item]])
        return item, self.path(item)

    def ancestors(self, items: Sequence[Label], level: int | str, unplaced: str) -> list[str | None]:
        """The label of each item's category at `level`, or None for an item that is dropped."""
        number = self.level_number(level)
        self.place(items, unplaced)
        labels = self._labels_at(number)
        by_path = [None if unplaced == "drop" else UNPLACED, *(labels[path[:number]] for path in self._paths[1:])]
        return [by_path[path] for path in self._numbers(items)]

    def place(self, items: Sequence[Label | None], unplaced: str, kind: str = "item") -> tuple[Array, Array]:
        """Which of `items` to keep, and the node above each at every level."""
        one_of("unplaced", unplaced, ("error", "drop", "group"))
        numbers = np.array(self._numbers(items), np.intp)
        missing = [items[at] for at in np.flatnonzero(numbers == 0).tolist()]
        if missing and unplaced == "error":
            raise DataError(
                f"the tree has no category for {plural(len(missing), kind)}: {a_few(missing)}. Add them, "
                'or use `unplaced` with "drop" (leave them out) or "group" (one shared top category)'
            )
        return (numbers != 0) | (unplaced == "group"), self._nodes[numbers]

    def _numbers(self, items: Sequence[Any]) -> list[int]:
        by_key = self._by_key
        return [by_key.get(item) or by_key.get(match_key(item), 0) for item in items]

    @cached_property
    def _nodes(self) -> Array:
        """For each path, a number for its node at each level. No two nodes share one."""
        numbers: dict[Path, int] = {}
        depths = range(1, self.height)
        nodes = [[numbers.setdefault(path[:depth], len(numbers)) for depth in depths] for path in self._paths]
        return np.array(nodes, np.int32)

    def level_number(self, level: int | str) -> int:
        """From 1, for a level given by its name or its number."""
        if isinstance(level, str):
            names = [name.casefold() for name in self.levels]
            if level.casefold() in names:
                return names.index(level.casefold()) + 1
            if not level.isdecimal():
                raise unknown("level", level, self.levels)
            level = int(level)
        if whole_number("level", level) >= self.height:
            raise OptionError(f"the tree has levels 1 to {self.height - 1}, not {level}")
        return level

    def _labels_at(self, level: int) -> dict[Path, str]:
        """A node's label is its name, or its whole path where that name is empty or repeated."""
        nodes = sorted({path[:level] for path in self._paths[1:]})
        uses = Counter(node[-1] for node in nodes)
        labels = {node: node[-1] if node[-1] and uses[node[-1]] == 1 else spell(node) for node in nodes}
        for label, uses_of_label in Counter([UNPLACED, *labels.values()]).most_common(1):
            if uses_of_label > 1:
                raise DataError(f"two categories at level {level} would be called {label!r}: rename one")
        return labels

    def _node(self, path: str | Sequence[str]) -> Path:
        nodes = sorted({full[:depth] for full in self._paths[1:] for depth in range(1, self.height)})
        wanted = tuple(str(part).strip() for part in listed(path))
        if wanted in nodes:
            return wanted
        text = SEPARATOR.join(wanted)
        split = tuple(part.strip() for part in text.split(">"))
        matches = [node for node in nodes if node == split] or [node for node in nodes if node[-1] == text]
        # A category and its descendant of the same name are no real choice.
        if matches and all(node[: len(matches[0])] == matches[0] for node in matches):
            return matches[0]
        if matches:
            paths = a_few([spell(node) for node in matches])
            raise OptionError(f"several categories are called {text!r}: give one of the paths {paths}")
        raise unknown("category", text, (spell(node) if ">" in text else node[-1] for node in nodes if node[-1]))


def trim(path: Path) -> Path:
    """`path` without the unnamed nodes at its end."""
    while path and not path[-1]:
        path = path[:-1]
    return path


def spell(path: Path) -> str:
    return SEPARATOR.join(path).strip() or SEPARATOR.strip()
