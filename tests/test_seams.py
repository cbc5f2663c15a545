"""A strategy, a ranking and a sink that the package doesn't know. Each is a class, and gets the rest for nothing."""

from collections import Counter

import numpy as np
import pytest

import bitmine
from bitmine.batch import Batch
from bitmine.compiled import hook, kernel
from bitmine.lab.baskets import baskets_of
from bitmine.query.resolve import make_query
from bitmine.ranking.base import Hooks, Ranking, answer, keys_of
from bitmine.scheduler.rounds import best_sets
from bitmine.scheduler.run import Run
from bitmine.scheduler.settings import strategy_for
from bitmine.scheduler.sink import Sink
from bitmine.strategies import STRATEGIES
from bitmine.strategies.base import Outcome, Stats, Strategy
from bitmine.strategies.tasks import root_task
from tests import helpers, naive

BASKETS = helpers.random_baskets(0, 60, np.linspace(0.2, 0.8, 10))
EXPECTED = naive.maximal(BASKETS, 5)


class Oracle(Strategy):
    """A task for each first item."""

    portable = True

    def first_tasks(self):
        return [root_task(item, share=1 / len(self.query.items)) for item in self.query.items[:, None]]

    def run(self, task, bar, stopped):
        found = naive.maximal(list(baskets_of(self.query.store).sets()), self.query.min_count)
        own = {items: count for items, count in found.items() if items[0] == task.branches[0]}
        return Outcome(Batch.of(list(own), list(own.values())), [], Stats(tasks=1))

    def ceiling(self, tasks):
        return np.inf


@kernel
def measure(probe):
    answer(probe, probe.question[0].chosen, 0.0)
    return probe.question[0].chosen >= probe.bar[0].score


@kernel
def narrow(probe):
    return probe.question[0].size >= probe.bar[0].score


class ByLength(Ranking):
    def hooks(self, probe):
        return Hooks(hook(measure, probe), hook(narrow, probe))

    def keys(self, sets, k):
        return keys_of(sets, sets.lengths)


class Uses(Sink):
    def __init__(self):
        self.of_item = Counter()

    def add(self, found):
        self.of_item.update(found.members.tolist())


def planned(name, ranking=None):
    query = make_query(bitmine.read(BASKETS), "maximal", {"min_count": 5})
    return strategy_for("maximal", {"strategy": name})(query, ranking)


def test_a_new_strategy_gets_threads_limits_and_checkpoints(monkeypatch, tmp_path):
    monkeypatch.setitem(STRATEGIES, "oracle", f"{__name__}:Oracle")
    options = {"min_support": 5 / 60, "strategy": "oracle", "threads": 3, "checkpoint": tmp_path}
    first = bitmine.maximal(BASKETS, max_results=2, **options)
    whole = bitmine.maximal(BASKETS, **options)
    assert (first.complete, list(first)) == (False, list(whole[:2]))
    assert (whole.complete, helpers.as_dict(whole)) == (True, EXPECTED)


@pytest.mark.parametrize("name", helpers.STRATEGIES)
def test_a_new_ranking_prunes_every_strategy(name):
    best = best_sets(planned(name, ByLength()), {}, 3, None)
    expected = sorted(EXPECTED, key=lambda items: (-len(items), -EXPECTED[items], items))[:3]
    assert list(map(tuple, best.sets.sets())) == expected
    assert best.stats.scored < len(EXPECTED)


@pytest.mark.parametrize("name", helpers.STRATEGIES)
def test_a_new_sink_takes_the_sets_of_every_strategy(name):
    uses = Uses()
    assert Run(planned(name), {}, uses).to_the_end().complete
    assert uses.of_item == Counter(item for items in EXPECTED for item in items)
