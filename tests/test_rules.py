import json
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bitmine
from tests import naive
from tests.helpers import letters, small_baskets


def naive_rules(baskets, itemsets):
    count = naive.frequent(baskets, 1)
    for items in itemsets:
        for left in (side for size in range(1, len(items)) for side in combinations(items, size)):
            right = tuple(item for item in items if item not in left)
            yield (
                left,
                right,
                count[items],
                count[items] / count[left],
                count[items] * len(baskets) / (count[left] * count[right]),
            )


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
@settings(max_examples=80)
@given(small_baskets.filter(any), st.integers(1, 3), st.data())
def test_rules_are_the_splits_that_pass(target, baskets, count, data):
    some = st.sets(st.sampled_from(sorted(set().union(*baskets))), min_size=1)
    one = some.map(lambda items: {min(items)})
    tests = {
        "min_confidence": (st.sampled_from([0.5, 1]), lambda rule, value: rule[3] >= value),
        "min_lift": (st.just(1), lambda rule, value: rule[4] >= value),
        "antecedent": (one, lambda rule, value: value <= set(rule[0])),
        "consequent": (one, lambda rule, value: value <= set(rule[1])),
        "antecedent_in": (some, lambda rule, value: value >= set(rule[0])),
        "consequent_in": (some, lambda rule, value: value >= set(rule[1])),
        "max_antecedent_len": (st.integers(1, 3), lambda rule, value: len(rule[0]) <= value),
        "max_consequent_len": (st.integers(1, 3), lambda rule, value: len(rule[1]) <= value),
    }
    filters = {name: data.draw(tests[name][0]) for name in data.draw(st.sets(st.sampled_from(list(tests)), max_size=3))}
    found = bitmine.rules(getattr(bitmine, target)(baskets, min_count=count), **filters)
    every = naive_rules(baskets, getattr(naive, target)(baskets, count))
    expected = [rule for rule in every if all(tests[name][1](rule, value) for name, value in filters.items())]
    rows = [(rule.antecedent, rule.consequent, rule.count, rule.confidence, rule.lift) for rule in found]
    assert sorted(rows) == sorted(expected)
    assert [row[3] for row in rows] == sorted((row[3] for row in rows), reverse=True)


def test_rules_from_maximal_sets(tmp_path):
    found = bitmine.rules(bitmine.maximal(letters("ab,ab,a,c"), min_count=2))
    certain, likely = found
    assert (certain.antecedent, certain.confidence, certain.conviction) == (("b",), 1, float("inf"))
    assert (likely.antecedent, likely.confidence, likely.lift, likely.leverage) == (("a",), 2 / 3, 4 / 3, 1 / 8)
    found.write(tmp_path / "a.jsonl")
    found.write(tmp_path / "a.csv")
    assert json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])["conviction"] is None
    assert ",inf," in (tmp_path / "a.csv").read_text()
    assert found.to_polars()["consequent"].to_list() == [["a"], ["b"]]


def test_a_long_set_needs_a_filter():
    itemsets = bitmine.maximal([range(40)], min_count=1)
    with pytest.raises(bitmine.TooManyResults, match="max_consequent_len"):
        bitmine.rules(itemsets)
    assert len(bitmine.rules(itemsets, max_consequent_len=2)) == 40 + 780


def test_more_splits_than_one_block():
    found = bitmine.rules(bitmine.maximal([range(19)], min_count=1))
    assert len(set(zip(found.antecedents, found.consequents, strict=True))) == len(found) == 2**19 - 2
