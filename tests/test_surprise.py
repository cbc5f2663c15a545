"""Surprise and strength, and the rankings by them."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from tests import naive
from tests.helpers import (
    BOUNDS,
    DATA,
    DATASETS,
    ITEMS,
    SHOP,
    SHOP_TREE,
    STRATEGIES,
    letters,
    needs_data,
    public_store,
    random_baskets,
    random_tree,
    small_trees,
    tiny_tasks,
    with_customers,
)

EXAMPLE = letters(",".join(["ab"] * 6 + ["cd"] * 6 + ["a"] * 4 + ["abcde"] * 2 + ["acdef"] * 2))
CASES = [json.loads(line) for line in (DATA / "surprise.jsonl").read_text().splitlines()] if DATA else []

# Repeats make a few baskets enough for significance.
patterns = st.lists(
    st.tuples(st.sets(st.sampled_from(ITEMS), min_size=1, max_size=6), st.integers(1, 25)), min_size=4, max_size=12
)
shops = patterns.map(lambda some: [basket for basket, times in some for _ in range(times)])
constraints = st.fixed_dictionaries(
    {},
    optional={
        "min_count": st.integers(1, 12),
        "min_len": st.integers(2, 3),
        "max_len": st.integers(3, 8),
        "max_overlap": st.integers(0, 4),
        "alpha": st.sampled_from([0.001, 1]),
    },
)


def some_owners(seed, baskets):
    return [owner or None for owner in np.random.default_rng(seed).integers(0, 40, len(baskets)).tolist()]


def some_items(data, baskets):
    items = data.draw(st.lists(st.sampled_from(sorted(set().union(*baskets))), max_size=3, unique=True))
    cut = data.draw(st.integers(0, min(len(items), 2)))
    return {"contains": items[:cut], "exclude": items[cut:]}


def test_the_worked_example():
    why = {"".join(each.items): each for each in bitmine.explain(bitmine.frequent(EXAMPLE, min_count=4))}
    figures = {name: (each.count, each.expected, round(each.surprise, 6)) for name, each in why.items()}
    assert [figures[name] for name in ("ab", "cd", "cde", "a")] == [
        (8, 5, 0.760029),
        (10, 7, 0.566749),
        (4, 4, 0),
        (14, 14, 0),
    ]
    assert (why["ab"].lift, why["ab"].significant, why["a"].lift) == (1.6, False, 1)
    assert "expected 5 if b met a by chance" in str(why["ab"])
    [ab] = bitmine.explain(
        bitmine.top(with_customers(EXAMPLE, ["x"] * 6 + [None] * 14), by="count", contains=["a", "b"], k=1)
    )
    assert round(ab.surprise, 6) == 0.285011


@pytest.mark.parametrize(
    ("size", "chances"), [(60, [0.85] * 12), (40_000, [0.001] * 400 + [0.6] * 12)], ids=["bits", "lists"]
)
def test_figures_of_short_and_long_sets(size, chances):
    baskets = list(map(set, random_baskets(0, size, chances))) + [set(range(0, len(chances), len(chances) // 11))] * 3
    owners = some_owners(0, baskets)
    shop = naive.Shop(baskets, owners)
    store = with_customers(
        [basket for basket in baskets if basket], [o for o, b in zip(owners, baskets, strict=True) if b]
    )
    found = bitmine.closed(store, min_count=3, contains=0)
    assert found.lengths.max() > 8
    for each in bitmine.explain(found[np.unique(found.lengths, return_index=True)[1]]):
        assert (each.expected, each.surprise) == pytest.approx((shop.expected(each.items), shop.surprise(each.items)))
        assert len(each.items) == 1 or each.expected == pytest.approx(shop.meetings(*each.split))
        assert (each.significant is None) == (len(each.items) > 8)


@given(
    shops, st.none() | small_trees, constraints, st.sampled_from(["surprise", "count"]), st.integers(1, 12), st.data()
)
def test_top_is_the_oracles(baskets, paths, options, by, k, data):
    options = {**options, **some_items(data, baskets), "by": by, "k": k}
    options |= {"min_score": data.draw(st.sampled_from([0, 0.5, 1]))} if paths else {}
    owners = data.draw(st.none() | st.integers(0, 9).map(lambda seed: some_owners(seed, baskets)))
    options |= {"min_customers": data.draw(st.integers(1, 15))} if owners else {}
    with tiny_tasks(data.draw(st.sampled_from([300, 10**7]))):
        store = with_customers(baskets, owners) if owners else baskets
        found = bitmine.top(store, paths, threads=data.draw(st.sampled_from([1, 3])), **options)
    assert [each.items for each in found] == naive.Shop(baskets, owners).top(paths, **options)


@pytest.mark.parametrize(
    "options", [{}, {"max_overlap": 4}, {"contains": 3}, {"by": "count", "max_overlap": 0}], ids=str
)
def test_top_on_rows(options):
    baskets = list(map(set, random_baskets(1, 30_000, np.linspace(0.0002, 0.002, 2500))))
    for at, basket in enumerate(baskets[:400]):
        basket |= set(range(at % 20 * 3, at % 20 * 3 + 2 + at % 3))
    assert [each.items for each in bitmine.top(baskets, k=25, max_len=4, min_count=2, **options)] == naive.Shop(
        baskets
    ).top(None, k=25, max_len=4, min_count=2, **options)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("seed", range(3))
def test_diverse_breaks_ties_by_surprise_among_customers(strategy, bound, seed):
    baskets, paths = list(map(set, random_baskets(seed, 200, np.linspace(0.1, 0.6, 16)))), random_tree(seed, 16, 1, 12)
    baskets = list(filter(None, baskets))
    owners, every = some_owners(seed, baskets), naive.maximal(baskets, 6)
    with tiny_tasks(20_000):
        found = bitmine.diverse(with_customers(baskets, owners), paths, min_count=6, strategy=strategy, bound=bound)
    assert found[-1].score == 1
    assert [each.items for each in found] == [
        row[0] for row in naive.top(every, paths, 10, shop=naive.Shop(baskets, owners))
    ]


@given(shops, shops, constraints, st.integers(1, 12), st.sampled_from([1, 3]), st.data())
def test_contrast_is_the_oracles(baskets, others, options, k, threads, data):
    options = {**options, **some_items(data, baskets), "k": k}
    with tiny_tasks():
        found = bitmine.contrast(baskets, others, threads=threads, **options)
    expected = naive.contrast(baskets, others, **options)
    assert [(each.items, each.other_count) for each in found] == [row[:2] for row in expected]
    assert [each.strength for each in found] == pytest.approx([row[2] for row in expected])


def test_strength_of_the_worked_example():
    [found] = bitmine.contrast([["a"]] * 30 + [[]] * 70, [["a"]] * 10 + [[]] * 190)
    assert (round(found.strength, 6), found.other_support, found.surprise) == (17.012861, 0.05, None)
    with pytest.raises(bitmine.DataError, match="second side of the contrast has no baskets"):
        bitmine.contrast([["a"]], [])


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_baskets_give_nothing_and_say_why(seed):
    store = bitmine.generate(baskets=20_000, seed=seed).store
    assert len(bitmine.top(store)) == 10
    shuffled = np.random.default_rng(seed).permutation(store.all_tids())
    lines = pd.DataFrame({"b": shuffled, "i": np.repeat(store.items, store.counts)})
    found = bitmine.top(bitmine.read(lines, basket="b", item="i"))
    assert len(found) == 0
    assert "no set of 2 to 5 items is bought together more than chance allows" in found.hint


def test_a_stopped_top_says_so(endless):
    found = bitmine.top(endless, by="count", max_len=8, min_len=8, timeout=0.01, k=100)
    assert not found.complete
    assert "there may be more" in repr(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_score": 0.5}, "give a `tree`"),
        ({"unplaced": "drop"}, "give a `tree`"),
        ({"max_len": 9}, "at most 8"),
        ({"min_len": 1}, "no surprise"),
        ({"alpha": 0}, "above 0"),
        ({"by": "lift"}, "unknown by"),
        ({"strategy": "genmax"}, "unknown option"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(bitmine.OptionError, match=message):
        bitmine.top(EXAMPLE, **options)


def test_top_in_a_shell(cli, shop, shop_tree):
    status, out, err = cli("top", *SHOP, *SHOP_TREE, "-k", 3, "--contains", "limes", "--format", "jsonl")
    assert (
        list(map(json.loads, out.splitlines()))
        == bitmine.top(shop, shop_tree, k=3, contains="limes").to_polars().to_dicts()
    )
    assert list(json.loads(out.splitlines()[0]))[3:7] == ["score", "surprise", "lift", "significant"]
    assert (status, "sets of 2 to 5 items" in err) == (0, True)


def sides(store, split):
    rows = [set() for _ in range(len(store))]
    for item in set(store.items) - set(split.get("without", ())):
        for tid in store.tidset(item):
            rows[tid].add(item)
    here = store.tidset(split["holding"]) if "holding" in split else range(split["first"])
    return [[row for tid, row in enumerate(rows) if (tid in here) == side] for side in (True, False)]


@needs_data
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['call']}-{case['data']}-{case['options']}")
def test_expected_rankings(case):
    store = public_store(case["data"])
    inputs = (
        sides(store, case["split"])
        if "split" in case
        else [store, *([DATA / "trees" / case["tree"]] if "tree" in case else [])]
    )
    options = case["options"] | ({"unplaced": case["unplaced"]} if "unplaced" in case else {})
    found = getattr(bitmine, case["call"])(*inputs, **options)
    assert [list(each.items) for each in found] == [row["items"] for row in case["sets"]]
    for each, row in zip(found, case["sets"], strict=True):
        assert all(math.isclose(getattr(each, name), row[name], abs_tol=1e-6) for name in row.keys() - {"items"})


def test_top_categories_are_mined_without_a_score(cli):
    data = [DATASETS / "shop-orders.csv", "--basket", "order_id", "--item", "product_id"]
    tree = ["--tree", DATASETS / "shop-products.csv", "--name", "title", "--level", "department"]
    header, best, *_ = cli("top", *data, *tree, "--by", "count").out.splitlines()
    assert "score" not in header
    assert "Produce" in best
