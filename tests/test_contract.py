"""What every strategy must do: agree with the oracle, the papers' examples and the hard cases."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from bitmine.query.resolve import threshold
from tests import naive
from tests.helpers import (
    BOUNDS,
    DATASETS,
    STRATEGIES,
    as_dict,
    as_rows,
    by_length,
    letters,
    random_baskets,
    random_tree,
    small_baskets,
    small_trees,
    spelled,
)

every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)
every_bound = pytest.mark.parametrize("bound", BOUNDS)
WU_ORDER = list("ecagbfd")


@pytest.fixture(scope="module")
def wu():
    return bitmine.read(DATASETS / "wu.dat", layout="fimi"), bitmine.read_tree(DATASETS / "wu-tree.csv")


@every_strategy
@given(small_baskets, st.integers(1, 4))
def test_maximal_sets_are_the_oracles(strategy, baskets, count):
    assert as_dict(bitmine.maximal(baskets, min_count=count, strategy=strategy)) == naive.maximal(baskets, count)


@every_strategy
@every_bound
@given(small_baskets, small_trees, st.integers(1, 3), st.integers(1, 5))
def test_top_k_is_the_oracles(strategy, bound, baskets, paths, count, k):
    found = by_length(baskets, paths, k=k, min_count=count, strategy=strategy, bound=bound)
    assert as_rows(found) == naive.top(naive.maximal(baskets, count), paths, k)


@every_strategy
@every_bound
@given(small_baskets, small_trees, st.integers(1, 3), st.integers(1, 5), st.none() | st.integers(0, 2))
def test_ties_go_by_surprise(strategy, bound, baskets, paths, count, k, overlap):
    found = bitmine.diverse(baskets, paths, k=k, min_count=count, strategy=strategy, bound=bound, max_overlap=overlap)
    assert as_rows(found) == naive.top(naive.maximal(baskets, count), paths, k, overlap, naive.Shop(baskets))


@every_strategy
def test_each_maximal_set_is_scored_once_at_most(strategy):
    baskets, paths = random_baskets(2, 150, np.linspace(0.1, 0.9, 17)), random_tree(2, 17)
    found = by_length(baskets, paths, k=10**6, min_count=8, strategy=strategy, bound="tail")
    assert found.stats.scored == len(found) == len(naive.maximal(baskets, 8))


@every_strategy
@pytest.mark.parametrize("seed", range(8))
def test_deeper_searches(strategy, seed):
    baskets, paths = (
        random_baskets(seed, 150, np.linspace(0.1, 0.9, 17)),
        random_tree(seed, 17, 1 + seed % 4, 2 + seed % 3),
    )
    expected = naive.maximal(baskets, 8)
    assert as_dict(bitmine.maximal(baskets, min_count=8, strategy=strategy)) == expected
    for bound, k in itertools.product(BOUNDS, (1, 25)):
        found = by_length(baskets, paths, k=k, min_count=8, strategy=strategy, bound=bound)
        assert as_rows(found) == naive.top(expected, paths, k)


@every_strategy
def test_ties_are_exact_in_a_tree_too_deep_for_floats(strategy):
    baskets, paths = random_baskets(1, 12, [0.8] * 40)[:7], random_tree(1, 40, depth=30, fan=2)
    paths = {item: tuple(str(item * (level + 1) // 31) for level in range(30)) for item in paths}
    every = as_dict(bitmine.maximal(baskets, min_count=3))
    assert max(naive.score(items, paths).denominator for items in every) > 2**26
    assert as_rows(by_length(baskets, paths, k=5, min_count=3, strategy=strategy)) == naive.top(every, paths, 5)


@pytest.mark.parametrize("switches", list(itertools.product([True, False], repeat=3)))
def test_genmax_switches_change_only_the_work(switches):
    options = dict(zip(("diffsets", "focusing", "reordering"), switches, strict=True))
    baskets, paths = random_baskets(3, 80, np.linspace(0.2, 0.9, 13)), random_tree(3, 13)
    expected = naive.maximal(baskets, 6)
    assert as_dict(bitmine.maximal(baskets, min_count=6, strategy="genmax", **options)) == expected
    assert as_rows(by_length(baskets, paths, min_count=6, strategy="genmax", **options)) == naive.top(
        expected, paths, 10
    )


@every_strategy
def test_genmax_figure_1(strategy):
    store = bitmine.read(DATASETS / "genmax.dat", layout="fimi")
    assert spelled(bitmine.maximal(store, min_count=3, strategy=strategy)) == {"ACTW": 3, "CDW": 3}
    assert spelled(bitmine.maximal(store, min_count=2, strategy=strategy)) == {"ACTW": 3, "ACDW": 2, "CDT": 2}
    assert (len(bitmine.frequent(store, min_count=3)), len(bitmine.closed(store, min_count=3))) == (19, 7)


@every_strategy
@every_bound
def test_wu_ranking(wu, strategy, bound):
    found = by_length(*wu, min_count=2, strategy=strategy, bound=bound, order=WU_ORDER)
    assert [("".join(items), count, score) for items, count, score in as_rows(found)] == [
        ("aceg", 4, 7 / 9),
        ("abcef", 2, 17 / 72),
        ("acd", 2, 1 / 12),
    ]


def test_wu_scores(wu):
    for items, score in {"cef": Fraction(5, 12), "ae": Fraction(1, 6), "ace": Fraction(1, 12), "a": 0, "ce": 0}.items():
        assert wu[1].score(list(items)) == float(score)


def test_wu_posting_lists_and_table_2(wu):
    index = bitmine.fpstar_tree(*wu, min_count=2, order=WU_ORDER)
    assert index.header == list(zip(WU_ORDER, (8, 8, 8, 5, 2, 2, 2), strict=True))
    assert index.posting_list("e") == []
    assert index.posting_list("a") == [("e", 6), ("c", 8)]
    assert index.posting_list("d") == [("e", 1), ("c", 2), ("a", 2), ("g", 1)]
    assert index.bounds[:5] == [("g", 1), ("b", 1 / 2), ("f", 1 / 2), ("a", 1 / 6), ("d", 1 / 6)]
    assert dict(index.bounds)["c"] == 0


@every_strategy
def test_wu_stops_after_one_tail_at_k_1(wu, strategy):
    found = by_length(*wu, k=1, min_count=2, strategy=strategy, bound="tail", order=WU_ORDER)
    assert spelled(found) == {"aceg": 4}
    assert (found.stats.scored, found.stats.tasks) == (1, 1)


@pytest.mark.parametrize("chances", [[0.6] * 6, np.linspace(0.001, 0.03, 150)], ids=["bitmaps", "rows"])
def test_posting_lists_count_every_pair(chances):
    store = bitmine.read(random_baskets(0, 9000, chances))
    index = bitmine.fpstar_tree(store, min_count=1)
    ranked = [item for item, _ in index.header]
    for at, item in enumerate(ranked):
        pairs = [(other, store.count([item, other])) for other in ranked[:at]]
        assert index.posting_list(item) == [pair for pair in pairs if pair[1]]


@every_strategy
@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        (",".join(["ab"] * 7 + ["c"] * 93), {"min_support": 0.07}, {"ab": 7, "c": 93}),
        (",".join(["ab"] * 7 + ["c"] * 93), {"min_support": "7%"}, {"ab": 7, "c": 93}),
        (",".join(["ab"] * 9 + ["c"] * 991), {"min_support": "0.9%"}, {"ab": 9, "c": 991}),
        ("a,ab", {"min_count": 1}, {"ab": 1}),
        ("a,ab", {"min_support": 1.0}, {"a": 2}),
        ("ab,ab", {"min_count": 2}, {"ab": 2}),
        ("xy,xz,z,z", {"min_count": 1}, {"xy": 1, "xz": 1}),
        ("ab,ab,bc,bc", {"min_count": 2}, {"ab": 2, "bc": 2}),
        ("a,b", {"min_count": 2}, {}),
        ("a,,", {"min_support": 0.5}, {}),
        ("abcdefghijkl,abcdefghijkl", {"min_count": 2}, {"abcdefghijkl": 2}),
        ("abc,abc,de,de", {"min_count": 2, "max_len": 2}, {"de": 2}),
    ],
    ids=range(12),
)
def test_hard_cases(strategy, baskets, options, expected):
    assert spelled(bitmine.maximal(letters(baskets), strategy=strategy, **options)) == expected


@every_strategy
def test_sets_longer_than_any_call_stack(strategy):
    size = 1100
    assert as_dict(bitmine.maximal([range(size)], min_count=1, strategy=strategy)) == {tuple(range(size)): 1}
    each_lacks_one = [[item for item in range(70) if item != basket] for basket in range(70)]
    assert len(bitmine.maximal(each_lacks_one, min_count=1, strategy=strategy)) == 70


@given(st.integers(1, 10**9), st.data())
def test_a_reported_support_keeps_its_itemset(baskets, data):
    count = data.draw(st.integers(1, baskets))
    assert threshold(baskets, count / baskets, None) == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one threshold"),
        ({"min_count": 1, "min_support": 0.5}, "exactly one threshold"),
        ({"min_support": 5}, "use `min_count`"),
        ({"min_support": 0}, "above 0"),
        ({"min_support": float("nan")}, "above 0"),
        ({"min_support": "lots"}, "must be a number"),
        ({"min_count": 0.5}, "whole number"),
        ({"min_count": 1, "strategy": "eclat"}, "unknown strategy 'eclat'.*genmax"),
        ({"min_count": 1, "strategy": "fpstar", "diffsets": False}, "fpstar lacks"),
        ({"min_count": 1, "focusing": True}, "packed lacks"),
        ({"min_count": 1, "strategy": "genmax", "threads": 2}, "can't serve"),
        ({"min_count": 1, "strategy": "fpstar", "checkpoint": "folder"}, "can't serve"),
        ({"min_count": 1, "threads": 0}, "at least 1"),
        ({"min_count": 1, "timeout": -1}, "seconds above 0"),
        ({"min_count": 1, "min_len": 3, "max_len": 2}, "no itemset can pass"),
        ({"min_count": 1, "maxlen": 2}, "did you mean 'max_len'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(bitmine.OptionError, match=message):
        bitmine.maximal(letters("ab"), **options)
