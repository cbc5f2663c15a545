"""`bitmine.evaluate`: given sets, measured on data that did not choose them."""

from __future__ import annotations

import math
from typing import Unpack

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.categories.tree import CategoryTree
from bitmine.errors import OptionError
from bitmine.options import takes
from bitmine.options.mining import Evaluating
from bitmine.query.census import census_by_size
from bitmine.query.naming import Naming
from bitmine.query.resolve import significance
from bitmine.ranking.diverserank import exact_scores
from bitmine.ranking.figures import measure
from bitmine.ranking.surprise import MOST_ITEMS
from bitmine.readers.trees import as_tree
from bitmine.results.given import as_itemsets
from bitmine.results.itemsets import Itemsets
from bitmine.store.store import Store, as_store


@takes(Evaluating, unplaced=None)
def evaluate(sets: object, data: object, tree: object = None, **options: Unpack[Evaluating]) -> Itemsets:
    """The same `sets`, in the same order, with their figures in `data`.

    `sets` is a result, a file or a frame of one, or an iterable of item collections. Significance allows only for
    the number of sets given, so `data` must have had no part in choosing them.
    """
    alpha, given = significance(options["alpha"]), as_itemsets(sets)
    if tree is None and options["unplaced"] is not None:
        raise OptionError("`unplaced` needs categories: give a `tree`")
    tree, unplaced = (
        None if tree is None else as_tree(tree),
        options["unplaced"] or given.parameters.get("unplaced", "error"),
    )
    store, found = _in_store(given, as_store(data), tree)
    measured = measure(store, census_by_size(store), found)
    figures = {} if tree is None else {"score": _scores(store, found, tree, unplaced)}
    figures |= measured.figures(found.lengths, np.full(MOST_ITEMS + 1, math.log(max(len(found), 1) / alpha)))
    parameters = {"target": "given", "alpha": alpha, **({} if tree is None else {"unplaced": unplaced})}
    counted = Batch(found.members, found.lengths, measured.counts)
    return Itemsets(store, counted, parameters, given.complete, figures=figures, tree=tree, inputs=given.sources)


def _in_store(given: Itemsets, store: Store, tree: CategoryTree | None) -> tuple[Store, Batch]:
    """The sets by their items' positions in the store, which gains those that it lacks."""
    used = np.flatnonzero(np.bincount(given.sets.members, minlength=1))
    labels, naming = given.store.labels[used].tolist(), Naming.of(store, tree)
    positions = list(map(naming.find, labels))
    if None in positions:
        labels = [label if at is None else store.items[at] for label, at in zip(labels, positions, strict=True)]
        absent = [label for label, at in zip(labels, positions, strict=True) if at is None]
        store = store.with_items({label: given.store.names.get(label) for label in absent})
        positions = list(map(store.find, labels))
    moved = np.zeros(len(given.store.items), np.int64)
    moved[used] = np.array(positions)
    return store, Batch.of_lines(len(given), given.sets.rows, moved[given.sets.members])


def _scores(store: Store, sets: Batch, tree: CategoryTree, unplaced: str) -> Array:
    used, members = np.unique(sets.members, return_inverse=True)
    kept, ancestors = tree.place(store.labels[used].tolist(), unplaced)
    return exact_scores(ancestors, Batch.of_lines(len(sets), sets.rows[kept[members]], members[kept[members]]))[0]
