import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given

import bitmine
from tests.helpers import small_baskets


@given(small_baskets.filter(any), small_baskets.filter(any))
def test_a_cell_is_true_where_the_basket_holds_the_set(mined, other):
    found = bitmine.closed(mined, min_count=1)
    matrix = found.transform(other)
    assert matrix.dtype == bool
    assert matrix.toarray().tolist() == [[basket >= set(each.items) for each in found] for basket in other]
    assert found.transform(mined).sum(axis=0).tolist() == found.counts.tolist()


def test_items_match_by_label_and_no_sets_give_no_columns():
    found = bitmine.maximal([[7, 8]], min_count=1)
    assert found.transform([["8", "tea", "7"], ["7"], ["007", "8"]]).toarray().tolist() == [[True], [False], [False]]
    assert found[:0].transform([[7], [8]]).shape == (2, 0)


def test_memory_follows_the_true_cells():
    store = bitmine.read((np.arange(100_000) % 5000)[:, None].tolist())
    found = bitmine.frequent(store, min_count=1)
    found[:1].transform(store)
    tracemalloc.start()
    matrix = found.transform(store)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (matrix.shape, matrix.nnz) == ((100_000, 5000), 100_000)
    assert peak < 50 * matrix.nnz


def test_scipy_is_optional(monkeypatch):
    found = bitmine.maximal([[1]], min_count=1)
    monkeypatch.setitem(sys.modules, "scipy", None)
    with pytest.raises(bitmine.BitmineError, match="pip install scipy"):
        found.transform([[1]])
