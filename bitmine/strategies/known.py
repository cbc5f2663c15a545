"""The maximal sets that GenMax has found, kept in the two ways that its Figure 14 compares.

They are numbered as they come, and a selection among them is a bitmap of those numbers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pyroaring import BitMap


class KnownList:
    """The figure's GenMax: a check reads the sets one at a time."""

    def __init__(self) -> None:
        self._sets: list[frozenset[int]] = []
        self.size = 0
        self.comparisons = 0  # sets read

    def clear(self) -> None:
        self._sets, self.size = [], 0

    def add(self, itemset: list[int]) -> None:
        self._sets.append(frozenset(itemset))
        self.size += 1

    def holding(self, among: BitMap, columns: Iterable[int]) -> BitMap:
        wanted, sets = frozenset(columns), self._sets
        self.comparisons += len(among)
        return BitMap([number for number in among if wanted <= sets[number]])

    def any_holds(self, among: BitMap, columns: Iterable[int]) -> bool:
        wanted = frozenset(columns)
        for number in among:
            self.comparisons += 1
            if wanted <= self._sets[number]:
                return True
        return False


class KnownIndex:
    """The figure's GenMax', of section 4.5: each column has a bitmap of the sets that hold it."""

    def __init__(self) -> None:
        self._holders: defaultdict[int, BitMap] = defaultdict(BitMap)
        self.size = 0
        self.comparisons = 0  # bitmaps intersected

    def clear(self) -> None:
        self._holders, self.size = defaultdict(BitMap), 0

    def add(self, itemset: list[int]) -> None:
        for column in itemset:
            self._holders[column].add(self.size)
        self.size += 1

    def holding(self, among: BitMap, columns: Iterable[int]) -> BitMap:
        for column in columns:
            self.comparisons += 1
            if not (among := among & self._holders[column]):
                break
        return among

    def any_holds(self, among: BitMap, columns: Iterable[int]) -> bool:
        return bool(self.holding(among, columns))
