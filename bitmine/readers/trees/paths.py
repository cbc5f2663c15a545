"""Each item's path, from rows that may repeat it, from edges, or from nested mappings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

from bitmine.categories.tree import MAX_LEVELS, Path, spell, trim
from bitmine.errors import DataError
from bitmine.labels import Label, label_of, listed, match_key

_TITLES = ("name", "title", "label")
_BRANCHES = ("children", "subcategories", "categories", "items", "products")


def text_of(cell: object) -> str:
    label = label_of(cell)
    return "" if label is None else str(label)


def split(text: str, separator: str) -> Path:
    return tuple(part.strip() for part in text.split(separator))


def is_node(value: object) -> TypeGuard[Mapping[str, Any]]:
    """Whether it is a category as web shops export them: {"name": "Drinks", "children": [...]}."""
    if not isinstance(value, Mapping):
        return False
    return isinstance(_title_of(value), str | int) and any(isinstance(value.get(key), list) for key in _BRANCHES)


def _title_of(node: Mapping[str, object]) -> object:
    return next((node[key] for key in (*_TITLES, "id") if key in node), None)


def leaves(branch: object, path: Path = (), in_list: bool = False) -> Iterator[tuple[object, Path, object]]:
    """The items of nested categories, each with its path and any display name."""
    if len(path) > MAX_LEVELS + 1:
        raise DataError(f"the tree under {path[0]!r} is past the limit of {MAX_LEVELS} levels")
    if is_node(branch) and (children := [child for key in _BRANCHES for child in branch.get(key) or ()]):
        yield from leaves(children, (*path, text_of(_title_of(branch))))
    elif isinstance(branch, Mapping) and in_list and isinstance(title := _title_of(branch), str | int):
        yield (branch["id"], path, title) if "id" in branch else (title, path, None)
    elif isinstance(branch, Mapping):
        for key, child in branch.items():
            is_leaf = child is None or (isinstance(child, Mapping) and not child)
            yield from [(key, path, None)] if is_leaf else leaves(child, (*path, text_of(key)))
    elif isinstance(branch, Iterable) and not isinstance(branch, str | bytes):
        for child in listed(branch):
            yield from leaves(child, path, in_list=True)
    else:
        yield branch, path, None


def one_path_each(items: Iterable[Label | None], paths: Iterable[Path]) -> dict[Label, Path]:
    placed: dict[Label, tuple[Label, Path]] = {}
    for item, path in zip(items, paths, strict=True):
        if item is not None and any(path):
            _, known = placed.setdefault(match_key(item), (item, path))
            if known != path and trim(known) != trim(path):
                raise DataError(
                    f"item {item!r} is on two paths, {spell(trim(known))!r} and {spell(trim(path))!r}: "
                    "keep one, or check that the `item` column is the right one"
                )
    return dict(placed.values())


def climb(children: Sequence[Label | None], parents: Sequence[Label | None]) -> dict[Label, Path]:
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
