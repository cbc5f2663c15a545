"""Fisher's exact test, one-sided, of many 2 x 2 tables. It works in logarithms, for p-values underflow."""

from __future__ import annotations

import functools
import math

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import kernel
from bitmine.results.measures import Tallies

DIGITS = 12  # that a p-value keeps, so that 1/20 is 0.05
TABLED = 1 << 16
NEGLIGIBLE = 1e-17


def log_p_values(t: Tallies) -> Array:
    """Of the chance that the sides meet in at least as many baskets, if they are independent."""
    fewer, more = np.minimum(t.antecedent, t.consequent), np.maximum(t.antecedent, t.consequent)  # A => C ties C => A
    a, b, c, d = t.both, fewer - t.both, more - t.both, int(t.total) - fewer - more + t.both
    above = a * d > b * c
    below = ~above & (a > 0) & (d > 0)  # here the other tail is the short one, and it is not empty
    logs = np.zeros(len(a))
    logs[above] = _log_tail(a[above], b[above], c[above], d[above])
    logs[below] = np.log1p(-np.exp(_log_tail(b[below] + 1, a[below] - 1, d[below] - 1, c[below] + 1)))
    return logs


def p_values(logs: Array) -> Array:
    places = DIGITS - np.ceil(logs / math.log(10))
    p, scale = np.exp(logs), 10.0 ** np.minimum(places, 22)  # no higher power of ten is a float
    return np.where(places <= 22, np.rint(p * scale) / scale, p)


def _log_tail(a: Array, b: Array, c: Array, d: Array) -> Array:
    """The chance of the table [[a, b], [c, d]], or of one with the same margins and a larger a."""
    sums = np.empty(len(a))
    _sum_tails(a, b, c, d, sums)
    return _log_chance(a, b, c, d) + np.log(sums)


def _log_chance(a: Array, b: Array, c: Array, d: Array) -> Array:
    """Of the table itself. The large terms of the factorials make up half the G statistic, and cancel exactly there."""
    top, bottom, left, right, excess = a + b, c + d, a + c, b + d, a * d - b * c
    logs = sum(map(_remainder, (top, bottom, left, right))) - _remainder(top + bottom)
    for cell, margins, sign in (a, top * left, 1), (b, top * right, -1), (c, bottom * left, -1), (d, bottom * right, 1):
        logs -= _remainder(cell) + cell * np.log1p(np.where(cell > 0, sign * excess / margins, 0))
    return logs


def _remainder(n: Array) -> Array:
    """ln n! - (n ln n - n)"""
    remainders = _remainders().take(n, mode="clip")
    large = np.flatnonzero(n >= TABLED)
    remainders[large] = _stirling(n[large])
    return remainders


@functools.cache
def _remainders() -> Array:
    exact = [math.log(math.factorial(n) / n**n) + n for n in range(64)]
    return np.concatenate([exact, _stirling(np.arange(len(exact), TABLED))])


def _stirling(n: Array) -> Array:
    x = 1 / n
    return np.log(2 * math.pi * n) / 2 + x * (1 / 12 - x * x * (1 / 360 - x * x / 1260))


@kernel
def _sum_tails(a: Array, b: Array, c: Array, d: Array, sums: Array) -> None:
    """In units of the first table's chance. Each next table has one more in a and d, and one less in b and c."""
    for row in range(len(sums)):
        term, tail, moved = 1.0, 1.0, 0
        while term > tail * NEGLIGIBLE:
            term *= (b[row] - moved) * (c[row] - moved) / ((a[row] + moved + 1) * (d[row] + moved + 1))
            tail, moved = tail + term, moved + 1
        sums[row] = tail
