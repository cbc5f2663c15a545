"""Who is wrong where answers differ. The data decides, so one right answer stands against any number of wrong ones."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from bitmine.batch import Batch
from bitmine.lab.compare.job import Fault, Job
from bitmine.query.query import Query
from bitmine.store.store import Store

Items = tuple[int, ...]  # positions in the store


def file_answer(sets: Batch, job: Job, folder: Path) -> str:
    """Keep the sets under a digest: the same for the same sets in any order, or for a top k, in the same order."""
    if not job.top_k:
        sets = sets.take(np.lexsort((sets.places_by_items(), sets.lengths)))
    hashed = hashlib.sha256()
    for column in sets.arrays:
        hashed.update(column.astype(np.int32).data)
    if not (path := folder / f"{hashed.hexdigest()}.npz").exists():
        np.savez(path, *sets.arrays)
    return path.stem


def faults(votes: Counter[str], job: Job, query: Query, folder: Path) -> dict[str, Fault]:
    """Of the answers whose digests are in `votes`, those that are wrong. At most one is left standing."""
    if len(votes) < 2:
        return {}
    answers = {digest: _filed(folder / f"{digest}.npz") for digest, _ in votes.most_common()}
    if job.top_k:
        return _outvoted(answers, votes, job.store)
    pairs = combinations(answers.values(), 2)
    witnesses = dict.fromkeys(items for pair in pairs for items in _first_difference(*pair))
    found: dict[str, Fault] = {}
    for items in witnesses:
        count, objection = _in_the_data(items, query)
        for digest, sets in answers.items():
            if note := _objection_to(_counts_given(sets, items), count, objection):
                found.setdefault(digest, _fault(note, items, job.store))
    return found


def _filed(path: Path) -> Batch:
    with np.load(path) as columns:
        return Batch(*columns.values())


def _outvoted(answers: Mapping[str, Batch], votes: Counter[str], store: Store) -> dict[str, Fault]:
    """No one set shows whether a top k is right, so the most common answer stands, unless two are as common."""
    (first, most), (second, fewer) = votes.most_common(2)
    found = {}
    for digest in answers.keys() - ({first} if most > fewer else set()):
        items = next(_first_difference(answers[digest], answers[second if digest == first else first]))
        found[digest] = _fault("ranks {} otherwise than the others", items, store)
    return found


def _first_difference(one: Batch, other: Batch) -> Iterator[Items]:
    """The set that each has at the first place where they differ."""
    row = min(len(one), len(other))
    unequal = (one.lengths[:row] != other.lengths[:row]) | (one.counts[:row] != other.counts[:row])
    row = int(unequal.argmax()) if unequal.any() else row
    unequal = one.members[: one.offsets[row]] != other.members[: one.offsets[row]]
    row = int(one.offsets.searchsorted(unequal.argmax(), "right")) - 1 if unequal.any() else row
    return (tuple(items) for sets in (one, other) for items in sets.take(slice(row, row + 1)).sets())


def _counts_given(sets: Batch, items: Items) -> list[int]:
    alike = sets.take(sets.lengths == len(items))
    return alike.counts[(alike.members.reshape(-1, len(items)) == items).all(axis=1)].tolist()


def _in_the_data(items: Items, query: Query) -> tuple[int, str | None]:
    """The set's count, and why it doesn't belong to the answer, if it doesn't."""
    baskets = query.store.tidset_at(items)
    if len(baskets) < query.min_count:
        return len(baskets), f"whose count of {len(baskets):,} is below the threshold"
    enough = {"maximal": query.min_count, "closed": len(baskets), "frequent": np.inf}[query.target]
    others = (tidset for item, tidset in zip(query.items.tolist(), query.tidsets, strict=True) if item not in items)
    extends = any(baskets.intersection_cardinality(tidset) >= enough for tidset in others)
    return len(baskets), f"which is not {query.target}" if extends else None


def _objection_to(given: list[int], count: int, objection: str | None) -> str | None:
    if objection:
        return f"gives {{}}, {objection}" if given else None
    if not given:
        return f"lacks {{}}, with count {count:,}"
    if len(given) > 1:
        return f"gives {{}} {len(given):,} times"
    return None if given == [count] else f"gives {{}} the count {given[0]:,}, not {count:,}"


def _fault(note: str, items: Items, store: Store) -> Fault:
    labels = tuple(store.items[position] for position in items)
    return Fault(note.format(f"{{{', '.join(map(str, labels))}}}"), labels)
