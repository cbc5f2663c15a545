"""DiverseRank in exact fractions. Kernels use the rounded form in `bounds`, and defer to this on doubt."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

from bitmine.arrays import Array


def level_shares(nodes: Array) -> list[Fraction]:
    """Each level's weight times its merging factor, for items with these ancestors (a row for each)."""
    size, levels = nodes.shape
    groups = [*(len(set(ancestors)) for ancestors in nodes.T.tolist()), size]
    return [
        Fraction(2 * (levels - level) * (above - 1), levels * (levels + 1) * (below - 1)) if above > 1 else Fraction(0)
        for level, (above, below) in enumerate(pairwise(groups))
    ]
