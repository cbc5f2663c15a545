"""From flags to the store and the tree that a command works on."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bitmine
from bitmine import files
from bitmine.cli.flags import READING, TREE
from bitmine.errors import BitmineError, OptionError, one_of
from bitmine.labels import CategoryItems
from bitmine.options import declared
from bitmine.options.reading import FileOptions
from bitmine.query.naming import Naming
from bitmine.readers.folders import identities_in
from bitmine.readers.source import identities_of
from bitmine.store.update import where

if TYPE_CHECKING:
    from bitmine.categories.tree import CategoryTree
    from bitmine.store.store import Store

Options = dict[str, Any]


def take(options: Options, names: Iterable[str]) -> Options:
    """Remove and return those of `names` that were given."""
    return {name: options.pop(name) for name in names if name in options}


def check_outputs(options: Options) -> None:
    """No command may write over what it reads, except to extend a store."""
    if "data" not in options:
        return
    inputs = identities_in(_files([*options["data"], *options.get("tree", ()), *filter(None, [options.get("sets")])]))
    for output in (options[name] for name in ("output", "plot") if name in options):
        files.spare_inputs(output, inputs)
    if "output" not in options and inputs & identities_of([sys.stdout]):
        raise OptionError("standard output is also an input: write to another file")


def _files(names: list[str]) -> list[Path | str]:
    return [name if name == "-" else Path(name) for name in names]


def data_files(options: Options) -> list[Path | str]:
    return _files(options.pop("data"))


def read_options(options: Options) -> Options:
    """Remove the flags of `read`, and return them as it takes them."""
    given = {"progress": options.get("progress"), **take(options, READING.keys() - {"progress", "where"})}
    if "ignore" in given:
        given["ignore"] = [name for name in given["ignore"] if name]  # '' is how a shell says none
    if "bins" in given:
        given["bins"] = _bins(given["bins"])
    return given


def _bins(words: list[str]) -> int | dict[str, int | list[float] | None]:
    try:
        if len(words) == 1 and "=" not in words[0]:
            return int(words[0])
        return {column: _bin_rule(rule) for column, rule in (word.rsplit("=", 1) for word in words)}
    except ValueError as error:
        raise OptionError(
            "`bins` takes one number, or for each column such as age=4 (bins), price=10,20 (edges), "
            "size=5, (one edge) or zip=none (keep its values)"
        ) from error


def _bin_rule(rule: str) -> int | list[float] | None:
    if rule.lower() == "none":
        return None
    return list(map(float, rule.removesuffix(",").split(","))) if "," in rule else int(rule)


def read_store(options: Options) -> Store:
    return where(bitmine.read(data_files(options), **read_options(options)), options.pop("where", None))


def load(options: Options, scored: bool, explained: bool | None = None) -> tuple[Store, CategoryTree | None]:
    """The data and its tree, rolled up if that was asked for.

    `scored` commands need the tree. Others that list itemsets say whether those are `explained`.
    """
    tree = _read_tree(options)
    needing = [name for name in ("level", "exclude_category", "unplaced") if name in options]
    if tree is None and (scored or needing):
        raise OptionError(f"{f'`{needing[0]}`' if needing else 'a top k'} needs categories: give a `tree`")
    unplaced = None if scored or "level" in options else options.get("unplaced")  # where nothing else would serve it
    one_of("unplaced", unplaced or "error", ("error", "drop", "group"))
    if unplaced and not explained and (unplaced != "drop" or explained is None):
        raise OptionError(
            f"`unplaced` {unplaced} has no effect where no category is used: add a `level`, or leave it out"
        )
    store = read_store(options)
    if tree is None:
        return store, None
    naming = Naming.of(store, tree)
    for name in options.keys() & {"contains", "exclude", "order"} if naming and "level" not in options else ():
        options[name] = store.labels[naming.every(options[name])].tolist()  # not every miner is given the tree
    categories = [tree.items_under(category) for category in options.pop("exclude_category", ())]
    if unplaced == "drop":
        categories.append(CategoryItems(store.labels[~tree.place(store.items, "drop")[0]]))
    if "level" not in options:
        if categories:
            options["exclude"] = [*options.get("exclude", ()), *categories]
        return store, tree
    level = options.pop("level")
    store = store.rollup(tree, level, unplaced=options.get("unplaced", "error"), exclude=categories)
    return store, tree.rollup(level) if scored or (explained and tree.level_number(level) > 1) else None


def _read_tree(options: Options) -> CategoryTree | None:
    flags = take(options, TREE.keys() - {"unplaced", "level"} | ({"name"} if "tree" in options else set()))
    if not flags:
        return None
    shape = {name.removeprefix("tree_"): value for name, value in flags.items() if name != "tree"}
    if "tree" not in flags:
        return _tree_in_data(options, shape)
    try:
        if "item" in options and "item" not in shape:
            try:
                return bitmine.read_tree(_files(flags["tree"]), item=options["item"], **shape)
            except OptionError as error:  # the tree may call that column something else, or have none
                if not re.search("unknown column|has no columns", str(error)):
                    raise
        return bitmine.read_tree(_files(flags["tree"]), **shape)
    except BitmineError as error:
        raise type(error)(
            re.sub(f"`({'|'.join([*declared(FileOptions), 'item'])})`", r"`tree_\1`", str(error))
        ) from error


def _tree_in_data(options: Options, shape: Options) -> CategoryTree:
    if not (shape.keys() & {"levels", "path"} and "item" in options) or "-" in options["data"]:
        raise OptionError(
            "give a `tree` file or, if DATA is a file of order lines with categories, `item` and `levels`"
        )
    given = {name: options[name] for name in ("item", *declared(FileOptions)) if name in options}
    return bitmine.read_tree(_files(options["data"]), **{**given, **shape})
