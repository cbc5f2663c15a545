"""Each of GenMax's switches changes the work that it names, and never the result."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from bitmine.mining import sets as mining
from bitmine.options import declared
from bitmine.options.mining import Switches
from bitmine.scheduler.run import Run
from tests import naive
from tests.helpers import BOUNDS, DATA, as_dict, as_rows, needs_data, random_baskets, small_baskets, small_trees

switches = st.fixed_dictionaries(dict.fromkeys(declared(Switches), st.booleans()))


def work(store, min_count, **off):
    options = {"strategy": "genmax", "min_count": min_count, **off}
    search = mining.plan(store, "maximal", options)
    stats = Run(search, options).to_the_end().stats
    return {"nodes": stats.nodes, "intersections": stats.intersections, **search.counters}


@given(small_baskets, small_trees, st.integers(1, 3), st.sampled_from(BOUNDS), switches)
def test_results_stay_exact(baskets, paths, min_count, bound, chosen):
    found = bitmine.maximal(baskets, min_count=min_count, strategy="genmax", **chosen)
    assert as_dict(found) == naive.maximal(baskets, min_count)
    top = bitmine.diverse(baskets, paths, min_count=min_count, k=3, strategy="genmax", bound=bound, **chosen)
    assert as_rows(top) == as_rows(bitmine.diverse(baskets, paths, min_count=min_count, k=3))


@pytest.fixture(scope="module")
def dense():
    """The common items have the first labels, and item 20 is wherever item 13 is."""
    baskets = random_baskets(0, 300, [0.97 - 0.03 * item for item in range(14)])
    return bitmine.read([[*basket, 20] if 13 in basket else basket for basket in baskets])


@pytest.mark.parametrize(
    ("switch", "counter", "same_tree"),
    [
        ("diffsets", "tids", True),
        ("focusing", "comparisons", True),
        ("indexing", "comparisons", True),
        ("reordering", "nodes", False),
        ("absorbing", "nodes", False),
    ],
)
def test_a_switch_changes_its_counter(dense, switch, counter, same_tree):
    on, off = work(dense, 50), work(dense, 50, **{switch: False})
    assert off[counter] > 1.1 * on[counter]
    if same_tree:
        assert {name for name in on if on[name] != off[name]} == {counter}


def test_the_whole_list_costs_more_than_the_focused_one(dense):
    focused, whole = (work(dense, 50, indexing=False, focusing=focusing) for focusing in (True, False))
    assert whole["comparisons"] > 3 * focused["comparisons"]


def test_without_reordering_items_go_by_label():
    baskets = [["a"]] * 5 + [["b"]] * 2 + [["c"]] * 3
    found = bitmine.maximal(baskets, min_count=1, strategy="genmax", reordering=False)
    assert [each.items for each in found] == [("a",), ("b",), ("c",)]


@needs_data
def test_reordering_matters_on_chess():
    chess = bitmine.read(DATA / "fimi" / "chess.dat.gz")
    assert work(chess, 1918, reordering=False)["nodes"] > 6 * work(chess, 1918)["nodes"]
