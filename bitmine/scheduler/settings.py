"""The checks on how a search is to be run. None of these options changes the complete answer."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

from bitmine.errors import OptionError, check_timeout, one_of, whole_number
from bitmine.options import among
from bitmine.options.mining import Searching, Switches
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking
from bitmine.strategies import STRATEGIES
from bitmine.strategies.base import Strategy

MAX_THREADS = 1024


@cache
def strategy_called(name: str) -> type[Strategy]:
    return resolve_name(STRATEGIES[name])


def strategy_for(target: str, options: Searching) -> Callable[[Query, Ranking | None], Strategy]:
    """The strategy that was asked for, if it can serve the options."""
    name, threads = options.get("strategy", "packed"), options.get("threads")
    one_of("strategy", name, STRATEGIES)
    _check_limits(options)
    kind = strategy_called(name)
    switches = {switch: bool(value) for switch, value in among(Switches, options).items() if value is not None}
    for switch in switches.keys() - kind.switches:
        owner = next(other for other in STRATEGIES if switch in strategy_called(other).switches)
        raise OptionError(f"`{switch}` is a switch of the {owner} strategy, which {name} lacks")
    beyond_it = {
        f"{target} itemsets": target in ("closed", "frequent") and target not in kind.targets,
        "several `threads`": (threads or 1) > 1 and not kind.portable,
        "an `executor`": options.get("executor") is not None and not kind.portable,
        "a `checkpoint`": options.get("checkpoint") is not None and not kind.portable,
    }
    for feature in filter(beyond_it.get, beyond_it):
        raise OptionError(f"the {name} strategy can't serve {feature}: use the default, packed")
    return lambda query, ranking: kind.of(query, ranking, **switches)


def _check_limits(options: Searching) -> None:
    threads = options.get("threads")
    if threads is not None and whole_number("threads", threads) > MAX_THREADS:
        raise OptionError(f"`threads` can be at most {MAX_THREADS}, not {threads}")
    if options.get("max_results") is not None:
        whole_number("max_results", options.get("max_results"))
    check_timeout(options.get("timeout"))
    if threads is not None and options.get("executor") is not None:
        raise OptionError("a cluster's workers have their own threads: give `threads` or `executor`, not both")
