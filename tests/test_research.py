"""The generator and the comparison."""

import csv
import json

import numpy as np
import pytest

import bitmine
from bitmine.lab import compare as comparing
from tests.helpers import BOUNDS, STRATEGIES


@pytest.fixture(params=[(4000, 200, 0), (30_000, 3000, 1)], ids=["small", "larger"])
def lengths_of(request):
    def lengths_of(shape):
        baskets, items, seed = request.param
        made = bitmine.generate(shape, baskets=baskets, items=items, seed=seed)
        assert len(made.store) == baskets
        lengths = bitmine.maximal(made.store, min_support=made.min_support).lengths
        return (lengths, np.bincount(lengths), np.mean((lengths - lengths.mean()) ** 3) / (lengths.std() or 1) ** 3)

    return lengths_of


def test_symmetric(lengths_of):
    lengths, histogram, skew = lengths_of("symmetric")
    assert abs(skew) < 0.2
    assert abs(histogram.argmax() - lengths.mean()) < 1
    assert np.count_nonzero(histogram) > 6


def test_left_skewed(lengths_of):
    lengths, histogram, skew = lengths_of("left-skewed")
    assert skew < -0.25
    assert 15 < lengths.mean() < histogram.argmax()
    assert np.count_nonzero(histogram) > 10


def test_decaying(lengths_of):
    _, histogram, _ = lengths_of("decaying")
    assert histogram.argmax() == 2
    assert histogram[2] > histogram[3] > 2 * histogram[4:].sum() > 0


def test_spike(lengths_of):
    lengths, histogram, _ = lengths_of("spike")
    assert histogram.argmax() == 19
    assert histogram.max() > 0.9 * len(lengths)


def test_generate_is_seeded_and_writes_what_it_made(cli, tmp_path):
    data, tree = tmp_path / "a.dat", tmp_path / "tree.csv"
    status, _, err = cli("generate", "--baskets", 500, "--height", 5, "--seed", 3, "-o", data, "--tree", tree)
    made, written = bitmine.generate(baskets=500, height=5, seed=3), bitmine.read_tree(tree)
    assert (status, "synthetic" in err, written.height) == (0, True, 5)
    assert bitmine.read(data) == made.store != bitmine.generate(baskets=500, seed=4).store
    assert all(written.path(item) == made.tree.path(item) for item in made.store.items)


def test_compare_sweeps_and_plots(cli, tmp_path):
    made = bitmine.generate(baskets=600, items=60)
    made.save(tmp_path / "a.bitmine")
    sweep = ["--min-count", 9, "--baskets", 300, 600, "--strategies", "packed", "genmax/no-diffsets"]
    assert (
        cli("compare", tmp_path / "a.bitmine", *sweep, "-o", tmp_path / "a.csv", "--plot", tmp_path / "a.svg").status
        == 0
    )
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [(row["baskets"], row["strategy"]) for row in rows][1:3] == [
        ("300", "genmax/no-diffsets"),
        ("600", "packed"),
    ]
    assert int(rows[0]["itemsets"]) < int(rows[3]["itemsets"]) == len(bitmine.maximal(made.store, min_count=9))
    assert all(
        float(row[name]) > 0 for row in rows for name in ("seconds", "peak_mb", "nodes", "intersections", "checks")
    )
    assert "Maximal itemsets by length" in (tmp_path / "a.svg").read_text()


def test_compare_every_bound(shop, shop_tree, tmp_path):
    comparison = bitmine.compare(shop, shop_tree, min_count=5, k=3)
    scored = {(trial.strategy, trial.bound): trial.scored for trial in comparison}
    assert set(scored) == {(strategy, bound) for strategy in STRATEGIES for bound in BOUNDS}
    assert all(scored[strategy, "node"] < scored[strategy, "none"] for strategy in STRATEGIES)
    assert sum(comparison.distributions[5].scores) == scored["packed", "none"]
    assert json.loads(comparison.text("json"))[0]["min_count"] == 5
    comparison.plot(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_compare_shows_a_run_that_passed_its_limit(endless, tmp_path):
    comparison = bitmine.compare(endless, min_count=30, strategies=["fpstar"], timeout=0.2)
    assert not comparison.trials[0].finished
    assert "timed out" in repr(comparison)
    comparison.plot(tmp_path / "a.svg")
    assert "fpstar: timed out" in (tmp_path / "a.svg").read_text()


def test_compare_notices_disagreement(shop, monkeypatch):
    measures = dict.fromkeys(
        ["finished", "seconds", "peak_mb", "itemsets", "nodes", "intersections", "checks", "scored"], 1
    )
    monkeypatch.setattr(comparing, "run_apart", lambda plan: (measures, plan.options["strategy"]))
    with pytest.raises(bitmine.BitmineError, match="disagree"):
        bitmine.compare(shop, min_count=50)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": [5, 6], "baskets": [1, 2]}, "sweep one"),
        ({"min_count": 5, "k": 3}, "give a `tree`"),
        ({"min_count": 5, "strategies": ["fpstar/no-diffsets"]}, "fpstar lacks"),
        ({"min_count": 5, "baskets": 10**6}, "at most the 1,500"),
    ],
)
def test_compare_checks_its_options_first(shop, options, message):
    with pytest.raises(bitmine.OptionError, match=message):
        bitmine.compare(shop, **options)
