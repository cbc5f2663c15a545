"""From flags to the store and the tree that a command works on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bitmine
from bitmine.cli.flags import READING, TREE
from bitmine.errors import BitmineError, OptionError
from bitmine.options import declared
from bitmine.options.reading import FileOptions

if TYPE_CHECKING:
    from bitmine.categories.tree import CategoryTree
    from bitmine.store.store import Store

Options = dict[str, Any]


def take(options: Options, names: Iterable[str]) -> Options:
    """Remove and return those of `names` that were given."""
    return {name: options.pop(name) for name in names if name in options}


def check_outputs(options: Options) -> None:
    """No command may write over what it reads, except to extend a store."""
    inputs = [*options.get("data", ()), *(options.get("tree", ()) if "data" in options else ())]
    for output in (options[name] for name in ("output", "plot") if name in options):
        if any(os.path.isfile(path) and os.path.exists(output) and os.path.samefile(path, output) for path in inputs):
            raise OptionError(f"{output} is also an input: write to another file (to extend a store, use `append`)")


def _files(names: list[str]) -> list[Path | str]:
    return [name if name == "-" else Path(name) for name in names]


def read_store(options: Options) -> Store:
    return bitmine.read(
        _files(options.pop("data")), progress=options.get("progress"), **take(options, READING.keys() - {"progress"})
    )


def load(options: Options, scored: bool, explained: bool = False) -> tuple[Store, CategoryTree | None]:
    """The data and its tree, rolled up if that was asked for. `scored` commands need the tree."""
    tree = _read_tree(options)
    needing = [name for name in ("level", "exclude_category", "unplaced") if name in options]
    if tree is None and (scored or needing):
        raise OptionError(f"{f'`{needing[0]}`' if needing else 'a top k'} needs categories: give a `tree`")
    store = read_store(options)
    if tree is None:
        return store, None
    categories = [tree.items_under(category) for category in options.pop("exclude_category", ())]
    if "level" not in options:
        if categories:
            options["exclude"] = [*options.get("exclude", ()), *categories]
        return store, tree
    level = options.pop("level")
    store = store.rollup(tree, level, unplaced=options.get("unplaced", "error"), exclude=categories)
    return store, tree.rollup(level) if scored or (explained and tree.level_number(level) > 1) else None


def _read_tree(options: Options) -> CategoryTree | None:
    flags = take(options, TREE.keys() - {"unplaced", "level"})
    if not flags:
        return None
    shape = {name.removeprefix("tree_"): value for name, value in flags.items() if name != "tree"}
    if "tree" not in flags:
        return _tree_in_data(options, shape)
    try:
        if "item" in options and "item" not in shape:
            try:
                return bitmine.read_tree(_files(flags["tree"]), item=options["item"], **shape)
            except OptionError:  # the tree calls that column something else
                pass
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
