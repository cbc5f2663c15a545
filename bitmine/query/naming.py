"""Items as people call them: the names to show, and the items that an option means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from bitmine.arrays import Array
from bitmine.categories.tree import CategoryTree
from bitmine.errors import OptionError, a_few, unknown
from bitmine.labels import CategoryItems, label_of, listed, match_key
from bitmine.store.store import Store


class Naming:
    """The display names of a store's items. A tree's names go before the store's. It is false if there are none.

    No name is looked at until one is needed.
    """

    def __init__(self, store: Store, tree: CategoryTree | None = None) -> None:
        self._store, self._tree = store, tree

    @staticmethod
    def of(store: Store, tree: CategoryTree | None = None) -> Naming:
        """The one that is in use for this pair, if any, so that the pieces of a result share its work."""
        return _in_use.setdefault((id(store), id(tree)), Naming(store, tree))

    def __bool__(self) -> bool:
        return bool(self._store.names or (self._tree is not None and self._tree.names))

    @cached_property
    def names(self) -> Array:
        """By position in the store. An item without a name goes by its label, and a shared name reads `tea (7)`."""
        uses = Counter(self._given)
        pairs = zip(self._given, map(str, self._store.items), strict=True)
        distinct = (name if uses[name] == 1 or name == label else f"{name} ({label})" for name, label in pairs)
        return np.fromiter(distinct, object, len(self._given))

    def name_of(self, item: object) -> str:
        """The display name for a label."""
        position = self._store.find(item) if self else None
        return str(item) if position is None else self.names[position]

    def a_few(self, positions: Iterable[int]) -> str:
        """These items, for a message."""
        return a_few((self.names if self else self._store.labels)[list(positions)].tolist())

    def find(self, item: object) -> int | None:
        """The position of the item with this label, or else with this name. None if there is neither."""
        position = self._store.find(item)
        if position is not None or not self:
            return position
        positions = self._by_name.get(str(label_of(item)), [])
        if len(positions) > 1:
            ids = a_few(self._store.labels[positions].tolist(), 50)
            raise OptionError(f"{len(positions):,} items are called {item!r}: give the id that you mean, of {ids}")
        return positions[0] if positions else None

    def index(self, item: object) -> int:
        """As `find`, but an unknown item is an error that suggests near ones."""
        position = self.find(item)
        if position is None:
            raise unknown("item", item, [*(self._given if self else ()), *self._store.items])
        return position

    def every(self, items: object) -> list[int]:
        """The positions of one item or several, which must all exist."""
        return [] if items is None else [self.index(item) for item in listed(items)]

    def positions(self, items: object) -> list[int]:
        """As `every`, but it also takes whole categories, of whose items the store may lack some."""
        positions = []
        for item in [] if items is None else [items] if isinstance(items, CategoryItems) else listed(items):
            positions += self._store.positions(item) if isinstance(item, CategoryItems) else [self.index(item)]
        return positions

    @cached_property
    def _given(self) -> list[str]:
        own, lent = self._store.names, {} if self._tree is None else self._tree.names
        return [str((lent and lent.get(match_key(item))) or own.get(item) or item) for item in self._store.items]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        """Both as it was given and as it is shown."""
        by_name: dict[str, list[int]] = {}
        for position, spellings in enumerate(zip(self._given, self.names, strict=True)):
            for name in set(spellings):
                by_name.setdefault(name, []).append(position)
        return by_name


_in_use: WeakValueDictionary[tuple[int, int], Naming] = WeakValueDictionary()  # each keeps its pair, and so its key
