"""The miners that need no threshold."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

import numpy as np

from bitmine.arrays import Array, offsets_of, spans
from bitmine.errors import DataError, OptionError, one_of, whole_number
from bitmine.mining.answers import ranked
from bitmine.options import among, takes
from bitmine.options.mining import CONTRAST_LENGTHS, TOP_LENGTHS, Discovering, Searching, Selection, Top
from bitmine.query.census import Census, census_by_size, census_of
from bitmine.query.query import Query
from bitmine.query.resolve import Placement, fraction, make_query, significance
from bitmine.ranking.bundles import BySurprise
from bitmine.ranking.diverserank import exact_scores
from bitmine.ranking.eligible import ByCount, Unthresholded
from bitmine.ranking.figures import chosen_from, figures_of
from bitmine.ranking.strength import ByStrength
from bitmine.ranking.surprise import MOST_ITEMS, cuts_of
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.settings import strategy_for
from bitmine.store.store import Store, as_store

MIN_SCORE = 0.5


@takes(Top, **TOP_LENGTHS)
def top(data: object, tree: object = None, **options: Unpack[Top]) -> Itemsets:
    """The `k` most surprising itemsets, or the most common. It needs no threshold.

    By surprise, every set is significant, and none is a mere part of a larger bundle. With a `tree`, the
    sets must also be diverse.
    """
    one_of("by", options["by"], ("surprise", "count"))
    strategy, alpha = strategy_for("frequent", among(Searching, options)), significance(options["alpha"])
    surprising = options["by"] == "surprise"
    placement = None if tree is None else Placement(as_tree(tree), options["unplaced"])
    options["min_score"] = min_score = _min_score(placement, options)
    query = _query(as_store(data, options["progress"]), options, placement)
    if surprising and query.min_len < 2:
        raise OptionError('one item alone is no surprise: set `min_len` to 2 or more, or rank `by` "count"')
    census, ancestors = census_by_size(query.store), placement.ancestors if placement else None
    ranking: Unthresholded = ByCount(query, ancestors, min_score or 0)
    if surprising:
        ranking = BySurprise(query, census, chosen_from(query.store, alpha), ancestors, min_score or 0)
        options["max_overlap"] = _max_overlap(query, options)
    found = ranked(strategy(ranking.query, ranking), options, placement, _why_no_top(query, options))
    scores = {} if ancestors is None else {"score": exact_scores(ancestors, found.sets)[0]}
    return _finished(found, {**scores, **figures_of(query.store, census, found.sets, alpha)})


@takes(Discovering, **CONTRAST_LENGTHS)
def contrast(data: object, other: object, **options: Unpack[Discovering]) -> Itemsets:
    """The `k` itemsets that are most clearly more common in `data` than in `other`.

    Every set is significant, and says more than each of its parts.
    """
    strategy, alpha = strategy_for("frequent", among(Searching, options)), significance(options["alpha"])
    store, others = as_store(data, options["progress"]), as_store(other, options["progress"])
    for name, side in (("first", store), ("second", others)):
        if not len(side):
            raise DataError(f"the {name} side of the contrast has no baskets: check the data, or the condition")
    query, (census, items) = _query(store, options, None), _joint_census(store, others)
    ranking = ByStrength(query, census, cuts_of(items, alpha, query.max_len, ways=1))
    options["max_overlap"] = _max_overlap(query, options)
    hint = f"no set of {_lengths(query)} is more common here than chance allows: try more baskets, or a roll-up"
    found = ranked(strategy(ranking.query, ranking), options, None, hint)
    strengths, counts = ranking.weigh(found.sets)
    found = replace(found, inputs=others.sources)
    return _finished(found, {"other_count": counts, "other_support": counts / len(others), "strength": strengths})


def _query(store: Store, options: Discovering, placement: Placement | None) -> Query:
    if options["max_len"] is None or whole_number("max_len", options["max_len"]) > MOST_ITEMS:
        raise OptionError(f"`max_len` can be at most {MOST_ITEMS} here: for longer sets, use maximal or diverse")
    unset = options["min_support"] is None and options["min_count"] is None
    selection = among(Selection, options)
    selection["min_count"] = 1 if unset else selection["min_count"]
    return make_query(store, "frequent", selection, None, placement)


def _min_score(placement: Placement | None, options: Top) -> float | None:
    if placement is None:
        for option, given in {
            "min_score": options["min_score"] is not None,
            "unplaced": options["unplaced"] != "error",
        }.items():
            if given:
                raise OptionError(f"`{option}` needs categories: give a `tree`")
        return None
    min_score = MIN_SCORE if options["min_score"] is None else fraction("min_score", options["min_score"])
    if not 0 <= min_score <= 1:
        raise OptionError(f"`min_score` must be from 0 to 1, not {options['min_score']}")
    return min_score


def _max_overlap(query: Query, options: Discovering) -> int:
    """Overlapping parts of one bundle would fill the list."""
    return max(1, len(query.required)) if options["max_overlap"] is None else options["max_overlap"]


def _joint_census(store: Store, other: Store) -> tuple[Census, int]:
    """Of the first store's items, with a band for each store. Also the number of items in both together."""
    matches = np.array([-1 if (at := other.find(item)) is None else at for item in store.items], np.int64)
    counts = np.stack([store.counts, np.append(other.counts, 0)[matches]], axis=1)
    starts = np.stack([offsets_of(store.counts)[:-1], offsets_of(other.counts)[matches] + store.counts.sum()], axis=1)
    lines = np.concatenate([store.all_tids(), other.all_tids() + len(store)])[spans(starts.ravel(), counts.ravel())]
    bands = np.arange(2, dtype=np.int8).repeat([len(store), len(other)])
    return census_of(lines, counts.sum(axis=1), bands, None), len(other.items) + int(np.count_nonzero(matches < 0))


def _lengths(query: Query) -> str:
    return f"{query.min_len} to {query.max_len} items" if query.min_len < query.max_len else f"{query.max_len} items"


def _why_no_top(query: Query, options: Top) -> str:
    limited = ["lower `min_score`"] * bool(options["min_score"]) + ["lower the threshold"] * (query.min_count > 1)
    limited += ["relax the constraints"] * bool(query.required or query.min_customers or options["exclude"])
    if options["by"] == "count":
        return f"no set of {_lengths(query)} occurs and passes: {' or '.join([*limited, 'lower `min_len`'])}"
    advice = ", ".join([*limited, "use more baskets", 'roll up to a `level` of categories, or rank `by` "count"'])
    return f"no set of {_lengths(query)} is bought together more than chance allows: {advice}"


def _finished(found: Itemsets, figures: dict[str, Array]) -> Itemsets:
    shortest, longest = (found.parameters[name] for name in ("min_len", "max_len"))
    return replace(
        found, figures=figures, ceiling=None, scope=f"ranked among the sets of {shortest} to {longest} items"
    )
