"""The generator and the comparison."""

import csv
import json
import threading

import numpy as np
import pytest

import bitmine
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


def test_ties_by_length_prune_more(shop, shop_tree):
    options = {"min_count": 5, "k": 3, "strategies": "fpstar", "bounds": "node"}
    (by_length,), (by_surprise,) = (
        bitmine.compare(shop, shop_tree, ties=ties, **options) for ties in (None, "surprise")
    )
    assert by_length.scored < by_surprise.scored


def test_compare_shows_a_run_that_passed_its_limit(endless, tmp_path):
    comparison = bitmine.compare(endless, min_count=30, strategies=["fpstar"], timeout=0.2)
    assert not comparison.trials[0].finished
    assert "timed out" in repr(comparison)
    comparison.plot(tmp_path / "a.svg")
    assert "fpstar: timed out" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": [5, 6], "baskets": [1, 2]}, "sweep one"),
        ({"min_count": 5, "k": 3}, "give a `tree`"),
        ({"min_count": 5, "strategies": ["fpstar/no-diffsets"]}, "fpstar lacks"),
        ({"min_count": 5, "baskets": 10**6}, "at most the 1,500"),
        ({"min_count": 5, "strategies": ["fpstar"], "target": "closed"}, "can't serve closed"),
        ({"min_count": 5, "strategies": ["mlxtend/fpgrowth"]}, "set `target` to frequent"),
        ({"min_count": 5, "strategies": ["pyfim"]}, "choose from 'pyfim/fpgrowth'"),
        ({"min_count": 5, "strategies": ["eclat"]}, "unknown strategy 'eclat'"),
        ({"min_count": 5, "strategies": ["json:mine"]}, "can't import json:mine"),
        ({"min_count": 5, "strategies": [lambda baskets: []]}, r"f\(baskets, min_count\)"),
        ({"min_count": 5, "strategies": [lambda baskets, count, lock=threading.Lock(): []]}, "can't be sent"),  # noqa: B008
        ({"min_count": 5, "strategies": [max], "tree": {1: "a", 2: "b"}}, "max can't find a top k"),
        ({"min_count": 5, "target": "closed", "tree": {1: "a", 2: "b"}}, "a top k is of maximal"),
        ({"min_count": 5, "ties": "count", "tree": {1: "a", 2: "b"}}, "unknown ties"),
        ({"min_count": 5, "strategies": []}, "at least one"),
        ({"min_count": 5, "repeats": 0}, "`repeats` must be"),
        ({"min_count": 5, "timeout": 0}, "`timeout` must be"),
        ({"min_count": 5, "repeat": 2}, "did you mean 'repeats'"),
    ],
)
def test_compare_checks_its_options_first(shop, options, message):
    with pytest.raises(bitmine.OptionError, match=message):
        bitmine.compare(shop, **options)


@pytest.fixture(scope="module")
def repeated(tmp_path_factory):
    data = tmp_path_factory.mktemp("repeated") / "a.dat"
    bitmine.generate(baskets=300, items=60).save(data)
    options = {"min_support": ["40%", 0.02], "strategies": ["packed", "genmax"], "repeats": 2, "seed": 7}
    return data, bitmine.compare(data, **options)


def test_repeats_have_a_spread(repeated):
    for trial in repeated[1]:
        times = [run["seconds"] for run in trial.runs]
        assert (trial.repeats, trial.seconds_min, trial.seconds_max) == (2, min(times), max(times))
        assert (trial.seconds, trial.seconds_sd) == pytest.approx((np.median(times), np.std(times, ddof=1)))
        assert trial.cpu_seconds > 0


def test_every_output_holds_the_record(repeated):
    _, comparison = repeated
    assert comparison.record["compiled"] == {"packed": True, "genmax": False}
    assert comparison.record["versions"]["numpy"] == np.__version__
    frame, row = comparison.to_pandas(), json.loads(comparison.text("json"))[1]
    assert [*frame.columns, "runs"] == list(row)
    assert (row["seed"], row["compiled"], row["processor"]) == (7, False, comparison.record["processor"])
    assert frame["tids"].isna().tolist() == [True, False, True, False]
    assert f"seed 7\nbitmine {bitmine.__version__}" in repr(comparison)


def test_a_figure_has_numbers_on_its_axes(repeated):
    _, comparison = repeated
    (panel,) = comparison.figure("nodes").axes
    assert [line.get_label() for line in panel.lines] == ["packed", "genmax (interpreted)"]
    assert panel.lines[1].get_xydata().tolist() == [
        [0.02, comparison.trials[3].nodes],
        [0.4, comparison.trials[1].nodes],
    ]
    assert panel.get_xscale() == "log"
    (panel,) = comparison.figure("peak_mb").axes
    assert (panel.get_yscale(), len(panel.collections)) == ("linear", 2)
    with pytest.raises(bitmine.OptionError, match="unknown measure 'time'"):
        comparison.figure("time")


def test_a_comparison_spares_its_input(repeated):
    data, comparison = repeated
    with pytest.raises(bitmine.OptionError, match="also an input"):
        comparison.write(data)


def test_a_seed_draws_the_baskets_at_random():
    baskets = [[number] for number in range(200)]

    def drawn(seed):
        def tell(baskets, min_count):
            raise LookupError(len(baskets), sum(item for (item,) in baskets))

        return bitmine.compare(baskets, min_count=1, baskets=50, strategies=tell, seed=seed).trials[0].note

    assert f"(50, {sum(range(50))})" in drawn(None)
    first, again, other = map(drawn, (1, 1, 2))
    assert first == again != other
    assert first.startswith("LookupError: (50, ")
