"""The default search on inputs that reach its every layout, whole and cut into tiny tasks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from bitmine.strategies.packed import forms
from bitmine.strategies.packed.breadth import NO_BREADTHS
from bitmine.strategies.packed.worker import Worker
from tests import naive
from tests.helpers import (
    BOUNDS,
    as_dict,
    as_rows,
    by_length,
    letters,
    random_baskets,
    random_tree,
    small_baskets,
    small_trees,
    spelled,
    tiny_tasks,
)

every_target = pytest.mark.parametrize("target", ["maximal", "closed", "frequent"])

# Baskets, each item's chance, and the threshold.
SHAPES = {
    "one word": (60, np.linspace(0.2, 0.9, 14), 5),
    "repacked": (30_000, np.linspace(0.3, 0.6, 24), 1500),
    "merged rows": (20_000, np.linspace(0.4, 0.9, 14), 400),
    "many candidates": (2500, np.linspace(0.3, 0.9, 22), 500),
    "wide keys": (3000, np.r_[np.full(140, 0.13), np.linspace(0.6, 0.95, 5)], 60),
    "rows below rows": (3000, np.r_[np.full(300, 0.03), 0.5, 0.4, 0.3, 0.2], 3),
}


@every_target
@given(small_baskets, st.integers(1, 4), st.sampled_from([1, 3]))
def test_tiny_tasks_find_the_oracles_sets(target, baskets, count, threads):
    with tiny_tasks():
        found = getattr(bitmine, target)(baskets, min_count=count, threads=threads)
    assert as_dict(found) == getattr(naive, target)(baskets, count)


@pytest.mark.parametrize("bound", BOUNDS)
@given(small_baskets, small_trees, st.integers(1, 3), st.integers(1, 5), st.sampled_from([1, 3]))
def test_tiny_tasks_find_the_oracles_top_k(bound, baskets, paths, count, k, threads):
    with tiny_tasks():
        found = by_length(baskets, paths, k=k, min_count=count, bound=bound, threads=threads)
    assert as_rows(found) == naive.top(naive.maximal(baskets, count), paths, k)


@every_target
@pytest.mark.parametrize("shape", SHAPES)
def test_every_layout(target, shape):
    size, chances, count = SHAPES[shape]
    baskets = list(map(set, random_baskets(0, size, chances)))
    expected, mine = getattr(naive, target)(baskets, count), getattr(bitmine, target)
    store = bitmine.read(baskets)
    assert as_dict(mine(store, min_count=count)) == expected
    with tiny_tasks(20_000):
        alone, together = (mine(store, min_count=count, threads=threads) for threads in (1, 4))
    assert alone.stats.tasks > 1
    assert as_dict(alone) == expected
    assert list(alone) == list(together)


@pytest.mark.parametrize(
    ("shape", "form", "is_narrow", "below_root"),
    [
        ("one word", forms.BITS, True, False),
        ("merged rows", forms.MERGED, False, False),
        ("repacked", forms.MERGED, False, True),
        ("rows below rows", forms.SHARED, False, False),
        ("rows below rows", forms.GATHERED, False, True),
        ("rows below rows", forms.ROWS, False, True),
        ("rows below rows", forms.BITS, True, True),
        ("rows below rows", forms.BITS, False, True),
    ],
)
def test_the_shapes_reach_each_form_of_table(shape, form, is_narrow, below_root, monkeypatch):
    size, chances, count = SHAPES[shape]
    seen, advance = set(), Worker._advance

    def watched(worker, until):
        status = advance(worker, min(until, int(worker.state["work"]) + 500))
        at = worker.space.stack.nodes[worker.state["depth"]]["table"]
        table = worker.space.arena.tables[at]
        seen.add((table["form"], table["width"] == 1, at > 0))
        return status

    monkeypatch.setattr(Worker, "_advance", watched)
    bitmine.maximal(random_baskets(0, size, chances), min_count=count, threads=1)
    assert (form, is_narrow, below_root) in seen


def test_candidates_that_are_frequent_together_are_taken_at_once():
    """No two items have the same baskets, so none is absorbed."""
    baskets = [*[range(40)] * 100, *(set(range(40)) - {item} for item in range(40))]
    counted = bitmine.spectrum(baskets, min_count=100)
    assert (counted.total, counted.stats.nodes) == (2**40 - 1, 40)


@pytest.mark.parametrize("shape", SHAPES)
def test_at_a_count_of_one_the_sets_are_the_baskets_inside_no_other(shape):
    size, chances, _ = SHAPES[shape]
    baskets = list(map(frozenset, random_baskets(0, min(size, 2500), chances)))
    expected = {tuple(sorted(own)): baskets.count(own) for own in baskets if not any(own < other for other in baskets)}
    store, paths = bitmine.read(baskets), random_tree(0, len(chances))
    assert as_dict(bitmine.maximal(store, min_count=1)) == expected
    with tiny_tasks(20_000):
        assert as_dict(bitmine.maximal(store, min_count=1, threads=3)) == expected
        for bound in BOUNDS:
            assert as_rows(by_length(store, paths, min_count=1, bound=bound)) == naive.top(expected, paths, 10)


def test_at_a_count_of_one_a_basket_takes_a_few_checks():
    found = bitmine.maximal(random_baskets(0, 2000, np.full(100, 0.2)), min_count=1)
    assert len(found) == 2000
    assert found.stats.checks < 3 * 2000


@every_target
@given(st.integers(0, 99), st.integers(8, 14), st.integers(2, 40), st.sampled_from([1.5, 2, 3]))
def test_heavy_rows_among_light_ones(target, seed, items, count, skew):
    copies = np.random.default_rng(seed).zipf(skew, 600).clip(max=100)
    distinct = random_baskets(seed, len(copies), np.linspace(0.2, 0.6, items))
    baskets = [basket for basket, times in zip(distinct, copies, strict=True) for _ in range(times)]
    expected = getattr(naive, target)(baskets, count)
    assert as_dict(getattr(bitmine, target)(baskets, min_count=count)) == expected
    with tiny_tasks(5000):
        assert as_dict(getattr(bitmine, target)(baskets, min_count=count, threads=3)) == expected


def test_heavy_rows_stay_heavy_through_repacking():
    store = bitmine.generate("left-skewed", baskets=20_000).store
    found = bitmine.maximal(store, min_count=30)
    assert as_dict(found) == as_dict(bitmine.maximal(store, min_count=30, strategy="fpstar"))
    assert found.stats.checks < 20 * len(found)


@every_target
@given(small_baskets, st.integers(1, 4), st.integers(513, 700))
def test_equal_baskets_merge_with_their_weight(target, baskets, count, copies):
    found = getattr(bitmine, target)(baskets * copies, min_count=count * copies)
    assert as_dict(found) == {items: n * copies for items, n in getattr(naive, target)(baskets, count).items()}


@every_target
@given(
    st.integers(0, 99),
    st.lists(st.sampled_from([0.5, 0.7, 0.8, 0.9, 1]), min_size=8, max_size=14),
    st.sampled_from([(100, 1), (40, 30), (900, 1)]),
    st.floats(0.1, 0.4),
    st.fixed_dictionaries({}, optional={"min_len": st.integers(2, 6), "max_len": st.integers(6, 14)}),
)
def test_lattices_give_the_oracles_sets(target, seed, chances, size, support, limits):
    distinct, copies = size
    baskets, count = random_baskets(seed, distinct, chances), round(support * distinct)
    found = getattr(bitmine, target)(baskets * copies, min_count=count * copies, **limits)
    expected = naive.constrained(getattr(naive, target), baskets, count, None, **limits)
    assert as_dict(found) == {items: n * copies for items, n in expected.items()}


def test_the_largest_lattices_agree_with_genmax():
    """Only hundreds of thousands of distinct rows repay one."""
    store = bitmine.generate("symmetric", baskets=500_000, items=26).store
    found = bitmine.maximal(store, min_support=0.5)
    assert as_dict(found) == as_dict(bitmine.maximal(store, min_support=0.5, strategy="genmax"))


def test_a_lattice_spares_the_search_its_counts():
    found = bitmine.frequent(random_baskets(0, 500, np.full(12, 0.8)), min_count=1)
    assert len(found) == 2**12 - 1
    assert found.stats.intersections < 300


@pytest.mark.parametrize("shape", SHAPES)
def test_top_k_in_every_layout(shape):
    size, chances, count = SHAPES[shape]
    store, paths = bitmine.read(random_baskets(0, size, chances)), random_tree(0, len(chances))
    expected = naive.top(as_dict(bitmine.maximal(store, min_count=count)), paths, 40)
    for bound in BOUNDS:
        assert as_rows(by_length(store, paths, k=40, min_count=count, bound=bound)) == expected
        with tiny_tasks(20_000):
            assert as_rows(by_length(store, paths, k=40, min_count=count, bound=bound, threads=3)) == expected


@pytest.mark.parametrize("shares", [[6, 3, 1, 1, 1], [1] * 5, [40] + [1] * 90], ids=["skewed", "even", "many"])
@pytest.mark.parametrize("options", [{}, {"contains": [503]}, {"max_overlap": 1}], ids=str)
def test_narrow_baskets_are_skipped_and_no_top_set_with_them(shares, options):
    store = bitmine.read(random_baskets(0, 3000, np.r_[np.full(500, 0.015), 0.5, 0.4, 0.3, 0.2]))
    tops = np.random.default_rng(0).choice(len(shares), 504, p=np.divide(shares, sum(shares)))
    paths = {item: (f"top {top}",) for item, top in enumerate(tops.tolist())}
    bounded, plain = (by_length(store, paths, min_count=2, bound=bound, **options) for bound in ("node", "none"))
    assert bounded[-1].score == 1
    assert as_rows(bounded) == as_rows(plain)
    with tiny_tasks(20_000):
        assert as_rows(by_length(store, paths, min_count=2, threads=3, **options)) == as_rows(plain)


def test_skipping_narrow_baskets_spares_counts(monkeypatch):
    store = bitmine.read(random_baskets(0, 3000, np.r_[np.full(500, 0.015), 0.5, 0.4, 0.3, 0.2]))
    paths = {item: (f"top {item % 12}",) for item in range(504)}
    skipping = by_length(store, paths, min_count=2, threads=1)
    monkeypatch.setattr("bitmine.strategies.packed.root.breadths_of", lambda *_: NO_BREADTHS)
    assert skipping.stats.intersections < by_length(store, paths, min_count=2, threads=1).stats.intersections


def test_a_top_set_may_span_hundreds_of_categories():
    baskets = [*[range(300), range(300, 610), range(610, 930)] * 2, *[[item % 930] for item in range(40_000)]]
    [best] = by_length(baskets, {item: (f"top {item}",) for item in range(930)}, k=1, min_count=2)
    assert best.items == tuple(range(610, 930))


def test_a_repeated_item_counts_once():
    assert spelled(bitmine.frequent(letters("aab,b"), min_count=1)) == {"a": 1, "b": 2, "ab": 1}


def test_a_long_basket_is_one_set_or_a_refusal():
    basket = [range(40)]
    assert len(bitmine.maximal(basket, min_count=1)) == len(bitmine.closed(basket, min_count=1)) == 1
    assert len(bitmine.frequent(basket, min_count=1, max_len=2)) == 40 + 780
    with pytest.raises(bitmine.TooManyResults, match=r"maximal or closed.*max_len"):
        bitmine.frequent(basket, min_count=1)


def test_nothing_frequent_says_what_would_be(capfd):
    found = bitmine.maximal(letters("a,b"), min_count=2)
    assert "the best count is 1" in found.hint
    assert found.hint in capfd.readouterr().err
    assert list(found.to_pandas().columns) == ["items", "count", "support"]
    assert len(bitmine.rules(found)) == 0


def test_no_baskets():
    assert len(bitmine.maximal([], min_support=0.5)) == len(by_length([[]], {1: "a"}, min_count=1)) == 0


def test_a_wide_catalogue_and_huge_ids_cost_only_their_lines():
    rows = np.random.default_rng(0).integers(300_000, size=(200_000, 3)) * 30_000
    found = bitmine.maximal(bitmine.read(rows, layout="baskets"), min_count=6)
    labels, counts = np.unique([item for row in rows.tolist() for item in set(row)], return_counts=True)
    assert as_dict(found) == {(label,): count for label, count in zip(labels, counts, strict=True) if count >= 6}
