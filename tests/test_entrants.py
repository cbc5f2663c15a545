"""Users' functions and peers in a comparison: whatever they do is a row, and the blame falls where it should."""

import csv
import os
import signal
import subprocess
import sys
import time
from collections import Counter

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from bitmine.batch import Batch
from bitmine.lab.compare.job import Job, TopK
from bitmine.lab.compare.peers import PEERS, peer
from bitmine.lab.compare.verdicts import faults, file_answer
from bitmine.query.query import TARGETS
from bitmine.query.resolve import make_query
from tests import naive
from tests.helpers import DATASETS, letters, small_baskets

BASKETS = letters("ACTW,CDW,ACTW,ACDW,ACDTW,CDT")  # at count 3, the maximal sets are ACTW and CDW
RIGHT = [("ACTW", 3), ("CDW", 3)]


def giving(pairs):
    return lambda baskets, min_count: pairs


def outcomes(strategies, **options):
    return {trial.strategy: trial for trial in bitmine.compare(BASKETS, min_count=3, strategies=strategies, **options)}


def test_a_dropped_set_is_caught_even_if_most_drop_it():
    trials = outcomes([giving(RIGHT[:1]), giving(RIGHT[:1]), giving(RIGHT[::-1])])
    assert {name: trial.status for name, trial in trials.items()} == {
        "<lambda>": "disagrees",
        "<lambda> #2": "disagrees",
        "<lambda> #3": "ok",
    }
    assert (trials["<lambda>"].differing, trials["<lambda>"].note) == (tuple("CDW"), "lacks {C, D, W}, with count 3")


def test_a_lone_function_is_checked_too():
    def closed(baskets, min_count):
        print("chatter")
        yield from naive.closed(baskets, min_count).items()

    assert outcomes(closed, target="closed")["closed"].status == "ok"
    assert outcomes(closed)["closed"].note.endswith("which is not maximal")


def test_failures_are_rows_and_the_others_go_on(tmp_path):
    def endless(baskets, min_count):
        helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        (tmp_path / "pids").write_text(f"{os.getpid()} {helper.pid}")
        time.sleep(60)

    strategies = {
        "raises": lambda baskets, min_count: 1 / 0,
        "exits": lambda baskets, min_count: sys.exit(0),
        "vanishes": lambda baskets, min_count: os._exit(0),
        "segfault": lambda baskets, min_count: signal.raise_signal(signal.SIGSEGV),
        "endless": endless,
        "supports": giving([("ACTW", 0.5)]),
        "invents": giving([("AZ", 3)]),
        "packed": "packed",
    }
    comparison = bitmine.compare(BASKETS, min_count=3, strategies=strategies, timeout=1, repeats=2)
    statuses = [*["crashed"] * 4, "timed out", "crashed", "disagrees", "ok"]
    assert [trial.status for trial in comparison] == statuses
    assert [trial.repeats for trial in comparison] == [1] * 7 + [2]
    for cause in ("ZeroDivisionError: division by zero (<lambda>, line", "SystemExit: 0", "whole counts", "item 'Z'"):
        assert cause in repr(comparison)
    pids = set(map(int, (tmp_path / "pids").read_text().split()))
    assert not [each for each in psutil.process_iter() if each.pid in pids and each.status() != psutil.STATUS_ZOMBIE]
    assert comparison.to_pandas()["status"].tolist() == statuses
    comparison.plot(tmp_path / "a.svg")
    assert "endless: timed out" in (tmp_path / "a.svg").read_text()


def test_a_function_in_a_shell(cli, tmp_path, monkeypatch):
    (tmp_path / "hasty_miner.py").write_text("print('hello')\ndef mine(baskets, min_count): return [('CDW', 3)]")
    monkeypatch.chdir(tmp_path)
    data = [DATASETS / "genmax.dat", "--layout", "fimi", "--min-count", 3, "--plot", "a.svg", "--measure", "peak_mb"]
    status, out, err = cli("compare", *data, "--strategies", "hasty_miner:mine", "mlxtend/fpmax")
    rows = [(row["status"], row["differing"]) for row in csv.DictReader(out.splitlines())]
    assert (status, rows) == (3, [("disagrees", '["A", "C", "T", "W"]'), ("ok", "")])
    assert "1 trial crashed or gave a wrong result" in err
    assert "Peak memory" in (tmp_path / "a.svg").read_text()


def blamed(answers, store, job, folder):
    digests = [file_answer(Batch.of([items for items, _ in a], [n for _, n in a]), job, folder) for a in answers]
    query = make_query(store, job.target, {"min_count": job.min_count})
    wrong = faults(Counter(digests), job, query, folder)
    return [wrong.get(digest) for digest in digests]


@given(small_baskets.filter(any), st.sampled_from(TARGETS), st.integers(1, 3), st.data())
def test_exactly_the_wrong_answers_are_blamed(tmp_path_factory, baskets, target, min_count, data):
    store = bitmine.read(baskets)
    truth = getattr(naive, target)(baskets, min_count)
    right = [(tuple(store.positions(items)), count) for items, count in truth.items()]
    sets = st.sets(st.integers(0, len(store.items) - 1), min_size=1).map(lambda items: tuple(sorted(items)))
    extras = st.lists(st.tuples(sets, st.integers(0, 4)) | st.sampled_from(right or [((0,), 1)]), max_size=2)
    answers = [right] + [
        data.draw(st.permutations(right))[data.draw(st.integers(0, 1)) :] + data.draw(extras) for _ in "abc"
    ]
    job = Job(store, target, min_count, None, None, None)
    for answer, fault in zip(answers, blamed(answers, store, job, tmp_path_factory.mktemp("answers")), strict=True):
        differing = {items for items, _ in (Counter(answer) - Counter(right)) + (Counter(right) - Counter(answer))}
        assert tuple(store.positions(fault.items)) in differing if fault else not differing


def test_a_top_k_is_put_to_the_vote(tmp_path):
    store, ranked = bitmine.read(BASKETS), [((0, 1, 3, 4), 3), ((1, 2, 4), 3)]
    job = Job(store, "maximal", 3, TopK(None, 2, "error", "length"), None, None)
    assert [fault and fault.items for fault in blamed([ranked[::-1], ranked, ranked], store, job, tmp_path)] == [
        tuple("CDW"),
        None,
        None,
    ]
    assert all(blamed([ranked[::-1], ranked], store, job, tmp_path))


@pytest.mark.parametrize(
    ("name", "target"),
    [(f"{package}/{name}", target) for package in PEERS for name in PEERS[package] for target in PEERS[package][name]],
)
@pytest.mark.parametrize(
    ("baskets", "min_count"),
    [
        (letters("ab,ab"), 2),
        (letters("ab,abc,ac,a"), 2),
        (letters("ab,c"), 9),
        (letters("ab," * 7 + "c," * 92 + "c"), 7),
    ],
    ids=["all alike", "in every basket", "nothing frequent", "float threshold"],
)
def test_peers_answer_the_same_question(name, target, baskets, min_count, tmp_path):
    pytest.importorskip("fim" if name.startswith("pyfim") else "mlxtend")
    if name == "pyfim/ista" and min_count > len(baskets):
        pytest.skip("it crashes if no item is frequent, which a comparison shows as a row")
    entrant, job = peer(name, target), Job(bitmine.read(baskets), target, min_count, None, None, None)
    sets = entrant.answer(job, entrant.prepared(job, tmp_path)()).sets
    found = [(tuple(job.store.labels[items]), count) for items, count in zip(sets.sets(), sets.counts, strict=True)]
    assert sorted(found) == sorted(getattr(naive, target)(baskets, min_count).items())


def test_an_answer_that_nothing_confirms_is_not_called_right(endless):
    (trial,) = bitmine.compare(endless, min_count=30, strategies=giving([]), timeout=0.2)
    assert (trial.finished, trial.status) == (True, "unchecked")
