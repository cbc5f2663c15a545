"""The options of the miners."""

import os
from typing import Annotated, TypedDict

from bitmine.options import SWITCH, Names, Option
from bitmine.options.reading import Progress


class Selection(TypedDict, total=False):
    min_support: Annotated[float | str | None, Option("the threshold as a share of the baskets: 0.02 or 2%", "SHARE")]
    min_count: Annotated[int | None, Option("the threshold as a number of baskets", "N")]
    min_len: Annotated[int | None, Option("the fewest items in a set", "N")]
    max_len: Annotated[int | None, Option("the most items in a set", "N")]
    contains: Annotated[Names, Option("items that every set must hold", "ITEM...")]
    exclude: Annotated[Names, Option("items to remove before mining", "ITEM...")]
    min_customers: Annotated[int | None, Option("the fewest distinct customers behind a set", "N")]


class Running(Progress, total=False):
    threads: Annotated[int | None, Option("how many to run on (default: one for each core)", "N")]
    timeout: Annotated[float | None, Option("stop after this many seconds, with what was found", "SECONDS")]


class Switches(TypedDict, total=False):
    diffsets: Annotated[bool | None, Option("genmax: diffset propagation", SWITCH)]
    focusing: Annotated[bool | None, Option("genmax: progressive focusing", SWITCH)]
    reordering: Annotated[bool | None, Option("genmax: reordering of combine sets", SWITCH)]
    absorbing: Annotated[bool | None, Option("genmax: items of equal count join the itemset at once", SWITCH)]
    indexing: Annotated[bool | None, Option("genmax: superset checks by bitmaps, not down a list", SWITCH)]


class Ordering(TypedDict, total=False):
    order: Annotated[Names, Option("the first items of the order that defines tails", "ITEM...")]


class LongRunning(Running, total=False):
    executor: Annotated[object, Option("run on this Dask client, or on the scheduler at this address", "ADDRESS")]
    checkpoint: Annotated[str | os.PathLike[str] | None, Option("keep the run here, and go on from it", "FOLDER")]


class Searching(LongRunning, Switches, Ordering, total=False):
    strategy: Annotated[str, Option("packed, genmax or fpstar", "NAME", "packed")]


class Counting(Selection, LongRunning, total=False):
    pass


class Mining(Selection, Searching, total=False):
    max_results: Annotated[int | None, Option("stop after this many sets", "N")]


class Placing(TypedDict, total=False):
    unplaced: Annotated[str, Option("what to do with items without a category: error, drop or group", "HOW", "error")]


class Best(TypedDict, total=False):
    k: Annotated[int, Option("how many sets", "N", 10)]
    max_overlap: Annotated[int | None, Option("the most items that a set may share with each one before it", "N")]


class Diverse(Best, Placing, Selection, Searching, total=False):
    bound: Annotated[str, Option("what to prune by: node, tail or none", "BOUND", "node")]
    ties: Annotated[str, Option("what orders sets of equal score: surprise or length", "WHAT", "surprise")]


class Significance(TypedDict, total=False):
    alpha: Annotated[float, Option("the chance of any false finding that is accepted", "X", 0.05)]


class Discovering(Best, Significance, Selection, Running, total=False):
    pass


class Top(Discovering, Placing, total=False):
    by: Annotated[str, Option("what to rank by: surprise or count", "WHAT", "surprise")]
    min_score: Annotated[float | None, Option("with a tree, the least DiverseRank (default: 0.5)", "X")]


TOP_LENGTHS = {"min_len": 2, "max_len": 5}
CONTRAST_LENGTHS = {"min_len": 1, "max_len": 4}


class Evaluating(Significance, Placing, total=False):
    pass


class Indexing(Ordering, Placing, Selection, total=False):
    pass
