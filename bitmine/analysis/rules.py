"""`bitmine.rules`: association rules from any result, with counts from the store."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Unpack

import numpy as np

from bitmine.analysis.harvest import RULE_BYTES, Harvest, Wanted
from bitmine.analysis.splits import EITHER, LEFT, RIGHT, SideLimits, Splitter
from bitmine.arrays import Array
from bitmine.compiled import steady_clock
from bitmine.errors import OptionError, check_timeout, one_of, whole_number
from bitmine.options import takes
from bitmine.options.rules import RuleOptions
from bitmine.query.query import NO_LIMIT
from bitmine.query.resolve import fraction
from bitmine.results.counting import CountedSides, OutOfTime, heed
from bitmine.results.improvement import Improvements
from bitmine.results.itemsets import Itemsets
from bitmine.results.rules import ALL_MEASURES, Rules
from bitmine.results.sides import need_room, out_of_memory


@takes(RuleOptions)
def rules(itemsets: Itemsets, **options: Unpack[RuleOptions]) -> Rules:
    """The rules that split each itemset in two, best first: by `by`, and then by confidence, lift and count.

    An option that takes items takes their labels or their display names.
    """
    if not isinstance(itemsets, Itemsets):
        raise OptionError("rules come from itemsets: pass the result of frequent, closed, maximal or diverse")
    wanted, deadline = _wanted(options), _deadline(options["timeout"])
    given = {name: value for name, value in options.items() if value is not None}
    improvements = Improvements(itemsets.store, itemsets.sets)
    try:
        splitter = _splitter(itemsets, options)
        if deadline == math.inf:
            total = splitter.total()
            need_room(RULE_BYTES * total if wanted.everything else 0)
        sides = CountedSides(itemsets.store, itemsets.sets, deadline)
        harvest = Harvest(sides, improvements, wanted, deadline)
        complete = _gather(splitter, sides, harvest, itemsets.sets.counts) and itemsets.complete
        return Rules(itemsets.store, itemsets, *harvest.result(), given, complete, improvements)
    except MemoryError:
        raise out_of_memory() from None


def _gather(splitter: Splitter, sides: CountedSides, harvest: Harvest, counts: Array) -> bool:
    """Whether there was time for every split."""
    try:
        for block, (rows, left, right) in enumerate(splitter.splits(sides)):
            heed(harvest.deadline if block else math.inf)  # so that even a short limit gives some rules
            harvest.add(left, right, counts[rows])
    except OutOfTime:
        return False
    return True


def _wanted(options: RuleOptions) -> Wanted:
    least = {
        "confidence": _between("min_confidence", options["min_confidence"], 0, 1),
        "lift": _between("min_lift", options["min_lift"], 0, math.inf),
    }
    least = {name: value for name, value in least.items() if value}
    if options["min_improvement"] is not None:
        least["improvement"] = _between("min_improvement", options["min_improvement"], -1, 1)
    highest, k = options["max_p_value"], options["k"]
    max_p_value = None if highest is None else fraction("max_p_value", highest)
    if max_p_value is not None and not 0 < max_p_value <= 1:
        raise OptionError(f"`max_p_value` must be above 0 and at most 1, not {highest}")
    one_of("measure", options["by"], ("count", *ALL_MEASURES))
    return Wanted(least, max_p_value, options["by"], None if k is None else whole_number("k", k))


def _between(option: str, value: object, lowest: float, highest: float) -> float:
    if not lowest <= (number := fraction(option, value)) <= highest:
        span = f"at least {lowest}" if highest == math.inf else f"from {lowest} to {highest} (or {highest:.0%})"
        raise OptionError(f"`{option}` must be {span}, not {value}")
    return number


def _deadline(timeout: float | None) -> float:
    check_timeout(timeout)
    return math.inf if timeout is None else steady_clock() + timeout


def _splitter(itemsets: Itemsets, options: Mapping[str, object]) -> Splitter:
    naming, sets = itemsets.naming, itemsets.sets
    roles, required, longest = np.full(len(itemsets.store.items), EITHER, np.int8), [], []
    for side, name in (LEFT, "antecedent"), (RIGHT, "consequent"):
        must, may, most = naming.every(options[name]), options[f"{name}_in"], options[f"max_{name}_len"]
        roles[must] &= side
        if may is not None:
            barred = np.ones(len(roles), bool)
            barred[naming.positions(may)] = False
            roles[barred] &= ~side
        required += must
        longest.append(NO_LIMIT if most is None else whole_number(f"max_{name}_len", most))
    usable = sets.counts > 0  # a set that was mined elsewhere may be in no basket here
    if required and len(sets):
        held = np.add.reduceat(np.isin(sets.members, required), sets.offsets[:-1], dtype=np.int64)
        usable &= held == len(set(required))
    return Splitter(sets, SideLimits(roles, *longest), usable)
