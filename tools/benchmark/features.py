"""Every feature, at two sizes."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import dask.dataframe
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse

import bitmine
import bitmine.mlxtend
from tools.benchmark.harness import BITMINE, Bench, Rows, print_table, process, seconds

DESCRIBED = {"basket": "b", "item": "i", "customer": "c", "name": "title", "value": "sales", "attributes": ["time"]}
DECEMBER = "month(time) = 12"


def run(bench: Bench) -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        small, large = (_features(bench.scratch / str(baskets), baskets) for baskets in (50_000, 500_000))
        for name in small:
            small[name]()
            times = [seconds(features[name], patience=1) for features in (small, large)]
            yield name, *times, times[1] / times[0]

    header = ("Feature", "50,000 baskets (s)", "500,000 baskets (s)", "Growth")
    print_table("Every feature, on a synthetic shop of 2,000 items", header, rows())


def _features(folder: Path, baskets: int) -> dict[str, Callable[[], Any]]:
    folder.mkdir()
    made = bitmine.generate(baskets=baskets, items=2000)
    made.save(folder / "a.dat", folder / "tree.csv")
    rows = [list(map(int, line.split())) for line in (folder / "a.dat").read_text().splitlines()]
    lines = pd.DataFrame([(at, item, at % 5000) for at, row in enumerate(rows) for item in row], columns=list("bic"))
    lines["time"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(lines["b"] * 7919 % 525_600, "min")
    lines["sales"], lines["title"] = lines["i"] % 97 / 10, "product " + lines["i"].astype(str)
    store = bitmine.read(lines, **DESCRIBED)
    store.save(folder / "a.bitmine")
    reading = _reading(folder, rows, lines[list("bic")]) | _sources(folder, lines)
    return reading | _mining(folder, store, made.tree) | _asking(folder, store, made.tree) | _commands(folder)


def _reading(folder: Path, rows: Rows, lines: pd.DataFrame) -> dict[str, Callable[[], Any]]:
    matrix = scipy.sparse.csr_array((np.ones(len(lines), bool), (lines["b"], lines["i"])))
    hot = pd.DataFrame(matrix[:, np.argsort(-matrix.sum(axis=0))[:50]].toarray()).add_prefix("item")
    lines.to_csv(folder / "lines.csv", index=False)
    lines.to_parquet(folder / "lines.parquet")
    lines[: len(lines) // 50].to_excel(folder / "lines.xlsx", index=False)
    hot.astype(int).to_csv(folder / "hot.csv", index=False)
    (folder / "rows.csv").write_text((folder / "a.dat").read_text().replace(" ", ","))
    polars, columns = pl.from_pandas(lines), {"basket": "b", "item": "i", "customer": "c"}
    store = bitmine.read(lines, **columns)
    sources = {
        "FIMI": (folder / "a.dat", {}),
        "lists": (rows, {}),
        "baskets CSV": (folder / "rows.csv", {"layout": "baskets"}),
        "lines CSV": (folder / "lines.csv", columns),
        "lines Parquet": (folder / "lines.parquet", columns),
        "lines Excel (a fiftieth)": (folder / "lines.xlsx", columns),
        "pandas": (lines, columns),
        "Polars": (polars, columns),
        "Arrow": (polars.to_arrow(), columns),
        "SciPy": (matrix, {}),
        "one-hot frame (50 columns)": (hot, {}),
        "one-hot CSV": (folder / "hot.csv", {"layout": "onehot"}),
        "table CSV": (folder / "hot.csv", {"layout": "table"}),
    }
    return {
        **{
            f"read {name}": lambda s=source, o=options: bitmine.read(s, **o)
            for name, (source, options) in sources.items()
        },
        "append a hundredth": lambda: store.append(lines[-len(lines) // 100 :], **columns),
        "`mlxtend.fpgrowth`": lambda: bitmine.mlxtend.fpgrowth(hot, 0.0005),
    }


def _sources(folder: Path, lines: pd.DataFrame) -> dict[str, Callable[[], Any]]:
    """Order lines with names, values and times."""
    lines.to_csv(folder / "full.csv", index=False)
    lines.to_csv(folder / "full.zip", index=False, compression={"method": "zip", "archive_name": "full.csv"})
    lines.to_json(folder / "full.jsonl", orient="records", lines=True, date_format="iso")
    lines.assign(part=lines["b"] % 12).to_parquet(folder / "parts", partition_cols=["part"])
    with closing(sqlite3.connect(folder / "full.sqlite")) as sqlite, duckdb.connect(folder / "full.duckdb") as duck:
        lines.to_sql("lines", sqlite, index=False)
        duck.from_df(lines).create("sold")
    sources = {
        **{name: folder / f"full.{name}" for name in ("csv", "zip", "jsonl", "sqlite", "duckdb")},
        "Parquet folder": folder / "parts",
        "pandas": lines,
        "lazy Polars": pl.from_pandas(lines).lazy(),
        "Dask": dask.dataframe.from_pandas(lines, 4),
    }
    return {f"read described {name}": partial(bitmine.read, source, **DESCRIBED) for name, source in sources.items()}


def _asking(folder: Path, store: bitmine.Store, tree: bitmine.CategoryTree) -> dict[str, Callable[[], Any]]:
    sets, common = bitmine.maximal(store, min_support="0.02%"), store.items[store.counts.argmax()]
    tops = {"": {}, ", k = 1,000": {"k": 1000}, " by count": {"by": "count"}, ", `contains`": {"contains": common}}
    return {
        **{f"`top`{name}": partial(bitmine.top, store, tree, **options) for name, options in tops.items()},
        "`top` of categories": partial(bitmine.top, store.rollup(tree, 3)),
        "`where`": partial(store.where, DECEMBER),
        "`contrast`": partial(bitmine.contrast, *store.split(DECEMBER)),
        "`evaluate`": partial(bitmine.evaluate, sets, store, tree),
        "`spectrum`": partial(bitmine.spectrum, store, min_support="0.02%"),
        "`transform` by 1,000 sets": partial(sets[:1000].transform, store),
        **{f"write named sets as {name}": partial(sets.write, folder / f"a.{name}") for name in ("csv", "xlsx")},
        "`report` with no threshold": partial(bitmine.report, store, tree, folder / "a.html"),
    }


def _mining(folder: Path, store: bitmine.Store, tree: bitmine.CategoryTree) -> dict[str, Callable[[], Any]]:
    at, common = {"min_support": "0.02%"}, store.items[store.counts.argmax()]
    found, longest = bitmine.frequent(store, **at), bitmine.maximal(store, **at)
    rules = bitmine.rules(found)
    variants = {
        "": {},
        ", `genmax`": {"strategy": "genmax"},
        ", `fpstar`": {"strategy": "fpstar"},
        ", `contains`": {"contains": common},
        ", `min_len`, `max_len`, `exclude`": {"min_len": 3, "max_len": 4, "exclude": common},
        ", `min_customers`": {"min_customers": 10},
    }
    return {
        "roll-up": lambda: store.rollup(tree, 3),
        "`info`": lambda: bitmine.info(store),
        **{
            f"`maximal`{name}": lambda o=options: bitmine.maximal(store, **at, **o)
            for name, options in variants.items()
        },
        "`closed`": lambda: bitmine.closed(store, **at),
        "`frequent`": lambda: bitmine.frequent(store, **at),
        "`diverse`": lambda: bitmine.diverse(store, tree, **at),
        "`diverse`, `max_overlap`": lambda: bitmine.diverse(store, tree, max_overlap=1, **at),
        "`rules` of frequent sets": lambda: bitmine.rules(found),
        "`rules` of maximal sets": lambda: bitmine.rules(longest),
        "write the rules as CSV": lambda: rules.write(folder / "rules.csv"),
        "`explain` 1,000 sets": lambda: bitmine.explain(longest[:1000], tree),
        **{f"`to_{name}`": getattr(found, f"to_{name}") for name in ("pandas", "polars", "arrow")},
        "`report`": lambda: bitmine.report(store, tree, folder / "a.html", **at),
    }


def _commands(folder: Path) -> dict[str, Callable[[], Any]]:
    mining = [folder / "a.bitmine", "--tree", folder / "tree.csv", "--min-support", "0.02%", "-o", folder / "out.csv"]
    commands = {
        "build": [folder / "lines.csv", "--basket", "b", "--item", "i", "-o", folder / "out.bitmine"],
        "info": [folder / "a.bitmine"],
        **dict.fromkeys(("maximal", "diverse", "rules", "report"), mining),
        "top": [folder / "a.bitmine", "--tree", folder / "tree.csv", "-o", folder / "top.csv"],
        "contrast": [folder / "a.bitmine", "--where", DECEMBER],
        "evaluate": [folder / "top.csv", folder / "a.bitmine", "--where", DECEMBER],
    }
    return {
        f"`bitmine {name}`": lambda n=name, a=arguments: process(*BITMINE, n, *a)
        for name, arguments in commands.items()
    }
