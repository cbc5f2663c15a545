import json
import math
import pickle
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import bitmine
from bitmine.analysis import harvest
from bitmine.results import counting, improvement
from bitmine.results.fisher import log_p_values
from bitmine.results.measures import Tallies
from bitmine.results.rules import ALL_MEASURES
from tests import naive
from tests.helpers import BITMINE, DATA, ITEMS, SHOP, SHOP_TREE, letters, needs_data, random_baskets, small_baskets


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


def naive_improvement(baskets, rule):
    def confidence(part):
        holders = [basket for basket in baskets if set(part) <= set(basket)]
        return Fraction(sum(set(rule.consequent) <= set(basket) for basket in holders), len(holders))

    parts = (part for size in range(len(rule.antecedent)) for part in combinations(rule.antecedent, size))
    return float(confidence(rule.antecedent) - max(map(confidence, parts)))


def naive_p_value(both, left, right, total):
    ways = (math.comb(left, x) * math.comb(total - left, right - x) for x in range(both, min(left, right) + 1))
    return Fraction(sum(ways), math.comb(total, right))


def sides(rules):
    return [(rule.antecedent, rule.consequent) for rule in rules]


short_baskets = st.lists(st.sets(st.sampled_from(ITEMS), max_size=5), min_size=1, max_size=14).filter(any)


@pytest.mark.parametrize("few_baskets", [0, counting.FEW_BASKETS], ids=["tidsets", "bits"])
@given(short_baskets, st.sampled_from([bitmine.frequent, bitmine.maximal]), st.sampled_from([0, 0.1, 0.25, 0.5]))
def test_improvement_and_p_value_are_as_defined(few_baskets, baskets, miner, limit):
    itemsets = miner(baskets, min_count=1)
    with mock.patch.object(counting, "FEW_BASKETS", few_baskets):
        every = list(bitmine.rules(itemsets))
        improving = list(bitmine.rules(itemsets, min_improvement=limit))
    counts, unlikely = naive.frequent(baskets, 1), []
    for rule in every:
        p = float(naive_p_value(rule.count, counts[rule.antecedent], counts[rule.consequent], len(baskets)))
        assert (rule.improvement, rule.p_value) == (naive_improvement(baskets, rule), pytest.approx(p, rel=1e-11))
        unlikely += [rule] if p <= (limit or 1) else []
    assert improving == [rule for rule in every if rule.improvement >= limit]
    assert list(bitmine.rules(itemsets, max_p_value=limit or 1)) == unlikely


def log_p_value(*counts):
    return log_p_values(Tallies(*(np.array([count]) for count in counts[:3]), counts[3]))[0]


@pytest.mark.parametrize("total", [50, 5000, 300_000])
def test_p_values_agree_with_scipy(total):
    random = np.random.default_rng(total)
    for left, right in random.integers(1, total, (40, 2)).tolist():
        near = left * right / total + random.normal() * 2 * min(left, right) ** 0.5
        both = int(np.clip(near, max(left + right - total, 1), min(left, right)))
        table = [[both, left - both], [right - both, total - left - right + both]]
        expected = stats.fisher_exact(table, alternative="greater").pvalue
        assert math.exp(log_p_value(both, left, right, total)) == pytest.approx(expected, rel=1e-8, abs=1e-300)


@pytest.mark.parametrize("counts", [(1900, 2000, 2100, 6000), (150, 200, 300, 2_000_000_000), (1, 1, 1, 10**9)])
def test_tiny_p_values_have_exact_logarithms(counts):
    p = naive_p_value(*counts)
    assert log_p_value(*counts) == pytest.approx(math.log(p.numerator) - math.log(p.denominator), rel=1e-10)


def test_p_values_that_underflow_still_rank():
    baskets = letters("ab") * 2000 + letters("cd") * 4000 + letters("c,d") * 10 + letters("e") * 3000
    found = bitmine.rules(bitmine.maximal(baskets, min_count=1), by="p_value")
    assert found.measure("p_value").tolist() == [0] * 4
    assert [rule.count for rule in found] == [4000, 4000, 2000, 2000]
    assert "<1e-300" in repr(found)


@pytest.mark.parametrize("by", ["count", *ALL_MEASURES])
def test_the_best_k_begin_the_whole_ranking(by, monkeypatch):
    itemsets = bitmine.maximal(random_baskets(1, 40, [0.6] * 9), min_count=3)
    every = bitmine.rules(itemsets, by=by, min_lift=0.9)
    merits = [getattr(rule, by) for rule in every]
    assert merits == sorted(merits, reverse=by != "p_value")
    assert sorted(sides(every)) == sorted(sides(bitmine.rules(itemsets, min_lift=0.9)))
    monkeypatch.setattr(harvest, "SPARE_NODES", -(10**9))  # forget after every block
    monkeypatch.setattr(improvement, "SPARE_NODES", -(10**9))
    for k in (1, 17, len(every) - 1, 10**30):
        assert list(bitmine.rules(itemsets, by=by, min_lift=0.9, k=k)) == list(every)[:k]


def test_the_memory_of_the_best_k_does_not_grow(monkeypatch):
    monkeypatch.setattr(harvest, "SPARE_NODES", 1000)

    def peak(items):
        itemsets = bitmine.maximal([range(items), *random_baskets(0, 30, [0.7] * items)], min_count=1)
        bitmine.rules(itemsets, k=5, max_consequent_len=1)
        tracemalloc.start()
        assert len(bitmine.rules(itemsets, k=5, by="lift")) == 5
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    assert peak(21) < 1.5 * peak(19)


def test_improvement_of_long_antecedents(tmp_path):
    baskets = [range(11), *random_baskets(0, 30, [0.8] * 11)]
    itemsets = bitmine.maximal(baskets, min_count=1)
    plain = bitmine.rules(itemsets, max_consequent_len=3)
    assert [rule.improvement is None for rule in plain] == [len(rule.antecedent) > 8 for rule in plain]
    assert plain.to_polars()["improvement"].null_count() == plain.to_pandas()["improvement"].isna().sum() == 66
    asked = bitmine.rules(itemsets, max_consequent_len=1, by="improvement")
    expected = [naive_improvement(baskets, rule) for rule in asked]
    assert [rule.improvement for rule in asked] == asked.measure("improvement").tolist() == expected
    with pytest.raises(bitmine.TooManyResults, match="max_antecedent_len"):
        bitmine.rules(bitmine.maximal([range(40)], min_count=1), max_consequent_len=1, by="improvement")


@pytest.mark.parametrize(
    "option",
    [
        {"k": 0},
        {"by": "zeal"},
        {"max_p_value": 0},
        {"min_improvement": 2},
        {"timeout": -1},
        {"min_lift": math.nan},
        {"kk": 1},
    ],
)
def test_bad_options(option):
    with pytest.raises(bitmine.OptionError):
        bitmine.rules(bitmine.maximal(letters("ab"), min_count=1), **option)


def test_a_set_that_no_basket_holds_gives_no_rules():
    itemsets = bitmine.maximal(letters("ab"), min_count=1)
    nowhere = replace(itemsets.sets, counts=np.zeros(1, np.int32))
    assert not bitmine.rules(replace(itemsets, store=bitmine.read(letters("a,b")), sets=nowhere))


def test_options_take_names(shop, shop_tree):
    itemsets = replace(bitmine.frequent(shop, min_count=15), tree=shop_tree)
    found = bitmine.rules(itemsets, antecedent="bananas", consequent_in=["apples", shop_tree.items_under("Drinks")])
    assert found
    assert list(found) == list(
        bitmine.rules(itemsets, antecedent=100, consequent_in=[101, shop_tree.items_under("Drinks")])
    )
    assert list(pickle.loads(pickle.dumps(found))) == list(found)
    [best] = bitmine.rules(itemsets).recommend(["spaghetti", "no such thing"], k=1)
    assert (best.name, best.rule.antecedent_names) == (shop_tree.names[best.item], ("spaghetti",))


def naive_recommendations(rules, cart, k):
    best = {}
    for rule in rules:
        for item in rule.consequent if set(rule.antecedent) <= set(cart) else ():
            best.setdefault(item, rule)
    return [(item, rule) for item, rule in best.items() if item not in cart][:k]


@given(short_baskets, st.sets(st.integers(0, 10)), st.integers(1, 6))
def test_recommend(baskets, cart, k):
    found = bitmine.rules(bitmine.closed(baskets, min_count=1))
    assert found.recommend(cart, k) == naive_recommendations(found, cart, k)


def test_recommend_among_many_items_and_from_another_order():
    baskets = random_baskets(0, 200, [0.04] * 150)
    itemsets = bitmine.frequent(baskets, min_count=2)
    by_confidence, by_count = list(bitmine.rules(itemsets)), bitmine.rules(itemsets, by="count")
    for cart in random_baskets(1, 10, [0.3] * 150):
        found = by_count.recommend(cart, 150)
        assert found == naive_recommendations(by_confidence, cart, 150)


@pytest.mark.parametrize("options", [{}, {"min_improvement": 0, "max_antecedent_len": 16}, {"k": 3}])
@pytest.mark.parametrize("copies", [1, 2 * counting.FEW_BASKETS])
def test_a_timeout_stops_the_splitting(options, copies):
    itemsets = bitmine.maximal(np.ones((copies, 30), bool), min_count=1)
    began = counting.steady_clock()
    found = bitmine.rules(itemsets, timeout=0.2, **options)
    assert counting.steady_clock() - began < 3
    assert (found.complete, found[:1].complete, itemsets.complete) == (False, False, True)
    assert "stopped at a limit" in repr(found)
    assert bitmine.rules(itemsets, timeout=60, max_consequent_len=1).complete


@pytest.mark.parametrize("target", ["frequent", "maximal"])
def test_a_timeout_in_a_shell(cli, write, target):
    path = write(" ".join(map(str, range(22))), "a.dat")
    finished = cli("rules", path, "--min-count", 1, "--target", target, "--timeout", 0.2, "--format", "table")
    assert (finished.status, "stopped at a limit" in finished.err) == (3, True)
    assert "\n0 rules" not in finished.out


def test_k_in_a_shell(cli, shop, shop_tree):
    def printed(*flags):
        finished = cli("rules", *SHOP, *SHOP_TREE, "--min-count", 15, "--format", "jsonl", *flags)
        rows = map(json.loads, finished.out.splitlines())
        return [(tuple(row["antecedent"]), tuple(row["consequent"])) for row in rows]

    def top(k):
        return bitmine.diverse(shop, shop_tree, min_count=15, k=k)

    assert printed("-k", 2) == sides(bitmine.rules(bitmine.frequent(shop, min_count=15))[:2])
    assert printed("-k", 2, "--target", "diverse") == sides(bitmine.rules(top(2)))
    assert printed("-k", 2, "--target", "diverse", "--by", "lift") == sides(bitmine.rules(top(10), by="lift")[:2])


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.parametrize("flags", [[], ["--min-confidence", "0.5"], ["--timeout", "600"]])
def test_rules_that_memory_cannot_hold_are_refused(write, flags):
    path = write(" ".join(map(str, range(26))), "a.dat")
    command = [*BITMINE, "rules", path, "--min-count", "1", "--target", "maximal", *flags]
    done = subprocess.run(["bash", "-c", 'ulimit -v 2000000; exec "$@"', "-", *command], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "won't fit in memory" in done.stderr
    assert "--max-consequent-len" in done.stderr


@needs_data
def test_measures_on_public_data():
    store = bitmine.read(DATA / "fimi" / "mushroom.dat.gz")
    for rule in bitmine.rules(bitmine.maximal(store, min_support=0.4), min_improvement=0.001)[::20]:
        parts = (part for size in range(len(rule.antecedent)) for part in combinations(rule.antecedent, size))
        best = max(store.count(part + rule.consequent) / store.count(part) for part in parts)
        tail = stats.hypergeom.sf(rule.count - 1, len(store), *map(store.count, (rule.antecedent, rule.consequent)))
        assert (rule.improvement, rule.p_value) == pytest.approx((rule.confidence - best, tail), rel=1e-9, abs=1e-300)
