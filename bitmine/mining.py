"""The miners that users call."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from bitmine.batch import NO_SETS, Stats
from bitmine.categories.tree import CategoryTree
from bitmine.errors import OptionError, unknown
from bitmine.files import FilePath
from bitmine.query.query import Query
from bitmine.query.resolve import Ranking, Selection, make_query
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.collect import Answer, all_sets, foreseen_bytes, too_many, top_sets, varied_sets
from bitmine.scheduler.run import Run, Settings
from bitmine.store.store import as_store
from bitmine.terminal import log, plural

if TYPE_CHECKING:
    from bitmine.strategies.fpstar.index import FPStarTree

MOST_BYTES = 10**13


class Options(TypedDict, total=False):
    """The keywords that every miner takes. `docs/reference.md` describes each."""

    min_support: float | str | None
    min_count: int | None
    min_len: int | None
    max_len: int | None
    contains: Any
    exclude: Any
    min_customers: int | None
    order: Any
    strategy: str
    threads: int | None
    executor: Any
    timeout: float | None
    max_results: int | None
    checkpoint: FilePath | None
    progress: bool | None
    diffsets: bool | None
    focusing: bool | None
    reordering: bool | None


def maximal(data: Any, **options: Unpack[Options]) -> Itemsets:
    """The frequent itemsets that have no frequent superset.

    `data` is whatever `bitmine.read` takes. Give one threshold, `min_support` or `min_count`.
    """
    return _mine(data, "maximal", options)


def closed(data: Any, **options: Unpack[Options]) -> Itemsets:
    """The frequent itemsets that have no superset with the same count. Called as `maximal` is."""
    return _mine(data, "closed", options)


def frequent(data: Any, **options: Unpack[Options]) -> Itemsets:
    """All frequent itemsets. Called as `maximal` is."""
    return _mine(data, "frequent", options)


def diverse(
    data: Any,
    tree: Any,
    *,
    k: int = 10,
    unplaced: str = "error",
    bound: str = "node",
    max_overlap: int | None = None,
    **options: Unpack[Options],
) -> Itemsets:
    """The `k` maximal itemsets with the highest DiverseRank under `tree`, in rank order.

    `tree` is whatever `bitmine.read_tree` takes. With `max_overlap`, a set is kept only if it shares at most
    that many items with each set before it. The other options are those of `maximal`.
    """
    if options.get("max_results") is not None:
        raise OptionError("`max_results` doesn't apply to a top k: set `k`")
    ranking = Ranking(as_tree(tree), k, unplaced, bound, max_overlap)
    query, settings = prepare(data, "maximal", options, ranking)
    answer = (top_sets if max_overlap is None else varied_sets)(query, settings)
    more = {"k": k, "unplaced": unplaced, "bound": bound, "max_overlap": max_overlap}
    return _itemsets(query, answer, {**options, **more}, ranking.tree)


def stream(data: Any, *, target: str = "maximal", **options: Unpack[Options]) -> Stream:
    """The `target` itemsets (maximal, closed or frequent) as batches, in bounded memory."""
    return Stream(Run(*prepare(data, target, options)), dict(options))


def fpstar_tree(data: Any, tree: Any = None, *, unplaced: str = "error", **options: Any) -> FPStarTree:
    """The header table and posting lists of the FP*-tree and, given a category `tree`, the tail bounds."""
    from bitmine.strategies.fpstar.index import FPStarTree

    ranking = None if tree is None else Ranking(as_tree(tree), 1, unplaced, "tail", None)
    return FPStarTree(prepare(data, "maximal", options, ranking)[0])


class Stream(Iterator[Itemsets]):
    """Batches of itemsets, in the same order on every run. The search waits while a batch is handled."""

    def __init__(self, run: Run, options: dict[str, Any]) -> None:
        self._run, self._options = run, options
        self._batches = run.batches()
        self._empty = True

    @property
    def complete(self) -> bool:
        """Whether the search has ended, and not at a limit."""
        return self._run.complete

    @property
    def stats(self) -> Stats:
        return self._run.stats

    def __next__(self) -> Itemsets:
        run, batch = self._run, next(self._batches, None)
        if batch is None:
            if self._empty and run.complete:
                log.warning(_why_empty(run.query))
            self._empty = False
            raise StopIteration
        self._empty = False
        return Itemsets(run.query.store, batch, _parameters(run.query, self._options), complete=False)

    def within_reason(self) -> Iterator[Itemsets]:
        """The batches, unless there is no limit and the first ones show that no disk could hold them all."""
        for batch in self:
            if foreseen_bytes(self._run, batch.sets) > MOST_BYTES:
                raise too_many(self._run.query, "would fill terabytes")
            yield batch

    def nothing(self) -> Itemsets:
        """No itemsets, with the columns that the batches have."""
        return Itemsets(self._run.query.store, NO_SETS, _parameters(self._run.query, self._options))

    def close(self) -> None:
        """End the search early."""
        self._batches.close()


def _mine(data: Any, target: str, options: Any) -> Itemsets:
    query, settings = prepare(data, target, options)
    return _itemsets(query, all_sets(query, settings), options)


_SELECTION = {field.name for field in fields(Selection)}


def prepare(data: Any, target: str, options: Any, ranking: Ranking | None = None) -> tuple[Query, Settings]:
    """Check a miner's options, and read its data."""
    for name in options.keys() - Options.__optional_keys__:
        raise unknown("option", name, sorted(Options.__optional_keys__))
    selection = Selection(**{name: value for name, value in options.items() if name in _SELECTION})
    settings = Settings(**{name: value for name, value in options.items() if name not in _SELECTION})
    settings.check(target)
    return make_query(as_store(data, settings.progress), target, selection, ranking), settings


def _itemsets(query: Query, answer: Answer, options: Any, tree: CategoryTree | None = None) -> Itemsets:
    hint = _why_empty(query) if answer.complete and not len(answer.sets) else None
    if hint:
        log.warning(hint)
    parameters = _parameters(query, options)
    figures = {} if answer.scores is None else {"score": answer.scores}
    return Itemsets(
        query.store, answer.sets, parameters, answer.complete, answer.stats, figures, answer.ceiling, tree, hint
    )


def _parameters(query: Query, options: Any) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None and name != "executor"}
    return {"target": query.target, "strategy": "packed", **given, "min_count": query.min_count}


def _why_empty(query: Query) -> str:
    store, at = query.store, f"at a count of {query.min_count:,}"
    best = store.counts.max(initial=0)
    if query.required and (together := len(store.tidset_at(query.required))) < query.min_count:
        best = together
    if not best:
        return "no itemsets: no basket holds the items asked for"
    if best < query.min_count:
        return f"nothing is frequent {at}: the best count is {best:,}, so try `min_count` {best:,} or lower"
    return (
        f"{plural(len(query.items), 'frequent item')} {at}, but no {query.target} itemset passes the "
        "constraints: relax them, or change the threshold"
    )
