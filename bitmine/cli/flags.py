"""The flags that only a shell has. All others are the library's options."""

from bitmine.options import SWITCH, Option, declared
from bitmine.options.mining import Placing
from bitmine.options.page import Grouping
from bitmine.options.reading import BuildOptions, ReadOptions, Slicing, TreeOptions

Flags = dict[str, Option]

READING = {
    **declared(ReadOptions),
    "name": Option("the column of display names: of the --tree if there is one, and else of DATA", "COLUMN"),
    "bins": Option("ranges for numeric columns: a number, or such as age=4 price=10,20 size=5, zip=none", "BINS..."),
    **declared(Slicing),
}
TREE: Flags = {
    "tree": Option("the category tree (default: the --levels or --path columns of DATA)", "FILE..."),
    **{
        f"tree_{name}" if name in READING else name: each
        for name, each in declared(TreeOptions).items()
        if name != "name"
    },
    **declared(Placing),
    "level": declared(Grouping)["level"],
}
EXCLUDING: Flags = {"exclude_category": declared(Grouping)["exclude_category"]}
BUILD: Flags = {
    "output": Option("the store to write", "STORE"),
    "append": declared(BuildOptions)["append"],
}
OUTPUT: Flags = {
    "output": Option("default: standard output", "FILE"),
    "format": Option("table, csv, jsonl, parquet, xlsx, fimi (default: by extension, or table, csv in a pipe)", "NAME"),
    "rows": Option("how many rows a table shows (default: 20, or k)", "N"),
    "explain": Option("add paths, shares, lift, customers and baskets (table or jsonl)", SWITCH),
}
LISTING: Flags = {**OUTPUT, "count_only": Option("give only the number of sets of each length", SWITCH)}
SIDES: Flags = {
    "where": Option("the baskets to describe: a SQL condition on their attributes", "CONDITION"),
    "against": Option("those to compare them with (default: the rest)", "CONDITION"),
}
SPLIT: Flags = {"target": Option("the itemsets to split: frequent, closed, maximal or diverse", "KIND", "frequent")}
PAGE: Flags = {"output": Option("the page to write", "FILE"), "title": Option("of the page", "TEXT")}
RECORD: Flags = {
    "output": OUTPUT["output"],
    "format": Option("table, csv or json", "NAME"),
    "plot": Option("also draw the plots: .png, .svg or .pdf", "FILE"),
    "measure": Option("plot only this: seconds, cpu_seconds, peak_mb or a counter", "NAME"),
}
SYNTHETIC: Flags = {
    "shape": Option("of the maximal sets' lengths: decaying, symmetric, left-skewed or spike", "SHAPE", "decaying"),
    "output": Option("the baskets: FIMI text (.dat) or a store (.bitmine)", "FILE"),
    "tree": Option("also write the tree here, as CSV", "FILE"),
}
