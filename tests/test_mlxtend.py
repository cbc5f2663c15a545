"""bitmine.mlxtend against the installed mlxtend."""

import inspect

import numpy as np
import pandas as pd
import pytest
from mlxtend import frequent_patterns as theirs

import bitmine
from bitmine import mlxtend as ours

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")


def random_frame(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((61, 8)) < random.uniform(0, 1.1, 8), columns=list("hgfedcba"))
    return [frame, frame.astype(int), frame.astype(pd.SparseDtype(bool, False)), frame.set_axis(range(8), axis=1)][
        seed % 4
    ]


def in_order(frame):
    """mlxtend's order of rows follows its trees and the hashes of strings."""
    sets = [name for name in ("itemsets", "antecedents", "consequents") if name in frame]
    return frame.sort_values(sets, key=lambda column: column.map(sorted).map(str)).reset_index(drop=True)


@pytest.mark.parametrize("name", ours.__all__)
def test_signatures(name):
    def defaults(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [
            (each.name, list(each.default) if each.name == "return_metrics" else each.default) for each in parameters
        ]

    assert defaults(ours) == defaults(theirs)


@pytest.mark.parametrize("seed", range(12))
def test_itemsets(seed):
    frame, options = random_frame(seed), {"min_support": 0.15, "use_colnames": seed % 3 > 0}
    pd.testing.assert_frame_equal(
        ours.apriori(frame, max_len=3, **options), theirs.apriori(frame, max_len=3, **options)
    )
    for name in ("fpgrowth", "fpmax"):
        pd.testing.assert_frame_equal(*(in_order(getattr(module, name)(frame, **options)) for module in (ours, theirs)))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num_itemsets": 61, "min_threshold": 0.5},
        {"metric": "lift", "min_threshold": 1},
        {"metric": "zhangs_metric", "min_threshold": 0.1, "return_metrics": ["lift", "support"]},
        {"support_only": True, "min_threshold": 0.3},
        {"min_threshold": 2},
    ],
)
def test_rules(seed, options):
    itemsets = theirs.fpgrowth(random_frame(seed), 0.2, use_colnames=True)
    pd.testing.assert_frame_equal(
        *(in_order(module.association_rules(itemsets, **options)) for module in (ours, theirs))
    )


def test_the_float_threshold_that_mlxtend_misses():
    frame = pd.DataFrame([[True, True, False]] * 7 + [[False, False, True]] * 93, columns=list("abc"))
    assert set(ours.fpmax(frame, 0.07, use_colnames=True)["itemsets"]) == {frozenset("ab"), frozenset("c")}


def test_errors_are_of_mlxtends_kinds_and_of_ours():
    frame = random_frame(0)
    assert list(ours.fpgrowth(frame & False).columns) == ["support", "itemsets"]
    for kind, call in [
        (ValueError, lambda: ours.fpgrowth(frame, 0)),
        (ValueError, lambda: ours.fpgrowth(frame * 2)),
        (ValueError, lambda: ours.fpgrowth(frame.where(frame), null_values=True)),
        (ValueError, lambda: ours.association_rules(ours.fpgrowth(frame), metric="zeal")),
        (KeyError, lambda: ours.association_rules(ours.fpmax(frame, 0.1))),
    ]:
        with pytest.raises(kind) as caught:
            call()
        assert isinstance(caught.value, bitmine.BitmineError)


@pytest.mark.parametrize("support_only", [False, True])
def test_sets_that_were_saved_as_text_are_refused(tmp_path, support_only):
    ours.fpgrowth(random_frame(0), use_colnames=True).to_csv(tmp_path / "sets.csv")
    frame = pd.read_csv(tmp_path / "sets.csv")
    with pytest.raises(bitmine.DataError, match="are text"):
        ours.association_rules(frame, support_only=support_only)
    with pytest.raises(bitmine.DataError, match="one is a float"):
        ours.association_rules(frame.assign(itemsets=np.nan), support_only=support_only)
