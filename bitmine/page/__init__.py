"""`bitmine.report`: the top sets, and the data around them, as one self-contained HTML page."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bitmine import files, mining
from bitmine.analysis.distribution import distribution
from bitmine.analysis.explain import explain
from bitmine.analysis.summary import info
from bitmine.errors import OptionError
from bitmine.page.markup import Contents, render
from bitmine.query.resolve import Ranking
from bitmine.ranking.top import TopK
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.store.store import as_store

TABLE_ROWS = 500


def report(
    data: Any,
    tree: Any,
    output: files.FilePath,
    *,
    title: str = "Diverse itemsets",
    k: int = 10,
    unplaced: str = "error",
    bound: str = "node",
    max_overlap: int | None = None,
    **options: Any,
) -> Itemsets:
    """Write the page to `output`, and return the top k. The options are those of `bitmine.diverse`."""
    if options.get("checkpoint") is not None:
        raise OptionError("a report runs several searches, and takes no `checkpoint`: leave it out")
    store, tree = as_store(data), as_tree(tree)
    with files.replacing(output) as file:
        top = mining.diverse(store, tree, k=k, unplaced=unplaced, bound=bound, max_overlap=max_overlap, **options)
        query, settings = mining.prepare(store, "maximal", options, Ranking(tree, k, unplaced, bound, None))
        assert query.nodes is not None
        leaders = TopK(query.nodes, TABLE_ROWS)
        spread = distribution(query, settings, leaders)
        sets, scores = leaders.result()
        table = explain(replace(top, sets=sets, figures={"score": scores}))
        page = render(Contents(title, info(store, tree), top, explain(top), table, spread))
        file.write(page.encode(errors="xmlcharrefreplace"))
    return replace(top, complete=top.complete and spread.complete)
