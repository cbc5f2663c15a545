"""Which categories are bought together. Only significant sets tie two of them, so chance draws no line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from pyroaring import BitMap

from bitmine.page.bundles import Bundle
from bitmine.page.catalogue import Catalogue
from bitmine.page.subject import Shelves

MOST_LINKS = 10


class Link(NamedTuple):
    ends: tuple[int, int]  # categories of the catalogue
    baskets: int  # that hold a bundle with something from both
    bundles: int


class Picture(NamedTuple):
    links: list[Link]  # the strongest first
    categories: list[int]
    found: int  # links, drawn or not


def picture(shelves: Shelves, catalogue: Catalogue, bundles: Sequence[Bundle]) -> Picture:
    """Of the highest level at which a bundle spans two categories."""
    levels = (_links(shelves, catalogue, bundles, level) for level in range(len(shelves.tree.levels)))
    links = sorted(next(filter(None, levels), []), key=lambda link: (-link.baskets, link.ends))
    drawn = links[:MOST_LINKS]
    return Picture(drawn, list(dict.fromkeys(end for link in drawn for end in link.ends)), len(links))


def _links(shelves: Shelves, catalogue: Catalogue, bundles: Sequence[Bundle], level: int) -> list[Link]:
    tidsets = defaultdict(list)
    for bundle in bundles:
        spanned = {category for item in bundle.items for category in catalogue.home(item).line[level : level + 1]}
        if len(spanned) > 1 and not bundle.doubt:
            tidset = shelves.store.tidset_at(catalogue.positions[list(bundle.items)].tolist())
            for ends in combinations(sorted(spanned), 2):
                tidsets[ends].append(tidset)
    return [Link(ends, len(BitMap().union(*some)), len(some)) for ends, some in tidsets.items()]
