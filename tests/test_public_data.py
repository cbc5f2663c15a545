"""Results that independent miners agree on, and files as people bring them."""

import functools
import hashlib
from fractions import Fraction

import pytest

import bitmine
from tests.helpers import BOUNDS, DATA, STRATEGIES, as_rows, by_length, expected_cases, needs_data, public_store

pytestmark = needs_data

CASES = expected_cases()
RUNS = [
    pytest.param(case, strategy, id=f"{case['data']}-{case['target']}-{case['min_count']}-{strategy}", marks=marks)
    for case in CASES
    for strategy in (STRATEGIES if case["target"] == "maximal" else ["packed"])
    for marks in [[pytest.mark.slow] if "benchmark" in case and strategy != "packed" else []]
]


@functools.cache
def tree_of(name):
    return bitmine.read_tree(DATA / "trees" / name)


@pytest.mark.parametrize(("case", "strategy"), RUNS)
def test_expected_results(case, strategy, tmp_path):
    store, options = public_store(case["data"]), {"min_count": case["min_count"], "strategy": strategy}
    found = getattr(bitmine, case["target"])(store, **options)
    assert (len(found), found.lengths.max()) == (case["itemsets"], case["longest"])
    found.write(tmp_path / "found.fimi")
    lines = sorted((tmp_path / "found.fimi").read_bytes().splitlines(keepends=True))
    assert hashlib.sha256(b"".join(lines)).hexdigest() == case["sha256"]
    expected = [(tuple(row["items"]), row["count"], float(Fraction(row["score"]))) for row in case.get("top10", ())]
    bounds = ["node"] if "benchmark" in case and strategy != "packed" else BOUNDS
    for bound in bounds if expected else ():
        top = by_length(store, tree_of(case["tree"]), bound=bound, unplaced=case.get("unplaced", "error"), **options)
        assert as_rows(top) == expected


@pytest.mark.parametrize(
    ("name", "tree", "count", "maximal"),
    [
        ("chess", "chess.csv", 640, 509_355),
        ("connect", "connect.csv", 1689, 1_124_618),
        ("fruithut", "fruithut.csv", 5, 305_639),
        ("completejourney", "completejourney.csv.gz", 3, 1_297_802),
    ],
)
def test_the_node_bound_scores_under_one_percent(name, tree, count, maximal):
    top = by_length(public_store(name), tree_of(tree), min_count=count, unplaced="group")
    assert 10 <= top.stats.scored < maximal / 100


@pytest.mark.parametrize(
    ("name", "options", "baskets", "items"),
    [
        ("groceries.csv", {"layout": "baskets"}, 9835, 169),
        ("Market_Basket_Optimisation.csv", {"layout": "baskets"}, 7501, 119),
        ("BreadBasket_DMS.csv", {"basket": "Transaction", "item": "Item"}, 9531, 95),
        (
            "online_retail_2010-12-01.csv",
            {"basket": "InvoiceNo", "item": "StockCode", "customer": "CustomerID"},
            143,
            1351,
        ),
        ("basket_analysis_onehot.csv", {"layout": "onehot"}, 999, 16),
        ("agaricus-lepiota.data", {"layout": "table"}, 8124, 118),
        ("supermarket.arff.gz", {}, 4627, 124),
        ("contextPasquierWithNames.txt", {}, 5, 5),
        ("fruithut_original.txt.gz", {}, 181_970, 1265),
        ("pami_sampleTransactionalDatabase.txt", {"layout": "fimi"}, 10, 7),
    ],
)
def test_real_files(name, options, baskets, items):
    store = bitmine.read(DATA / "shapes" / name, **options)
    assert (len(store), len(store.items)) == (baskets, items)


def test_real_edges():
    from_edges = bitmine.read_tree(DATA / "shapes" / "Fruithut_taxonomy_data.txt", edges=True)
    from_levels = tree_of("fruithut.csv")
    assert all(from_edges.path(item) == from_levels.path(item) for item in public_store("fruithut").items)
    small = bitmine.read_tree(DATA / "shapes" / "spmf_taxonomy_CLHMiner.txt", edges=True)
    assert [small.path(item) for item in (1, 3, 4)] == [("7", "6", "1"), ("7",), ("8",)]
