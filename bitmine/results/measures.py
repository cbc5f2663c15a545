"""The measures of a rule A => C, as mlxtend defines them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array


class Tallies(NamedTuple):
    """Counts out of `total` baskets, or supports out of a total of 1."""

    both: Array
    antecedent: Array
    consequent: Array
    total: float


def _ratio(numerator: Array, denominator: Array, otherwise: float) -> Array:
    return np.divide(numerator, denominator, out=np.full(len(numerator), otherwise), where=denominator != 0)


def _confidence(t: Tallies) -> Array:
    return t.both / t.antecedent


def _excess(t: Tallies) -> Array:
    """Leverage times the total squared. Counts keep it exact."""
    return t.both * t.total - t.antecedent * t.consequent


def _conviction(t: Tallies) -> Array:
    return _ratio(1 - t.consequent / t.total, np.maximum(1 - _confidence(t), 0), np.inf)


def _zhang(t: Tallies) -> Array:
    scale = np.maximum(t.both * (t.total - t.antecedent), t.antecedent * (t.consequent - t.both))
    return _ratio(_excess(t), scale, 0.0)


def _certainty(t: Tallies) -> Array:
    return _ratio(_confidence(t) - t.consequent / t.total, 1 - t.consequent / t.total, 0.0)


def _lift(t: Tallies) -> Array:
    # With counts, one division, so that a lift of exactly 1 passes a threshold of 1.
    if t.both.dtype.kind == "i":
        return t.both * t.total / (t.antecedent * t.consequent)
    return _confidence(t) / (t.consequent / t.total)


def most_improvement(t: Tallies) -> Array:
    """The gain over the empty antecedent, which no rule's improvement exceeds."""
    return _excess(t) / (t.antecedent * t.total)


def ranking(t: Tallies, *first: Array) -> Array:
    """The order by falling `first`, confidence, lift and count. Ties keep their order."""
    return np.lexsort([-key for key in (t.both, _lift(t), _confidence(t), *first)])


MEASURES: dict[str, Callable[[Tallies], Array]] = {
    "antecedent_support": lambda t: t.antecedent / t.total,
    "consequent_support": lambda t: t.consequent / t.total,
    "support": lambda t: t.both / t.total,
    "confidence": _confidence,
    "lift": _lift,
    "leverage": lambda t: _excess(t) / t.total**2,
    "conviction": _conviction,
    "zhangs_metric": _zhang,
    "jaccard": lambda t: t.both / (t.antecedent + t.consequent - t.both),
    "certainty": _certainty,
    "kulczynski": lambda t: (_confidence(t) + t.both / t.consequent) / 2,
}
