"""`bitmine.read_tree`: choose the way in for a category tree, and say what was found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Unpack

from bitmine.categories.tree import SEPARATOR, CategoryTree, spell
from bitmine.errors import DataError, OptionError
from bitmine.labels import Label, column_of, label_of, listed
from bitmine.machine import collection_paused
from bitmine.options import among, completed, declared, takes
from bitmine.options.reading import FileOptions, TreeOptions
from bitmine.readers import formats, frames
from bitmine.readers.doubts import warn_of_lookalikes
from bitmine.readers.folders import files_of
from bitmine.readers.read import table_in_memory
from bitmine.readers.reading import Reading
from bitmine.readers.source import File, are_files, is_file
from bitmine.readers.table import Table
from bitmine.readers.trees.paths import is_node, leaves, one_path_each, split, text_of
from bitmine.terminal import log, plural


@takes(TreeOptions)
def read_tree(source: object, **options: Unpack[TreeOptions]) -> CategoryTree:
    """A tree from files or frames, a mapping of item to path (general to specific), or nested categories.

    By default the first column is the `item` and the rest are `levels`. `path` names a column that holds
    whole paths. With `edges`, rows are a child and its parent. `name` is a column of display names.
    Tables with different columns are joined on those that they share.
    """
    if options["path"] is not None and (
        options["edges"] or options["levels"] is not None or not options["path_separator"]
    ):
        raise OptionError("`path` needs a `path_separator`, and takes the place of `levels` and `edges`")
    reading = Reading(among(FileOptions, options))
    with collection_paused():
        tree = _read(source, reading, options)
    tree.sources = frozenset(reading.sources)
    item, path = tree.sample()
    levels = SEPARATOR.join(tree.levels)
    log.info(f"read a tree of {plural(len(tree), 'item')} with the levels {levels}: {item!r} is under {spell(path)}")
    warn_of_lookalikes("categories", tree.categories())
    return tree


def as_tree(tree: object) -> CategoryTree:
    """What a miner was given. A mapping of items to paths can't be misread, so it is taken without a word."""
    if isinstance(tree, Mapping) and not _is_nested(tree):
        return _from_mapping(tree, completed(TreeOptions, {}))
    return tree if isinstance(tree, CategoryTree) else read_tree(tree)


def _read(source: Any, reading: Reading, options: TreeOptions) -> CategoryTree:
    from bitmine.readers.trees.tables import from_tables

    if isinstance(source, Mapping) or _are_nodes(source):
        reading.refuse("a tree in memory", *declared(FileOptions))
        return _from_mapping(source, options)
    several = isinstance(source, list | tuple) and (are_files(source) or any(map(frames.as_frame, source[:3])))
    tables: list[Table] = []
    with ExitStack() as stack:
        for each in source if several else [source]:
            if not is_file(each):
                tables.append(stack.enter_context(_table_in_memory(each, reading)))
                continue
            for file in stack.enter_context(files_of([each], reading)):
                found = _from_file(file, reading, options, stack)
                if isinstance(found, Table):
                    tables.append(found)
                elif several and len(source) > 1:
                    raise DataError(f"{file.name} is a whole tree, which can't be joined to tables: read it alone")
                else:
                    return _from_mapping(found, options)
        return from_tables(tables, options)


def _table_in_memory(source: object, reading: Reading) -> AbstractContextManager[Table]:
    is_iterable = hasattr(source, "__iter__") and not isinstance(source, bytes | Mapping)
    found = table_in_memory(source, reading, True) if is_iterable or frames.libraries_of(source) != {"builtins"} else ()
    if not isinstance(found, AbstractContextManager):
        raise DataError(f"can't read a tree from a {type(source).__name__}: give files, frames or a mapping")
    return found


def _from_file(file: File, reading: Reading, options: TreeOptions, stack: ExitStack) -> object:
    """A table, or the nested categories of a JSON file."""
    from bitmine.readers import records
    from bitmine.readers.trees.tables import named_in
    from bitmine.readers.trees.taxonomy import is_taxonomy, taxonomy_table

    formats.check_options(file, reading)
    if is_taxonomy(file, reading):
        return taxonomy_table(file, reading)
    if file.format != "JSON":
        return stack.enter_context(formats.table_of(file, reading, named_in(options), "tree"))
    document = records.json_document(file, reading)
    if isinstance(document, dict) and len(document) == 1 and _are_nodes(*document.values()):
        [document] = document.values()
    if _are_nodes(document) or (isinstance(document, dict) and not _holds_table(document, reading, options)):
        return document
    return records.record_table(file.name, records.json_records(file.name, document, reading))


def _holds_table(document: dict[str, object], reading: Reading, options: TreeOptions) -> bool:
    """By columns, or as a list of records under some key."""
    lists = [rows for rows in document.values() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
    is_named = options["item"] is not None and (options["item"] in document or len(lists) == 1)
    return reading.given("table") or is_named or len(lists) == len(document) == 1


def _are_nodes(source: object) -> bool:
    return isinstance(source, list) and any(map(is_node, source))


def _is_nested(source: object) -> bool:
    if not isinstance(source, Mapping):
        return True
    lists = (value for value in source.values() if isinstance(value, list) and value)
    return any(isinstance(value, Mapping) for value in source.values()) or any(
        isinstance(each[0], Mapping) for each in lists
    )


def _from_mapping(mapping: Any, options: TreeOptions) -> CategoryTree:
    """Here `levels` names the levels, and `name` is a mapping of item to display name."""
    from bitmine.readers.trees.tables import from_edges

    names, levels = (
        options["name"] or {},
        [] if options["levels"] is None else list(map(str, listed(options["levels"]))),
    )
    if options["item"] is not None or options["path"] is not None or not isinstance(names, Mapping):
        raise OptionError("a mapping has no columns: leave out `item` and `path`, and give `name` as a mapping")
    if _is_nested(mapping):
        if options["edges"]:
            raise OptionError("`edges` doesn't apply to nested categories: leave it out")
        return _from_nested(mapping, levels, names)
    items = column_of(mapping).cells()
    if options["edges"]:
        return from_edges(items, list(map(label_of, mapping.values())), names, levels)
    separator = options["path_separator"]
    paths = (
        split(path, separator) if isinstance(path, str) else map(text_of, listed(path)) for path in mapping.values()
    )
    return CategoryTree(one_path_each(items, map(tuple, paths)), levels, names)


def _from_nested(source: object, levels: Sequence[str], names: Mapping[Label, str]) -> CategoryTree:
    if _are_records(source):
        raise DataError(
            "each value of the mapping has the same keys and no list, so it may be an item's record or a category: "
            "give a frame, a mapping of item to path, or lists of items"
        )
    found = list(leaves(source))
    items = column_of(item for item, _, _ in found).cells()
    paths = one_path_each(items, (path for _, path, _ in found))
    if is_node(source) and any(len(path) > 1 for path in paths.values()):  # a sole node is the root itself
        paths = {item: path[1:] for item, path in paths.items()}
    titles = {item: str(title) for item, (_, _, title) in zip(items, found, strict=True) if title is not None}
    return CategoryTree(paths, levels, titles | dict(names))


def _are_records(source: object) -> bool:
    rows = list(source.values()) if isinstance(source, Mapping) else []
    if len(rows) < 2 or not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
        return False
    return any(isinstance(cell, str | int | float) for row in rows for cell in row.values())
