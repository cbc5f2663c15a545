"""`bitmine.report`: the bundles as one HTML page, for a reader who knows no data mining."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from bitmine import files
from bitmine.options import takes
from bitmine.options.page import ReportOptions
from bitmine.page.findings import check, search
from bitmine.page.render import render
from bitmine.page.subject import Subject
from bitmine.readers.trees import as_tree
from bitmine.results.itemsets import Itemsets
from bitmine.store.store import as_store


@takes(ReportOptions)
def report(
    data: object,
    tree: object,
    output: files.FilePath,
    *,
    title: str = "What sells together",
    **options: Unpack[ReportOptions],
) -> Itemsets:
    """Write the page to `output`, and return the top k that it leads with.

    With a threshold they are those of `bitmine.diverse`, and without one those of `bitmine.top`.
    """
    check(options)
    store, tree = as_store(data, options["progress"]), as_tree(tree)
    with files.replacing(output, store.sources | tree.sources) as file:
        subject = Subject.of(store, tree, options)
        findings = search(subject, options)
        file.write(render(title, subject, findings, options))
    return replace(findings.leaders, complete=findings.leaders.complete and findings.pool.complete)
