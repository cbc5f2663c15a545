"""A tree from tables: of level columns, of paths in one cell, or of edges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bitmine.categories.tree import CategoryTree, Path
from bitmine.errors import DataError, OptionError, a_few
from bitmine.labels import Column, Label, listed, match_key, united
from bitmine.options.reading import TreeOptions
from bitmine.readers.table import Table, plain
from bitmine.readers.trees import taxonomy
from bitmine.readers.trees.joins import Joined, are_linked
from bitmine.readers.trees.levels import check_numbers, check_order
from bitmine.readers.trees.paths import climb, one_path_each, split


class _Part(NamedTuple):
    source: str
    levels: list[str]
    columns: list[Column]  # the items, each level, and perhaps the display names


def named_in(options: TreeOptions) -> list[object]:
    """The columns that the caller named."""
    levels = () if options["levels"] is None else listed(options["levels"])
    return [name for name in (options["item"], *levels, options["name"], options["path"]) if name is not None]


def from_tables(tables: Sequence[Table], options: TreeOptions) -> CategoryTree:
    if len(tables) > 1 and not options["edges"] and are_linked(tables, named_in(options)):
        tables = [Joined(tables, options["item"])]
    if taxonomy.TITLE in tables[0].names:
        options = _for_taxonomy(tables[0].names, options)
    parts = [_part(table, _like(tables[0], table, options)) for table in tables]
    if len({len(part.levels) for part in parts}) > 1:
        raise DataError("the files have different numbers of levels: name the columns in `levels`")
    source, levels, _ = parts[0]
    columns = [united(each) for each in zip(*(part.columns for part in parts), strict=True)]
    items, categories = columns[0].cells(), columns[1 : 1 + len(levels)]
    titles = zip(items, columns[-1].cells(), strict=True) if options["name"] is not None else ()
    names = {item: str(title) for item, title in sorted(titles, key=str) if item is not None and title is not None}
    if options["edges"]:
        return from_edges(items, categories[0].cells(), names)
    texts, separator = [_texts(column) for column in categories], options["path_separator"]
    unsaid = options["levels"] is None and options["path"] is None and len(levels) == 1
    if options["path"] is not None or (unsaid and any(f" {separator} " in text for text in texts[0])):
        return CategoryTree(one_path_each(items, (split(text, separator) for text in texts[0])), names=names)
    if unsaid and (shared := set(map(str, columns[0].labels)) & set(texts[0])):
        raise OptionError(
            f"{source}: both columns hold {a_few(sorted(shared), 3)}. If rows are a child and its parent, set "
            "`edges`; if the second column is the only level, name it in `levels`"
        )
    if options["levels"] is None:
        check_numbers(source, levels, texts)
        check_order(source, levels, texts)
    paths = one_path_each(items, zip(*texts, strict=True))
    return CategoryTree(paths, levels, names, category_names=_words_for_ids(tables[0], levels))


def from_edges(
    children: Sequence[Label | None],
    parents: Sequence[Label | None],
    names: Mapping[Label, str],
    levels: Sequence[str] = (),
) -> CategoryTree:
    """Categories are children too, and so have display names."""
    paths, by_key = climb(children, parents), {match_key(node): name for node, name in names.items()}
    nodes = {path[:depth] for path in set(paths.values()) for depth in range(1, len(path) + 1)} if names else set()
    named = {node: by_key[match_key(node[-1])] for node in nodes if match_key(node[-1]) in by_key}
    return CategoryTree(paths, levels, names, category_names=named)


def _like(first: Table, table: Table, options: TreeOptions) -> TreeOptions:
    """A table with the first one's columns in another order gives them the same roles."""
    names, own = list(map(plain, first.names)), list(map(plain, table.names))
    if own == names or sorted(own) != sorted(names):
        return options
    item, levels, _ = _positions(first, options)
    return {**options, "item": str(first.names[item]), "levels": [first.names[at] for at in levels]}


def _for_taxonomy(names: Sequence[object], options: TreeOptions) -> TreeOptions:
    """Its levels are known. Its names are the items' own, unless it is joined to products."""
    levels = [name for name in names[names.index(taxonomy.TITLE) + 1 :] if str(name).startswith("level ")]
    name = options["name"] or (taxonomy.TITLE if names[0] == taxonomy.KEY else None)
    return {**options, "name": name, "levels": options["levels"] or levels}


def _words_for_ids(table: Table, levels: Sequence[str]) -> dict[Path, str]:
    """Where a level is an id, and the table that it leads to has a name for it."""
    names: dict[Path, str] = {}
    for depth, level in enumerate(levels, 1):
        if isinstance(table, Joined) and (title := table.titles.get(plain(level))):
            *path, words = map(_texts, table.columns(map(table.find, [*levels[:depth], title])))
            names |= {node: word for node, word in zip(zip(*path, strict=True), words, strict=True) if word}
    return names


def _texts(column: Column) -> list[str]:
    return Column(column.codes, list(map(str, column.labels))).cells("")


def _part(table: Table, options: TreeOptions) -> _Part:
    item, levels, name = _positions(table, options)
    columns = _distinct_rows(table.columns([item, *levels, *name]))
    return _Part(table.name, [str(table.names[at]) for at in levels], columns)


def _positions(table: Table, options: TreeOptions) -> tuple[int, list[int], list[int]]:
    """Of the item's column, of the levels', and of the display name's if there is one."""
    name = [] if options["name"] is None else [table.find(options["name"])]
    named = options["levels"] if options["path"] is None else [options["path"]]
    levels = [] if named is None else list(map(table.find, listed(named)))
    others = [at for at in table.without_index() if at not in levels + name and table.names[at] != ""]
    item = table.find(options["item"]) if options["item"] is not None else others[0] if others else 0
    others = [at for at in others if at != item]
    levels = levels or (table.likely_levels(others) if isinstance(table, Joined) else others)
    if not levels or (options["edges"] and len(levels) > 1):
        needed = "a child and a parent column" if options["edges"] else "an item column and a column for each level"
        raise DataError(f"{table.name} has the columns {a_few(table.names)}, and a tree needs {needed}")
    return item, levels, name


def _distinct_rows(columns: list[Column]) -> list[Column]:
    """Order lines repeat an item's row many times. Keep one for each item, and the rows that differ from it."""
    items = columns[0].codes
    sample = np.zeros(len(columns[0].labels) + 1, np.int64)
    sample[items] = rows = np.arange(len(items))
    sample = sample[items]
    kept = np.logical_or.reduce([sample == rows, *(column.codes != column.codes[sample] for column in columns[1:])])
    return [Column(column.codes[kept], column.labels) for column in columns]
