"""What a strategy is. It answers one question: which itemsets does this task hold?"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from bitmine.batch import Batch
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking
from bitmine.strategies.goal import Bar
from bitmine.strategies.tasks import Task


@dataclass
class Stats:
    """What a run cost."""

    nodes: int = 0  # itemsets that the search stood on
    intersections: int = 0  # counts of an itemset with one more item
    checks: int = 0  # tests of maximality or closure
    scored: int = 0  # sets that reached the ranking
    tasks: int = 0  # pieces that the search ran in; for the papers' strategies, tails
    seconds: float = 0.0  # wall time, without compiling

    def add(self, other: Stats) -> None:
        for name, more in vars(other).items():
            vars(self)[name] += more


class Outcome(NamedTuple):
    found: Batch
    rest: list[Task]  # what is left to do, in the order that its sets follow these
    stats: Stats


class Strategy(ABC):
    targets: ClassVar[Sequence[str]] = ("maximal",)
    switches: ClassVar[Sequence[str]] = ()  # the options that its constructor takes
    compiled: ClassVar[bool] = True  # or else a comparison warns that it times the interpreter
    portable: ClassVar[bool] = False  # whether a task can run on any thread, in any process, at any time

    def __init__(self, query: Query, ranking: Ranking | None) -> None:
        self.query, self.ranking = query, ranking

    @classmethod
    def of(cls, query: Query, ranking: Ranking | None, **switches: bool) -> Strategy:
        """This strategy, or one that it leaves such a query to."""
        return cls(query, ranking, **switches)

    def prepare(self) -> Iterator[None]:
        """Long work before the first task, in short turns, so that a limit can stop it."""
        yield from ()

    @abstractmethod
    def first_tasks(self) -> list[Task]: ...

    @abstractmethod
    def run(self, task: Task, bar: Bar | None, stopped: Callable[[], bool]) -> Outcome:
        """Do a part of `task`, short in time and in output, and return the rest. If `stopped`, leave it all."""

    @abstractmethod
    def ceiling(self, tasks: Sequence[Task]) -> float:
        """The highest score that a set of `tasks` can have."""
