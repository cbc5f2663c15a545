"""A page's two searches: for the sets that it leads with, and for the pool that a reader looks through."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import NamedTuple

from bitmine.compiled import steady_clock
from bitmine.errors import OptionError, whole_number
from bitmine.mining.discovery import top
from bitmine.mining.diverse import diverse
from bitmine.options import among, declared
from bitmine.options.mining import TOP_LENGTHS, Diverse, Top
from bitmine.options.page import ReportOptions
from bitmine.page.subject import Subject
from bitmine.results.itemsets import Itemsets
from bitmine.terminal import log

MOMENT = 1e-6  # a timeout that is over at once
ROLLED_UP_LENGTH = 3  # categories are so common that bounds rule out few longer sets of them
_FOR_BOTH = ("min_support", "min_count", "min_customers", "exclude", "unplaced", "alpha", "threads", "progress")


class Findings(NamedTuple):
    leaders: Itemsets
    pool: Itemsets  # the significant sets of any score


def has_threshold(options: ReportOptions) -> bool:
    return options["min_support"] is not None or options["min_count"] is not None


def check(options: ReportOptions) -> None:
    """Refuse what the chosen page can't serve."""
    if options["checkpoint"] is not None:
        raise OptionError("a report runs several searches, and takes no `checkpoint`: leave it out")
    whole_number("pool", options["pool"])
    chosen, other, advice = (Diverse, Top, "without") if has_threshold(options) else (Top, Diverse, "with")
    for name, value in among(other, options).items():
        default = declared(other)[name].default
        if name not in declared(chosen) and (value is not None if default is None else value != default):
            raise OptionError(
                f"`{name}` is for a report {advice} a threshold (`min_support` or `min_count`): change one of them"
            )


def search(subject: Subject, options: ReportOptions) -> Findings:
    store, tree, began = subject.mined.store, subject.mined.tree, steady_clock()
    given = {name: value for name, value in options.items() if value is not None} | {"exclude": subject.exclude}
    if has_threshold(options):
        leaders = diverse(store, tree, **among(Diverse, given))
    else:
        leaders = top(store, tree, **among(Top, given))
    left = None if options["timeout"] is None else max(options["timeout"] - (steady_clock() - began), MOMENT)
    return Findings(leaders, _pool(subject, given, _longest_in_pool(subject, options), left))


def _longest_in_pool(subject: Subject, options: ReportOptions) -> int:
    if options["max_len"] is None:
        return ROLLED_UP_LENGTH if subject.rolled_up else TOP_LENGTHS["max_len"]
    return max(2, min(options["max_len"], TOP_LENGTHS["max_len"]) if has_threshold(options) else options["max_len"])


def _pool(subject: Subject, given: Mapping[str, object], longest: int, timeout: float | None) -> Itemsets:
    shared = {name: given[name] for name in _FOR_BOTH if name in given}
    own = {"k": given["pool"], "min_score": 0, "max_len": longest, "max_overlap": longest, "timeout": timeout}
    log.addFilter(_is_no_hint)
    try:
        return top(subject.mined.store, subject.mined.tree, **among(Top, shared | own))
    finally:
        log.removeFilter(_is_no_hint)


def _is_no_hint(record: logging.LogRecord) -> bool:
    """Advice on an empty pool would pass for advice on the top k."""
    return record.levelno != logging.WARNING
