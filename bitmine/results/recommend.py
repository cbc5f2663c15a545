"""An index of rules by the items that they suggest."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, offsets_of
from bitmine.batch import Batch
from bitmine.compiled import kernel, step


class Candidates(NamedTuple):
    """A run of rules for each item that some consequent holds, best first.

    Two quick tests rule out most antecedents that a cart doesn't hold: the witness is one that suits many items,
    and the signature suits few.
    """

    items: Array
    starts: Array
    rules: Array
    witnesses: Array  # the antecedent's rarest item
    signatures: Array  # a bit for each of its items, which they share if there are over 64


class Recommender:
    def __init__(self, antecedents: Batch, consequents: Batch, counts: Array) -> None:
        """The rules come best first. `counts` are those of all items."""
        self._members, self._offsets = antecedents.members.astype(np.int32), antecedents.offsets
        self._bits = np.zeros(len(counts), np.int64)
        used = np.unique(self._members)
        self._bits[used] = 1 << np.arange(len(used)) % 64
        firsts = self._offsets[:-1]
        witnesses = np.minimum.reduceat(counts.astype(np.int64)[self._members] << 32 | self._members, firsts)
        signatures = np.bitwise_or.reduceat(self._bits[self._members], firsts)
        rules = np.arange(len(consequents)).repeat(consequents.lengths)[consequents.members.argsort(kind="stable")]
        items, sizes = np.unique(consequents.members, return_counts=True)
        self._candidates = Candidates(
            items.astype(np.int32), offsets_of(sizes), rules, witnesses.astype(np.int32)[rules], signatures[rules]
        )

    def best(self, cart: list[int], k: int) -> tuple[Array, Array]:
        """The first `k` items that `cart` lacks, by their best rule whose antecedent it holds; and those rules."""
        held = np.zeros(len(self._bits), bool)
        held[cart] = True
        signature = int(np.bitwise_or.reduce(self._bits[cart]))
        found = np.empty(len(self._candidates.items), np.int64)
        found = found[: _match(self._candidates, self._members, self._offsets, held, signature, found)]
        first = np.sort(np.partition(found, k)[:k] if k < len(found) else found)
        return first.astype(np.int32), first >> 32


@step
def _holds(held: Array, members: Array, start: int, stop: int) -> bool:
    while start < stop and held[members[start]]:
        start += 1
    return start == stop


@kernel
def _match(candidates: Candidates, members: Array, offsets: Array, held: Array, signature: int, found: Array) -> int:
    """Fill `found` with a rule and an item in each number, and return how many there are."""
    size = 0
    for run in range(len(candidates.items)):
        item = candidates.items[run]
        if held[item]:
            continue
        for at in range(candidates.starts[run], candidates.starts[run + 1]):
            if held[candidates.witnesses[at]] & (candidates.signatures[at] & ~signature == 0):
                rule = candidates.rules[at]
                if _holds(held, members, offsets[rule], offsets[rule + 1]):
                    found[size] = rule << 32 | item
                    size += 1
                    break
    return size
