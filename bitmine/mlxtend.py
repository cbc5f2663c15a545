"""mlxtend's `frequent_patterns`, on bitmine's search: change the import, and get the same frames."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import chain

import numpy as np

from bitmine.analysis.splits import EITHER, SideLimits, Splitter
from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.errors import BitmineError, DataError, OptionError, needs, one_of
from bitmine.labels import Coder
from bitmine.mining import sets as mining
from bitmine.readers.frames import as_frame
from bitmine.readers.layouts import from_matrix
from bitmine.results.itemsets import Itemsets
from bitmine.results.measures import MEASURES, Tallies
from bitmine.results.sides import Sides, need_room
from bitmine.store.build import build
from bitmine.store.store import Store
from bitmine.writers.table import item_lists

with needs("pandas", "bitmine.mlxtend"):
    import pandas as pd

__all__ = ["apriori", "association_rules", "fpgrowth", "fpmax"]

_RULE_BYTES = 400  # in the frame, with its share of the frozensets
_FEWER = "raise `min_threshold`, or mine with `max_len`"

_METRICS: dict[str, Callable[[Tallies], Array]] = {}
for _name, _measure in MEASURES.items():
    _METRICS[_name.replace("_support", " support")] = _measure
    if _name == "lift":  # the share of baskets without nulls
        _METRICS["representativity"] = lambda tallies: np.ones(len(tallies.both))


class MissingSupport(BitmineError, KeyError):
    """A side of a rule is not among the itemsets."""


def apriori(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """All frequent itemsets of a one-hot frame. `low_memory` and `n_jobs` tune nothing here."""
    return _mine(mining.frequent, df, min_support, False, use_colnames, max_len, verbose)


def fpgrowth(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """All frequent itemsets of a one-hot frame."""
    return _mine(mining.frequent, df, min_support, null_values, use_colnames, max_len, verbose)


def fpmax(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The maximal frequent itemsets of a one-hot frame."""
    return _mine(mining.maximal, df, min_support, null_values, use_colnames, max_len, verbose)


def association_rules(
    df: pd.DataFrame,
    num_itemsets: int | None = 1,
    df_orig: pd.DataFrame | None = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = tuple(_METRICS),
) -> pd.DataFrame:
    """The rules whose `metric` reaches `min_threshold`, from a frame of `support` and `itemsets`."""
    metric = "support" if support_only else metric
    for name in (metric, *return_metrics):
        one_of("metric", name, _METRICS)
    if null_values and (df_orig is None or _has_nulls(df_orig)):
        raise _no_nulls()
    if not {"support", "itemsets"} <= set(df.columns) or not len(df):
        raise DataError("`df` must hold itemsets, in the columns 'support' and 'itemsets': lower `min_support`")
    sets, labels = _as_batch(df)
    sides, supports, total = Sides(), sets.counts, num_itemsets or 1
    splitter = Splitter(sets, SideLimits(np.full(len(labels), EITHER, np.int8)), _first_of_each(sides.add(sets)))
    splitter.total()

    def tallies(rows: Array, left: Array, right: Array) -> Tallies:
        return Tallies(supports[rows] * total, sides.values[left] * total, sides.values[right] * total, total)

    kept, held = [np.empty((3, 0), np.int64)], 0
    for splits in splitter.splits(sides):
        block = tallies(*splits)
        if not support_only and np.isnan(block.antecedent + block.consequent).any():
            raise MissingSupport("a side of a rule is not in `df`: set `support_only`, or use bitmine.rules")
        passing = np.flatnonzero(_METRICS[metric](block) >= min_threshold)
        kept.append(np.array([column[passing] for column in splits]))
        need_room(_RULE_BYTES * (held := held + len(passing)), _FEWER)
    rows, left, right = np.concatenate(kept, axis=1)
    if not len(rows):
        return pd.DataFrame(columns=["antecedents", "consequents", *return_metrics])
    order = np.argsort(rows, kind="stable")
    rows, left, right = rows[order], left[order], right[order]
    if support_only:
        measures = {**dict.fromkeys(return_metrics, np.nan), "support": supports[rows]}
    else:
        final = tallies(rows, left, right)
        measures = {name: _METRICS[name](final) for name in return_metrics}
    used, left, right = sides.used(left, right)
    frozen = _frozensets(used, labels)
    return pd.DataFrame({"antecedents": frozen[left], "consequents": frozen[right], **measures}, copy=False)


def _mine(
    miner: Callable[..., Itemsets],
    df: pd.DataFrame,
    min_support: float,
    null_values: bool,
    use_colnames: bool,
    max_len: int | None,
    verbose: int,
) -> pd.DataFrame:
    """Rows come as apriori gives them: by length, and then by the positions of their columns."""
    if _has_nulls(df):
        raise _no_nulls()
    found = miner(_as_store(df), min_support=min_support, max_len=max_len or None, progress=bool(verbose))
    order = np.lexsort((found.sets.places_by_items(), found.sets.lengths))
    positions = np.array(found.store.items, np.intp)
    labels = np.fromiter(df.columns[positions] if use_colnames else positions.tolist(), object, len(positions))
    return pd.DataFrame(
        {"support": found.supports[order], "itemsets": _frozensets(found.sets, labels)[order]}, copy=False
    )


def _as_store(df: pd.DataFrame) -> Store:
    """Its items are the positions of the columns."""
    frame = as_frame(df)
    matrix = None if frame is None else frame.as_matrix()
    try:
        return Store(build(from_matrix(df.to_numpy(float) if matrix is None else matrix, None)))
    except (ValueError, TypeError) as error:
        raise DataError(f"`df` may hold only True, False, 0 and 1: {error}") from error


def _has_nulls(df: pd.DataFrame) -> bool:
    nullable = {
        kind for kind in set(df.dtypes) if getattr(getattr(kind, "subtype", kind), "char", "O") not in "?bBhHiIlLqQ"
    }
    return bool(nullable) and bool(df.isna().to_numpy().any())


def _no_nulls() -> OptionError:
    return OptionError(
        "the frame has nulls, and `null_values` is not supported: fill them in, as df.fillna(False) does"
    )


def _as_batch(df: pd.DataFrame) -> tuple[Batch, Array]:
    """The sets, with their supports as counts, and the labels of their members."""
    coder, itemsets = Coder(), df["itemsets"].tolist()
    for kind in set(map(type, itemsets)):
        if issubclass(kind, str | bytes):
            raise DataError(
                "the itemsets of `df` are text, as after a trip through CSV, and would split into characters: "
                "turn each back into a set of items, or mine them again"
            )
        if not issubclass(kind, Collection):
            raise DataError(f"each of the itemsets of `df` must be a set of items, but one is a {kind.__name__}")
    lengths = np.fromiter(map(len, itemsets), np.int32, len(itemsets))
    rows, codes = np.arange(len(itemsets)).repeat(lengths), coder.codes(chain.from_iterable(itemsets))
    sets = Batch.of_lines(len(itemsets), rows, codes)
    return Batch(sets.members, sets.lengths, df["support"].to_numpy(float)), np.fromiter(coder, object, len(coder))


def _first_of_each(nodes: Array) -> Array:
    """An itemset that the frame repeats is split once."""
    first = np.zeros(len(nodes), bool)
    first[np.unique(nodes, return_index=True)[1]] = True
    return first


def _frozensets(sets: Batch, labels: Array) -> Array:
    return np.fromiter(item_lists(sets, labels, frozenset), object, len(sets))
