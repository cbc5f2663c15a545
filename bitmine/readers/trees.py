"""`bitmine.read_tree`: category trees from level columns, paths in one cell, or edges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Unpack

import numpy as np

from bitmine.categories.tree import MAX_LEVELS, CategoryTree, Path, spell, trim
from bitmine.errors import DataError, OptionError, a_few
from bitmine.labels import Column, Label, column_of, label_of, listed, match_key, united
from bitmine.machine import collection_paused
from bitmine.options import among, takes
from bitmine.options.reading import FileOptions, TreeOptions
from bitmine.readers import formats, frames
from bitmine.readers.reading import Reading
from bitmine.readers.source import are_files, is_file, opened
from bitmine.readers.table import Table


@dataclass(frozen=True)
class _Shape:
    """Which columns hold what."""

    item: Any
    levels: Sequence[Any] | None
    name: Any
    edges: bool
    path: Any
    path_separator: str

    @property
    def named(self) -> list[Any]:
        return [name for name in (self.item, *(self.levels or ()), self.name, self.path) if name is not None]


@takes(TreeOptions)
def read_tree(source: Any, **options: Unpack[TreeOptions]) -> CategoryTree:
    """A tree from files, a frame, or a mapping of item to path (general to specific).

    By default the first column is the `item` and the rest are `levels`. `path` names a column that holds
    whole paths. With `edges`, rows are a child and its parent. `name` is a column of display names.
    """
    item, name, edges, path = options["item"], options["name"], options["edges"], options["path"]
    levels = None if options["levels"] is None else listed(options["levels"])
    shape, reading = (
        _Shape(item, levels, name, edges, path, options["path_separator"]),
        Reading(among(FileOptions, options)),
    )
    if path is not None and (edges or levels is not None or not shape.path_separator):
        raise OptionError("`path` needs a `path_separator`, and takes the place of `levels` and `edges`")
    if is_file(source) or are_files(source):
        with collection_paused():
            return _from_files([source] if is_file(source) else source, reading, shape)
    reading.refuse("a tree in memory", "header", "separator", "encoding", "sheet")
    if isinstance(source, Mapping):
        return _from_mapping(source, shape)
    if frame := frames.as_frame(source):
        return _from_parts([_part(frame, shape)], shape)
    raise DataError(f"can't read a tree from a {type(source).__name__}: give a file, a frame or a mapping")


def as_tree(tree: Any) -> CategoryTree:
    return tree if isinstance(tree, CategoryTree) else read_tree(tree)


def _from_mapping(mapping: Mapping[Any, Any], shape: _Shape) -> CategoryTree:
    """Here `levels` names the levels, and `name` is a mapping of item to display name."""
    if shape.item is not None or shape.path is not None or not isinstance(shape.name, Mapping | None):
        raise OptionError("a mapping has no columns: leave out `item` and `path`, and give `name` as a mapping")
    items = column_of(mapping).cells()
    if shape.edges:
        paths = _climb(items, list(map(label_of, mapping.values())))
    else:
        cells = (
            _split(path, shape) if isinstance(path, str) else map(_text, listed(path)) for path in mapping.values()
        )
        paths = _one_path_each(items, map(tuple, cells))
    return CategoryTree(paths, list(map(str, shape.levels or ())), shape.name)


class _Part(NamedTuple):
    source: str
    levels: list[str]
    columns: list[Column]  # the items, each level, and perhaps the display names


def _from_files(sources: Sequence[Any], reading: Reading, shape: _Shape) -> CategoryTree:
    parts = []
    for source in sources:
        with opened(source) as file, formats.table_of(file, reading, shape.named, "tree") as table:
            parts.append(_part(table, shape))
    if len({len(part.levels) for part in parts}) > 1:
        raise DataError("the files have different numbers of levels: name the columns in `levels`")
    return _from_parts(parts, shape)


def _part(table: Table, shape: _Shape) -> _Part:
    item, levels, name = _positions(table, shape)
    columns = _distinct_rows(table.columns([item, *levels, *name]))
    return _Part(table.name, [str(table.names[at]) for at in levels], columns)


def _from_parts(parts: Sequence[_Part], shape: _Shape) -> CategoryTree:
    source, levels, _ = parts[0]
    columns = [united(each) for each in zip(*(part.columns for part in parts), strict=True)]
    items, categories = columns[0].cells(), columns[1 : 1 + len(levels)]
    texts = [Column(column.codes, list(map(str, column.labels))).cells("") for column in categories]
    titles = zip(items, columns[-1].cells(), strict=True) if shape.name is not None else ()
    names = {item: str(title) for item, title in sorted(titles, key=str) if item is not None and title is not None}
    if shape.edges:
        return CategoryTree(_climb(items, categories[0].cells()), names=names)
    unsaid = shape.levels is None and shape.path is None and len(levels) == 1
    if shape.path is not None or (unsaid and any(f" {shape.path_separator} " in text for text in texts[0])):
        return CategoryTree(_one_path_each(items, (_split(text, shape) for text in texts[0])), names=names)
    if unsaid and (shared := set(map(str, columns[0].labels)) & set(texts[0])):
        raise OptionError(
            f"{source}: both columns hold {a_few(sorted(shared), 3)}. If rows are a child and its parent, set "
            "`edges`; if the second column is the only level, name it in `levels`"
        )
    if shape.levels is None:
        _check_order(source, levels, texts)
    return CategoryTree(_one_path_each(items, zip(*texts, strict=True)), levels, names)


def _check_order(source: str, levels: list[str], texts: list[list[str]]) -> None:
    """Columns are levels by default, but not if one merely groups the values of the one before it."""
    for (name, above), (next_name, below) in pairwise(zip(levels, texts, strict=True)):
        upper, lower = set(above), set(below)
        if "" not in lower and 4 <= 2 * len(lower) <= len(upper) == len(set(zip(above, below, strict=True))):
            raise OptionError(
                f"{source}: {next_name!r} is more general than {name!r}, which comes before it. Name the `levels`, "
                "general to specific, and any column of display names as `name`"
            )


def _positions(table: Table, shape: _Shape) -> tuple[int, list[int], list[int]]:
    """Of the item's column, of the levels', and of the display name's if there is one."""
    name = [] if shape.name is None else [table.find(shape.name)]
    named = shape.levels if shape.path is None else [shape.path]
    levels = [table.find(level) for level in named or ()]
    others = [at for at, title in enumerate(table.names) if at not in levels + name and title != ""]
    item = table.find(shape.item) if shape.item is not None else others[0] if others else 0
    levels = levels or [at for at in others if at != item]
    if not levels or (shape.edges and len(levels) > 1):
        needed = "a child and a parent column" if shape.edges else "an item column and a column for each level"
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


def _text(cell: Any) -> str:
    label = label_of(cell)
    return "" if label is None else str(label)


def _split(text: str, shape: _Shape) -> Path:
    return tuple(part.strip() for part in text.split(shape.path_separator))


def _one_path_each(items: Iterable[Label | None], paths: Iterable[Path]) -> dict[Label, Path]:
    placed: dict[Label, tuple[Label, Path]] = {}
    for item, path in zip(items, paths, strict=True):
        if item is not None and any(path):
            _, known = placed.setdefault(match_key(item), (item, path))
            if known != path and trim(known) != trim(path):
                raise DataError(
                    f"item {item!r} is on two paths, {spell(trim(known))!r} and {spell(trim(path))!r}: keep one"
                )
    return dict(placed.values())


def _climb(children: Sequence[Label | None], parents: Sequence[Label | None]) -> dict[Label, Path]:
    """Each node's path. One with children of its own sits, as an item, under its own node."""
    parent_of: dict[Label, Label] = {}
    labels: dict[Label, Label] = {}
    for child, parent in zip(children, parents, strict=True):
        labels |= {match_key(node): node for node in (parent, child) if node is not None}
        if child is not None and parent is not None:
            known = parent_of.setdefault(match_key(child), match_key(parent))
            if known != match_key(parent):
                raise DataError(f"{child!r} is on two paths, under {known!r} and under {parent!r}: keep one")
    inner = set(parent_of.values())
    paths = {
        label: _ancestry(node if node in inner else parent_of.get(node), parent_of) for node, label in labels.items()
    }
    # A sole node without a parent is the root itself, unless that would leave no level.
    rooted = len(labels.keys() - parent_of.keys()) == 1 and any(len(path) > 1 for path in paths.values())
    return {label: path[rooted:] for label, path in paths.items()}


def _ancestry(node: Label | None, parent_of: Mapping[Label, Label]) -> Path:
    path: list[Label] = []
    while node is not None:
        if node in path:
            cycle = " > ".join(map(str, [node, *reversed(path[path.index(node) :])]))
            raise DataError(f"the edges form a cycle, {cycle}: remove one of them")
        if len(path) > MAX_LEVELS + 1:
            raise DataError(f"the tree above {path[0]!r} is past the limit of {MAX_LEVELS} levels, or has a cycle")
        path.append(node)
        node = parent_of.get(node)
    return tuple(map(str, reversed(path)))
