"""From the options to the job at each value of the one that is swept."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.categories.tree import CategoryTree
from bitmine.errors import OptionError, whole_number
from bitmine.lab.baskets import sample
from bitmine.lab.compare.job import Job, TopK
from bitmine.labels import listed
from bitmine.options.lab import CompareOptions
from bitmine.query.query import Query
from bitmine.query.resolve import Placement, make_query, threshold
from bitmine.store.store import Store

AXES = ("min_support", "min_count", "k", "baskets")


@dataclass(frozen=True)
class Point:
    value: Any  # of the swept option
    job: Job
    query: Query  # the points of a sweep over k share theirs
    ancestors: Array | None


def sweep(store: Store, tree: CategoryTree | None, options: CompareOptions) -> tuple[str, list[Point]]:
    """The name of the swept option, and its points. A bad value is refused here, before anything is timed."""

    @cache
    def first(size: int) -> Store:
        if size > len(store):
            raise OptionError(f"`baskets` can be at most the {len(store):,} of the data, not {size:,}")
        if size == len(store):
            return store
        return store.head(size) if options["seed"] is None else sample(store, size, options["seed"])

    @cache
    def resolved(size: int, min_count: int) -> tuple[Query, Array | None]:
        placement = None if tree is None else Placement(tree, options["unplaced"])
        query = make_query(first(size), options["target"], {"min_count": min_count}, None, placement)
        return query, placement.ancestors if placement else None

    swept, settings = _settings(options)
    points = []
    for setting in settings:
        size = whole_number("baskets", setting.get("baskets", len(store)), least=0)
        min_count = threshold(size, setting.get("min_support"), setting.get("min_count"))
        k = whole_number("k", setting.get("k", 10))
        top_k = None if tree is None else TopK(tree, k, options["unplaced"], options["ties"] or "length")
        job = Job(first(size), options["target"], min_count, top_k, options["timeout"], options["seed"])
        points.append(Point(setting[swept], job, *resolved(size, min_count)))
    return swept, points


def _settings(options: Mapping[str, object]) -> tuple[str, list[dict[str, Any]]]:
    values = {name: list(map(_plain, listed(options[name]))) for name in AXES if options[name] is not None}
    long = [name for name in values if len(values[name]) != 1]
    if len(long) > 1 or not all(values.values()):
        raise OptionError("sweep one of `min_support`, `min_count`, `k` and `baskets`, and give the others one value")
    settings = [dict(zip(values, setting, strict=True)) for setting in product(*values.values())]
    return [*long, *values, "min_count"][0], settings


def _plain(value: object) -> object:
    """A NumPy number as the Python number that it prints as."""
    return (
        float(str(value)) if isinstance(value, np.floating) else int(value) if isinstance(value, np.integer) else value
    )
