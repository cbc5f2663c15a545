"""Maximal frequent itemsets, and the most diverse of them under a category tree."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from bitmine.analysis.compare import Comparison, compare
    from bitmine.analysis.explain import Explanation, explain
    from bitmine.analysis.generate import Synthetic, generate
    from bitmine.analysis.report import report
    from bitmine.analysis.rules import rules
    from bitmine.analysis.summary import Summary, info
    from bitmine.diversity.tree import CategoryTree
    from bitmine.errors import BitmineError, DataError, OptionError, TooManyResults
    from bitmine.mining import Stream, closed, diverse, fpstar_tree, frequent, maximal, stream
    from bitmine.readers.read import read
    from bitmine.readers.trees import read_tree
    from bitmine.results.itemsets import Itemset, Itemsets
    from bitmine.results.rules import Rule, Rules
    from bitmine.store.store import Store
    from bitmine.strategies.fpstar.index import FPStarTree

# Names load on first use, so that importing bitmine, or asking it for help, costs nothing.
_MODULES = {
    "analysis.compare": ("Comparison", "compare"),
    "analysis.explain": ("Explanation", "explain"),
    "analysis.generate": ("Synthetic", "generate"),
    "analysis.report": ("report",),
    "analysis.rules": ("rules",),
    "diversity.tree": ("CategoryTree",),
    "errors": ("BitmineError", "DataError", "OptionError", "TooManyResults"),
    "mining": ("Stream", "closed", "diverse", "fpstar_tree", "frequent", "maximal", "stream"),
    "readers.read": ("read",),
    "readers.trees": ("read_tree",),
    "results.itemsets": ("Itemset", "Itemsets"),
    "results.rules": ("Rule", "Rules"),
    "store.store": ("Store",),
    "analysis.summary": ("Summary", "info"),
    "strategies.fpstar.index": ("FPStarTree",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name == "mlxtend":
        return import_module("bitmine.mlxtend")
    if name not in _HOMES:
        raise AttributeError(f"module 'bitmine' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"bitmine.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
