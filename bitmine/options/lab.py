"""The options of `compare` and `generate`."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from bitmine.options import Names, Option
from bitmine.options.mining import Placing
from bitmine.options.reading import Progress

Shares = float | str | Iterable[float | str] | None
Swept = int | Iterable[int] | None


class CompareOptions(Placing, Progress, total=False):
    min_support: Annotated[Shares, Option("one threshold, or several to sweep", "SHARE...")]
    min_count: Annotated[Swept, Option("the same as numbers of baskets", "N...")]
    k: Annotated[Swept, Option("with a tree: how many sets (default: 10)", "N...")]
    baskets: Annotated[Swept, Option("use only so many baskets: the first or, with a seed, a random sample", "N...")]
    target: Annotated[str, Option("the itemsets to find: maximal, closed or frequent", "KIND", "maximal")]
    strategies: Annotated[
        object,
        Option("such as fpstar, genmax/no-diffsets, pyfim/eclat or module:function (default: bitmine's)", "NAME..."),
    ]
    bounds: Annotated[Names, Option("with a tree (default: none, tail and node)", "BOUND...")]
    ties: Annotated[str | None, Option("with a tree: length (the default, which prunes more) or surprise", "WHAT")]
    timeout: Annotated[float | None, Option("for each run", "SECONDS", 60)]
    repeats: Annotated[int, Option("how often to run each strategy", "N", 1)]
    seed: Annotated[int | None, Option("of the samples, the order of the runs, and a function's own draws", "N")]


class GenerateOptions(TypedDict, total=False):
    baskets: Annotated[int, Option("how many", "N", 10_000)]
    items: Annotated[int, Option("how many", "N", 1_000)]
    height: Annotated[int, Option("of the tree, with the items as its last level", "N", 4)]
    seed: Annotated[int, Option("of the random draws", "N", 0)]
