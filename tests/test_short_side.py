"""The search from the short side, and counting without listing."""

import math
from collections import Counter
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from bitmine.mining.sets import plan
from bitmine.strategies.short.strategy import ShortSide
from tests import naive
from tests.helpers import as_dict, as_rows, random_baskets, small_baskets, small_trees, tiny_tasks, with_customers

either_target = pytest.mark.parametrize("target", ["maximal", "closed"])


@contextmanager
def short_side(chosen=True):
    with mock.patch("bitmine.strategies.packed.strategy.is_short", lambda query: chosen and len(query.items) > 0):
        yield


@either_target
@given(small_baskets.map(lambda some: [each for each in some if each] or [{0}]), st.integers(1, 4), st.data())
def test_the_oracles_sets(target, baskets, count, data):
    owners = data.draw(st.lists(st.sampled_from([None, "a", "b", "c"]), min_size=len(baskets), max_size=len(baskets)))
    item = st.lists(st.sampled_from(sorted(set().union(*baskets))), max_size=1)
    lengths = {"min_len": st.integers(1, 3), "max_len": st.integers(3, 6)}
    limits = data.draw(
        st.fixed_dictionaries({}, optional={**lengths, "contains": item, "min_customers": st.integers(1, 3)})
    )
    store, mine = with_customers(baskets, owners), getattr(bitmine, target)
    with short_side():
        whole = mine(store, min_count=count, **limits)
        with tiny_tasks(100):
            assert list(mine(store, min_count=count, threads=3, **limits)) == list(whole)
            assert bitmine.spectrum(store, target=target, min_count=count, **limits).total == len(whole)
    assert as_dict(whole) == naive.constrained(getattr(naive, target), baskets, count, owners, **limits)


@given(small_baskets, small_trees, st.integers(1, 3), st.integers(1, 5), st.none() | st.integers(0, 2))
def test_the_oracles_top_k(baskets, paths, count, k, overlap):
    with short_side(), tiny_tasks(100):
        found = bitmine.diverse(baskets, paths, k=k, min_count=count, max_overlap=overlap)
    assert as_rows(found) == naive.top(naive.maximal(baskets, count), paths, k, overlap, naive.Shop(baskets))


@either_target
@pytest.mark.parametrize(
    ("size", "items", "chance", "count"), [(14, 500, 0.6, 5), (63, 400, 0.1, 2), (64, 500, 0.2, 3), (200, 900, 0.07, 2)]
)
def test_both_sides_agree_and_the_shape_chooses(target, size, items, chance, count):
    store = bitmine.read(random_baskets(0, size, np.full(items, chance)))
    assert isinstance(plan(store, target, {"min_count": count}), ShortSide)
    found = getattr(bitmine, target)(store, min_count=count)
    with short_side(False):
        assert as_dict(found) == as_dict(getattr(bitmine, target)(store, min_count=count))


def test_a_stopped_search_goes_on_from_its_checkpoint(tmp_path):
    store = bitmine.read(random_baskets(0, 14, np.full(500, 0.6)))
    with tiny_tasks(5000):
        assert not bitmine.closed(store, min_count=3, checkpoint=tmp_path, max_results=100).complete
        assert list(bitmine.closed(store, min_count=3, checkpoint=tmp_path)) == list(bitmine.closed(store, min_count=3))


@pytest.mark.parametrize("target", ["maximal", "closed", "frequent"])
@given(
    st.integers(0, 99),
    st.sampled_from([(30, 0.7, 12), (700, 0.8, 13), (3000, 0.01, 300)]),
    st.floats(0.001, 0.4),
    st.fixed_dictionaries(
        {}, optional={"min_len": st.integers(2, 4), "max_len": st.integers(4, 9), "contains": st.just(1)}
    ),
    st.sampled_from([5000, 10**7]),
)
def test_a_spectrum_counts_what_would_be_listed(target, seed, shape, support, limits, budget):
    size, chance, items = shape
    store = bitmine.read(random_baskets(seed, size, np.r_[1, 0.9, np.full(items, chance)]))
    options = {"min_support": support * min(1, 2 * chance), **limits}
    with tiny_tasks(budget * (1 + size // 100)):
        counted = bitmine.spectrum(store, target=target, **options)
    assert counted.by_length == Counter(getattr(bitmine, target)(store, **options).lengths.tolist())


def test_a_spectrum_is_exact_beyond_64_bits(cli, write):
    baskets = [range(100), range(20, 130)]
    counted = bitmine.spectrum(baskets, min_count=1)
    assert counted.total == 2**100 + 2**110 - 2**80 - 1
    assert counted.by_length[50] == math.comb(100, 50) + math.comb(110, 50) - math.comb(80, 50)
    path = write("".join(" ".join(map(str, basket)) + "\n" for basket in baskets), "a.dat")
    assert f"\n50,{counted.by_length[50]}\n" in cli("frequent", path, "--min-count", 1, "--count-only").out
    assert "doesn't apply" in cli("closed", path, "--min-count", 1, "--count-only", "--max-results", 3).err


def test_a_task_may_give_more_sets_than_its_buffer_holds():
    """Each basket lacks an item of its own, so all but the empty choice of baskets give a closed set."""
    baskets = [set(range(400)) - {item} for item in range(12)]
    with short_side():
        found = bitmine.closed(baskets, min_count=1)
    assert len(as_dict(found)) == 2**12 - 1
    assert all(len(each.items) + each.count == 400 for each in found)
