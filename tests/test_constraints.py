"""Every constraint, alone and combined, equals filtering the oracle's result."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bitmine
from tests import naive
from tests.helpers import (
    BOUNDS,
    STRATEGIES,
    as_dict,
    as_rows,
    by_length,
    random_baskets,
    random_tree,
    small_baskets,
    small_trees,
    tiny_tasks,
)


def with_customers(baskets, owners):
    lines = [(at, item, owners[at]) for at, basket in enumerate(baskets) for item in basket]
    frame = pd.DataFrame(lines, columns=["basket", "item", "customer"])
    return bitmine.read(frame, basket="basket", item="item", customer="customer")


@st.composite
def problems(draw):
    baskets = draw(small_baskets.filter(any))
    owners = [draw(st.sampled_from([None, 1, 2, 3, 4])) for _ in baskets]
    items = draw(st.permutations(sorted(set().union(*baskets))))
    choices = {
        "min_len": st.integers(1, 3),
        "max_len": st.integers(3, 5) | st.just(3),
        "contains": st.integers(1, 2).map(lambda size: items[:size]),
        "exclude": st.integers(1, 2).map(lambda size: items[2 : 2 + size]),
        "min_customers": st.integers(1, 3),
    }
    return baskets, owners, draw(st.integers(1, 3)), draw(st.fixed_dictionaries({}, optional=choices))


@pytest.mark.parametrize(
    ("target", "strategy"), [("closed", "packed"), ("frequent", "packed"), *(("maximal", each) for each in STRATEGIES)]
)
@settings(max_examples=150)
@given(problems(), st.booleans())
def test_constraints_select_among_the_true_sets(target, strategy, problem, split):
    baskets, owners, count, constraints = problem
    with tiny_tasks() if split else nullcontext():
        found = getattr(bitmine, target)(
            with_customers(baskets, owners), min_count=count, strategy=strategy, **constraints
        )
    assert as_dict(found) == naive.constrained(getattr(naive, target), baskets, count, owners, **constraints)


@pytest.mark.parametrize("strategy", STRATEGIES)
@settings(max_examples=150)
@given(problems(), small_trees, st.sampled_from(BOUNDS), st.integers(1, 5), st.none() | st.integers(0, 3))
def test_top_k_of_the_sets_that_pass(strategy, problem, paths, bound, k, overlap):
    baskets, owners, count, constraints = problem
    options = {"min_count": count, "strategy": strategy, "bound": bound, **constraints}
    found = by_length(with_customers(baskets, owners), paths, k=k, max_overlap=overlap, **options)
    passing = naive.constrained(naive.maximal, baskets, count, owners, **constraints)
    assert as_rows(found) == naive.top(passing, paths, k, overlap)


@pytest.mark.parametrize("target", ["maximal", "closed", "frequent"])
@pytest.mark.parametrize(
    "constraints",
    [{"min_customers": 4}, {"contains": [300, 302], "min_customers": 3}, {"max_len": 1}, {"min_len": 3, "max_len": 4}],
)
def test_constraints_on_sparse_data(target, constraints):
    baskets = list(map(set, random_baskets(0, 1500, np.r_[np.full(300, 0.006), 0.5, 0.4, 0.3])))
    owners = np.random.default_rng(0).choice([None, *range(6)], len(baskets)).tolist()
    expected = naive.constrained(getattr(naive, target), baskets, 4, owners, **constraints)
    with tiny_tasks(30_000):
        assert (
            as_dict(getattr(bitmine, target)(with_customers(baskets, owners), min_count=4, **constraints)) == expected
        )


@pytest.mark.parametrize("overlap", [0, 1, 3])
@pytest.mark.parametrize("ahead", [1, 9, 256])
def test_a_varied_list_on_a_deeper_search(overlap, ahead, monkeypatch):
    monkeypatch.setattr("bitmine.scheduler.rounds.LOOK_AHEAD", ahead)
    baskets, paths = random_baskets(0, 200, np.linspace(0.1, 0.8, 22)), random_tree(0, 22)
    found = by_length(baskets, paths, k=12, min_count=10, max_overlap=overlap)
    assert as_rows(found) == naive.top(naive.maximal(baskets, 10), paths, 12, overlap)


def test_one_repeat_buyer():
    store = with_customers([list("abcde")] * 10, [7] * 10)
    [explanation] = bitmine.explain(bitmine.maximal(store, min_count=2))
    assert (explanation.count, explanation.customers) == (10, 1)
    assert len(bitmine.maximal(store, min_count=2, min_customers=2)) == 0


def test_a_whole_category_is_excluded_though_some_of_it_never_sold():
    tree = bitmine.read_tree({"milk": "Dairy", "kefir": "Dairy", "tea": "Drinks", "jam": "Pantry"})
    baskets = [["milk", "tea", "jam"]]
    assert as_dict(bitmine.maximal(baskets, min_count=1, exclude=tree.items_under("Dairy"))) == {("jam", "tea"): 1}
    assert as_dict(bitmine.maximal(baskets, min_count=1, exclude=["jam", tree.items_under("Dairy")])) == {("tea",): 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contains": ["mlik"]}, "unknown item 'mlik': did you mean 'milk'"),
        ({"exclude": "Tea"}, "did you mean 'tea'"),
        ({"contains": "tea", "exclude": "tea"}, "both name 'tea'"),
        ({"min_customers": 2}, "`customer` column"),
    ],
)
def test_constraints_that_cannot_be_meant(options, message):
    with pytest.raises(bitmine.OptionError, match=message):
        bitmine.maximal([["milk", "tea"]], min_count=1, **options)
