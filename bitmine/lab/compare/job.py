"""What an entrant is, what it is asked, and what it answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from bitmine.batch import Batch
from bitmine.categories.tree import CategoryTree
from bitmine.labels import Label
from bitmine.store.store import Store


@dataclass(frozen=True)
class TopK:
    tree: CategoryTree
    k: int
    unplaced: str
    ties: str


@dataclass(frozen=True)
class Job:
    store: Store
    target: str
    min_count: int
    top_k: TopK | None
    timeout: float | None
    seed: int | None


@dataclass(frozen=True)
class Fault:
    """Why an answer can't stand, with a set that shows it."""

    note: str
    items: tuple[Label, ...]


@dataclass(frozen=True)
class Answer:
    sets: Batch
    complete: bool = True
    counters: Mapping[str, int] = field(default_factory=dict)
    fault: Fault | None = None  # that shows without another answer to compare with


@dataclass(frozen=True)
class Entrant(ABC):
    """It is sent to a process of its own, which calls both methods."""

    name: str
    compiled: bool | None  # None if that is not known
    bound: str | None = field(default=None, kw_only=True)
    package: str | None = field(default=None, kw_only=True)  # whose version belongs in the record

    stops_itself: ClassVar[bool] = False  # at the job's time limit

    @abstractmethod
    def prepared(self, job: Job, folder: Path) -> Callable[[], Any]:
        """The work to time, with the baskets already in the form that it takes."""

    @abstractmethod
    def answer(self, job: Job, result: Any) -> Answer:
        """What the work's `result` says. This is off the clock too."""
