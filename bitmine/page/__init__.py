"""`bitmine.report`: the top sets, and the data around them, as one self-contained HTML page."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Unpack

from bitmine import files, mining
from bitmine.analysis.distribution import distribution
from bitmine.analysis.explain import explain
from bitmine.analysis.summary import info
from bitmine.errors import OptionError
from bitmine.options import takes
from bitmine.options.mining import Diverse
from bitmine.page.markup import Contents, render
from bitmine.query.resolve import Placement
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.sinks.best import Best
from bitmine.store.store import as_store

TABLE_ROWS = 500


@takes(Diverse)
def report(
    data: Any, tree: Any, output: files.FilePath, *, title: str = "Diverse itemsets", **options: Unpack[Diverse]
) -> Itemsets:
    """Write the page to `output`, and return the top k. The options are those of `bitmine.diverse`."""
    if options.get("checkpoint") is not None:
        raise OptionError("a report runs several searches, and takes no `checkpoint`: leave it out")
    store, tree = as_store(data), as_tree(tree)
    with files.replacing(output, store.sources | tree.sources) as file:
        top, placement = mining.diverse(store, tree, **options), Placement(tree, options["unplaced"])
        strategy = mining.plan_diverse(store, placement, options)
        assert strategy.ranking
        leaders = Best(strategy.ranking, TABLE_ROWS)
        spread = distribution(strategy.query, options, placement.ancestors, leaders)
        sets, scores = leaders.result()
        table = explain(replace(top, sets=sets, figures={"score": scores}))
        page = render(Contents(title, info(store, tree), top, explain(top), table, spread))
        file.write(page.encode(errors="xmlcharrefreplace"))
    return replace(top, complete=top.complete and spread.complete)
