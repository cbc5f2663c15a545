"""What was done to the data and what was left out, in sentences."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from bitmine.arrays import Array
from bitmine.options.page import ReportOptions
from bitmine.page.subject import Shelves, Subject, each
from bitmine.page.wording import NO_CATEGORY, counted, named, text, trail
from bitmine.query.resolve import fraction

EXAMPLES = 5


def account(subject: Subject, options: ReportOptions, min_count: int) -> list[str]:
    return [
        *map(text, each(options["notes"])[:100]),
        *_slice(subject, options["where"]),
        *_excluded_categories(subject),
        *_unplaced(subject.given, options["unplaced"]),
        *_roll_up(subject, options["level"]),
        *_excluded(subject, options),
        *_thresholds(subject, options, min_count),
    ]


def _slice(subject: Subject, condition: object) -> Iterator[str]:
    if condition is not None:
        test = f"pass the condition “{text(condition)}”" if isinstance(condition, str) else "were chosen"
        yield f"Only the baskets that {test} were used: {len(subject.given.store):,} of {len(subject.source):,}."


def _excluded_categories(subject: Subject) -> Iterator[str]:
    if subject.categories:
        items = set(subject.given.naming.positions(list(subject.categories.values())))
        yield f"Left out: everything in {named(list(subject.categories))} ({counted(len(items), 'product')})."


def _unplaced(shelves: Shelves, unplaced: str) -> Iterator[str]:
    if unplaced != "error" and len(shelves.unplaced):
        fate = "Left out" if unplaced == "drop" else f"Put together under “{NO_CATEGORY}”"
        names = named(_best_sellers_first(shelves, shelves.unplaced), EXAMPLES)
        yield f"{fate}: {counted(len(shelves.unplaced), 'product')} without a category ({names})."


def _roll_up(subject: Subject, level: int | str | None) -> Iterator[str]:
    if level is not None:
        tree, left = subject.given.tree, counted(len(subject.mined.store.items), *subject.nouns)
        name = text(tree.levels[tree.level_number(level) - 1])
        yield (
            f"Each product was replaced by its category at the level “{name}”, "
            f"so the bundles are made of {left}. A category counts once in a basket."
        )


def _excluded(subject: Subject, options: ReportOptions) -> Iterator[str]:
    """Items that make up a whole category go by its name."""
    shelves = subject.mined
    left = np.unique(np.array(shelves.naming.positions(each(options["exclude"])), np.intp))
    wholes, before = [], len(left)
    for depth, nodes in enumerate(shelves.nodes.T, 1):
        found, firsts, sizes = np.unique(nodes[left], return_index=True, return_counts=True)
        whole = (sizes > EXAMPLES) & (sizes == np.bincount(nodes)[found])
        wholes += [trail(shelves.path(position)[:depth]) for position in left[firsts[whole]]]
        left = left[~np.isin(nodes[left], found[whole])]
    if wholes:
        yield f"Left out: everything in {named(wholes)} ({counted(before - len(left), *subject.nouns)})."
    if len(left):
        yield f"Left out: {named(_best_sellers_first(shelves, left))}."


def _thresholds(subject: Subject, options: ReportOptions, min_count: int) -> Iterator[str]:
    if min_count > 1 or options["min_support"] is not None:
        share = options["min_support"] and f" ({100 * fraction('min_support', options['min_support']):g}% of all)"
        rare = int(np.count_nonzero(subject.mined.store.counts < min_count))
        yield f"A bundle must be in at least {counted(min_count, 'basket')}{share or ''}." + (
            f" That leaves out {counted(rare, *subject.nouns)} bought less often." if rare else ""
        )
    if options["min_customers"]:
        yield f"A bundle must have been bought by at least {counted(options['min_customers'], 'customer')}."


def _best_sellers_first(shelves: Shelves, positions: Array) -> list[str]:
    return shelves.naming.names[positions[np.argsort(-shelves.store.counts[positions], kind="stable")]].tolist()
