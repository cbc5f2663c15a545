"""The commands and their flags: the library's options in kebab case. Nothing heavy is imported here."""

from __future__ import annotations

import argparse
import re
from collections.abc import Mapping
from typing import Any

from bitmine import __version__

Flags = Mapping[str, dict[str, Any]]


def _flag(help: str, metavar: str, **more: Any) -> dict[str, Any]:
    return {"help": help.replace("%", "%%"), "metavar": metavar, **more}


def _number(help: str, **more: Any) -> dict[str, Any]:
    return _flag(help, "N", type=int, **more)


def _several(help: str, metavar: str, **more: Any) -> dict[str, Any]:
    return _flag(help, metavar, nargs="+", action="extend", **more)


def _switch(help: str) -> dict[str, Any]:
    return {"help": help, "action": argparse.BooleanOptionalAction}


FILE: Flags = {
    "header": _switch("whether the first row names the columns"),
    "separator": _flag('between cells: one character, or "tab"', "CHAR"),
    "encoding": _flag("of the text (default: utf-8)", "NAME"),
    "sheet": _flag("of a workbook: its name or number", "SHEET"),
}
READING: Flags = {
    "layout": _flag("fimi, baskets, lines, onehot or table", "LAYOUT"),
    "basket": _several("the column, or columns, of basket ids", "COLUMN"),
    "item": _flag("the column of items", "COLUMN"),
    "customer": _flag("the column of customers", "COLUMN"),
    **FILE,
}
TREE: Flags = {
    "tree": _flag("the category tree (default: the --levels or --path columns of DATA)", "FILE"),
    "tree_item": _flag("its column of items (default: that of --item, or else the first)", "COLUMN"),
    "levels": _several("its columns of categories, general to specific (default: all others)", "COLUMN"),
    "path": _flag("its column of whole paths", "COLUMN"),
    "path_separator": _flag("between the categories of a path (default: >)", "TEXT"),
    "edges": {"help": "its rows are a child and its parent", "action": "store_true"},
    "name": _flag("its column of display names", "COLUMN"),
    **{f"tree_{name}": {**flag, "help": f"as --{name}, for the tree"} for name, flag in FILE.items()},
    "unplaced": _flag("items without a category: error (default), drop or group", "HOW"),
    "level": _flag("mine the categories of this level: its name or number", "LEVEL"),
}
SELECTION: Flags = {
    "min_support": _flag("the threshold as a share of the baskets: 0.02 or 2%", "SHARE"),
    "min_count": _number("the threshold as a number of baskets"),
    "min_len": _number("the fewest items in a set"),
    "max_len": _number("the most items in a set"),
    "contains": _several("items that every set must hold", "ITEM"),
    "exclude": _several("items to remove before mining", "ITEM"),
    "exclude_category": _several("categories to remove: a name, or a path such as 'A > B'", "CATEGORY"),
    "min_customers": _number("the fewest distinct customers behind a set"),
}
TOP: Flags = {
    "k": _number("how many sets (default: 10)"),
    "max_overlap": _number("the most items that a set may share with each one before it"),
    "bound": _flag("what to prune by: node (default), tail or none", "BOUND"),
}
RUNNING: Flags = {
    "strategy": _flag("packed (default), genmax or fpstar", "NAME"),
    "threads": _number("default: one for each core"),
    "cluster": _flag("run on the Dask scheduler at this address", "ADDRESS"),
    "timeout": _flag("stop after this long, with what was found", "SECONDS", type=float),
    "max_results": _number("stop after the first N sets"),
    "checkpoint": _flag("keep the run's state here, and go on from it", "FOLDER"),
    "order": _several("the first items of the ranking that defines tails", "ITEM"),
    "diffsets": _switch("genmax: diffset propagation"),
    "focusing": _switch("genmax: progressive focusing"),
    "reordering": _switch("genmax: reordering of combine sets"),
}
RULES: Flags = {
    "target": _flag("the itemsets to split: frequent (default), closed, maximal or diverse", "KIND"),
    "min_confidence": _flag("0.6 or 60%", "SHARE"),
    "min_lift": _flag("the least lift", "X", type=float),
    **{side: _several(f"items that the {side} must hold", "ITEM") for side in ("antecedent", "consequent")},
    **{
        f"{side}_in": _several(f"the only items that the {side} may hold", "ITEM")
        for side in ("antecedent", "consequent")
    },
    **{f"max_{side}_len": _number(f"the most items in the {side}") for side in ("antecedent", "consequent")},
}
OUTPUT: Flags = {
    "output": _flag("default: standard output", "FILE"),
    "format": _flag(
        "table, csv, jsonl, parquet or fimi (default: by extension, else table or, in a pipe, csv)", "FORMAT"
    ),
    "rows": _number("how many rows a table shows (default: 20, or k)"),
    "explain": {"help": "add paths, shares, lift, customers and baskets (table or jsonl)", "action": "store_true"},
}
SWEEP: Flags = {
    "min_support": _several("one threshold, or several to sweep", "SHARE"),
    "min_count": _several("the same as numbers of baskets", "N", type=int),
    "k": _several("with a tree: how many sets (default: 10)", "N", type=int),
    "baskets": _several("use only the first N baskets", "N", type=int),
    "strategies": _several("default: all; switches as in genmax/no-diffsets", "NAME"),
    "bounds": _several("with a tree (default: none tail node)", "BOUND"),
    "timeout": _flag("for each run (default: 60)", "SECONDS", type=float),
    "output": OUTPUT["output"],
    "format": _flag("table, csv or json", "FORMAT"),
    "plot": _flag("also draw the plots: .png, .svg or .pdf", "FILE"),
}
GENERATE: Flags = {
    "shape": _flag("of the maximal sets' lengths: decaying (default), symmetric, left-skewed or spike", "SHAPE"),
    "baskets": _number("default: 10000"),
    "items": _number("default: 1000"),
    "height": _number("of the tree, with the items as its last level (default: 4)"),
    "seed": _number("default: 0"),
    "output": _flag("the baskets: FIMI text (.dat) or a store (.bitmine)", "FILE", required=True),
    "tree": _flag("also write the tree here, as CSV", "FILE"),
}
BUILD: Flags = {
    "output": _flag("the store to write", "STORE", required=True),
    "append": {"help": "add to the store instead of replacing it", "action": "store_true"},
}
PAGE: Flags = {"output": _flag("the page to write", "FILE", required=True), "title": _flag("of the page", "TEXT")}

_MINER = {"itemsets": SELECTION, "input": READING, "categories": TREE, "running": RUNNING}
COMMANDS: dict[str, tuple[str, dict[str, Flags]]] = {
    "build": ("save data as a store, which opens at once", {"output": BUILD, "input": READING}),
    "info": ("describe the data, and help to choose a threshold", {"input": READING, "categories": TREE}),
    "diverse": ("the top k most diverse maximal itemsets", {"ranking": TOP, **_MINER, "output": OUTPUT}),
    "maximal": ("all maximal frequent itemsets", {**_MINER, "output": OUTPUT}),
    "closed": ("all closed frequent itemsets", {**_MINER, "output": OUTPUT}),
    "frequent": ("all frequent itemsets", {**_MINER, "output": OUTPUT}),
    "rules": ("association rules", {"rules": RULES, **_MINER, "with --target diverse": TOP, "output": OUTPUT}),
    "report": ("the top k as a self-contained HTML page", {"output": PAGE, "ranking": TOP, **_MINER}),
    "compare": ("time strategies and bounds side by side", {"sweep": SWEEP, "input": READING, "categories": TREE}),
    "generate": ("make synthetic baskets and a category tree", {"data": GENERATE}),
}
_SHORT = {"output": ["-o"], "k": ["-k"]}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bitmine",
        description="Find the maximal frequent itemsets of baskets, and the most diverse of them.",
        epilog="Exit status: 0 done, 2 bad input, 3 stopped at a limit with partial results, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"bitmine {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, groups) in COMMANDS.items():
        usage = f"bitmine {name} {'' if name == 'generate' else 'DATA... '}[options]"
        command = commands.add_parser(
            name, help=summary, description=summary, usage=usage, argument_default=argparse.SUPPRESS, allow_abbrev=False
        )
        if name != "generate":
            command.add_argument("data", nargs="+", metavar="DATA", help="a store, data files, or - for standard input")
            command.add_argument("--progress", **_switch("show progress bars (default: on a terminal)"))
        command.add_argument("-q", "--quiet", action="store_true", help="say nothing but warnings and errors")
        for title, flags in groups.items():
            group = command.add_argument_group(title)
            for option, flag in flags.items():
                group.add_argument(*_SHORT.get(option, ()), f"--{option.replace('_', '-')}", **flag)
    return parser


def as_flags(message: str) -> str:
    """The library's message, with its `option_names` as flags."""
    known = {option for _, groups in COMMANDS.values() for flags in groups.values() for option in flags}
    flags = {option: f"--{option.replace('_', '-')}" for option in known} | {"executor": "--cluster"}
    return re.sub(r"`(\w+)`", lambda match: flags.get(match[1], match[0]), message)
