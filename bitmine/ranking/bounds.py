"""The bounds on DiverseRank, and the bar that the k-th best set raises. All strategies share them.

A bound is a fraction, computed as two whole numbers and divided once. Rounding keeps order, and two
fractions with denominators under `EXACT` differ as floats too, so ties are real ties. A bound with a
larger denominator is only ever used with a margin that makes it err towards searching on.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import kernel, record, step

EXACT = 2.0**26
MARGIN = 1e-12
UNLIMITED = 1 << 40

# What sets are ranked by, short of their items.
KEY = np.dtype([("score", np.float64), ("length", np.int64), ("count", np.int64)])
LEVEL = record(
    "chosen",  # g(l): distinct ancestors of the chosen items
    "all",  # G(l): the same for the chosen items and the candidates
)
STATE = record("tick", "kept")


class Ranker(NamedTuple):
    """One thread's view of the tree and of the best sets so far."""

    nodes: Array  # each item's ancestor at each level
    seen: Array  # for each node, when it was last met
    levels: Any  # a LEVEL for each, and one for the items themselves
    bounds: Array  # of the surveyed node, by the level of one more merge; negative until computed
    best: Array  # the KEYs of the best sets: a heap of k places, worst first
    state: Array


def new_ranker(nodes: Array, k: int) -> Ranker:
    return Ranker(
        nodes=nodes,
        seen=np.zeros(nodes.max(initial=0) + 1, np.int64),
        levels=np.zeros(nodes.shape[1] + 1, LEVEL),
        bounds=np.empty(nodes.shape[1] + 1),
        best=np.empty(k, KEY),
        state=np.zeros(1, STATE),
    )


def set_bar(ranker: Ranker, keys: Array) -> None:
    """Start again from the `keys` of sets known to exist, worst first."""
    if len(ranker.best):
        ranker.best[: len(keys)] = keys
        ranker.state["kept"] = len(keys)


@step
def survey(ranker: Ranker, items: Array, chosen: int, size: int) -> None:
    """Count the ancestors of the chosen `items[:chosen]`, and of those with the candidates up to `size`."""
    state, nodes, seen = ranker.state[0], ranker.nodes, ranker.seen
    state.tick += 2
    tick, depth = state.tick, nodes.shape[1]
    for level in range(depth):
        groups = 0
        for at in range(size):
            node = nodes[items[at], level]
            groups += seen[node] < tick
            seen[node] = max(seen[node], tick + (at < chosen))
            if at < chosen:
                ranker.levels[level].chosen = groups
        ranker.levels[level].all, ranker.bounds[level + 1] = groups, -1
    ranker.levels[depth].chosen = chosen
    ranker.levels[depth].all, ranker.bounds[0] = size, -1


@step
def merging_level(ranker: Ranker, item: int) -> int:
    """The deepest level at which a candidate shares an ancestor with the chosen items, or -1."""
    shared = 0
    for level in range(ranker.nodes.shape[1]):
        shared += ranker.seen[ranker.nodes[item, level]] > ranker.state[0].tick
    return shared - 1


@step
def node_bound(ranker: Ranker, one_more_merge: int) -> tuple[float, float]:
    """The surveyed node's bound, and its margin. With one chosen item it is Wu's tail bound, and with no
    candidates it is the score. `one_more_merge` is a level at which a further item would merge, or -1.
    """
    levels, depth = ranker.levels, ranker.nodes.shape[1]
    numerator, denominator = 0.0, 1.0
    for level in range(depth):
        spread = levels[level].all - 1
        merges = levels[level + 1].chosen - levels[level].chosen + (level == one_more_merge)
        if spread > 0:
            above, below = (spread, spread + merges) if merges else (1, 1)
            numerator = numerator * below + (depth - level) * above * denominator
            denominator *= below
    denominator *= depth * (depth + 1) // 2
    return numerator / denominator, 0.0 if denominator < EXACT else MARGIN


@step
def longest(ranker: Ranker, score: float) -> int:
    """The most items that a set under the surveyed node has if it reaches the bound `score`."""
    return ranker.levels[0 if score == 1 else ranker.nodes.shape[1]].all


@step
def _below(score: float, length: int, count: int, key: Any) -> bool:
    if score != key.score:
        return score < key.score
    return length < key.length or (length == key.length and count < key.count)


@step
def clears_bar(ranker: Ranker, score: float, length: int, count: int) -> bool:
    """Whether a set with this key may belong to the top k. Until k sets exist, any may."""
    kept = ranker.state[0].kept
    return kept == 0 or kept < len(ranker.best) or not _below(score, length, count, ranker.best[0])


@step
def may_reach(ranker: Ranker, score: float) -> bool:
    """As `clears_bar`, by the score alone, as Wu compares."""
    return clears_bar(ranker, score, UNLIMITED, UNLIMITED)


@step
def breadth_needed(ranker: Ranker) -> int:
    """The fewest top categories that a set must span to clear the bar: once that is at 1, one for each item."""
    kept = ranker.state[0].kept
    return ranker.best[0].length if kept > 0 and kept == len(ranker.best) and ranker.best[0].score == 1 else 0


@step
def _put(key: Any, score: float, length: int, count: int) -> None:
    key.score, key.length, key.count = score, length, count


@step
def raise_bar(ranker: Ranker, score: float, length: int, count: int) -> None:
    """Keep a key among the k best."""
    best, state = ranker.best, ranker.state[0]
    if state.kept < len(best):
        at = state.kept
        state.kept += 1
        while at > 0 and _below(score, length, count, best[(at - 1) >> 1]):
            best[at] = best[(at - 1) >> 1]
            at = (at - 1) >> 1
        _put(best[at], score, length, count)
    elif state.kept and not _below(score, length, count, best[0]):
        at, child = 0, 1
        while child < len(best):
            other = best[min(child + 1, len(best) - 1)]
            child += _below(other.score, other.length, other.count, best[child])
            if _below(score, length, count, best[child]):
                break
            best[at] = best[child]
            at, child = child, 2 * child + 1
        _put(best[at], score, length, count)


@kernel
def bound_all(ranker: Ranker, offsets: Array, items: Array, chosen: Array, keys: Array, margins: Array) -> None:
    """Bound many nodes. Each is a run of `items` that begins with its `chosen` ones."""
    run = 0
    while run < len(keys):
        survey(ranker, items[offsets[run] :], chosen[run], offsets[run + 1] - offsets[run])
        keys[run].score, margins[run] = node_bound(ranker, -1)
        keys[run].length = longest(ranker, keys[run].score)
        run += 1


def bounds_of(nodes: Array, offsets: Array, items: Array, chosen: Array, counts: Array) -> tuple[Array, Array]:
    """The KEY that bounds each node, and its margin."""
    keys, margins = np.empty(len(counts), KEY), np.empty(len(counts))
    keys["count"] = counts
    bound_all(new_ranker(nodes, 0), offsets, items.astype(np.int32), chosen.astype(np.int64), keys, margins)
    return keys, margins
