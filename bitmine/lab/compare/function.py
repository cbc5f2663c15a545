"""A user's own function as an entrant."""

from __future__ import annotations

import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from bitmine.batch import NO_SETS, Batch
from bitmine.errors import OptionError
from bitmine.lab.baskets import baskets_of
from bitmine.lab.compare.job import Answer, Entrant, Fault, Job
from bitmine.labels import Label


@dataclass(frozen=True)
class Function(Entrant):
    """Timed from lists of items to the last of its (items, count) pairs."""

    pickled: bytes

    def prepared(self, job: Job, folder: Path) -> Callable[[], list[object]]:
        function, rows = pickle.loads(self.pickled), baskets_of(job.store)
        baskets = list(replace(rows, members=job.store.labels[rows.members]).sets())
        return lambda: _listed(function(baskets, job.min_count))

    def answer(self, job: Job, result: list[object]) -> Answer:
        positions = {item: position for position, item in enumerate(job.store.items)}
        sets, counts = [], []
        for items, count in map(_checked, result):
            if unknown := items - positions.keys():
                note = f"gives the item {min(map(repr, unknown)):.80}, which no basket holds"
                return Answer(NO_SETS, fault=Fault(note, tuple(sorted(map(str, items)))))
            if items:  # some miners report the empty set, and bitmine never does
                sets.append([positions[item] for item in items])
                counts.append(count)
        return Answer(Batch.of(sets, counts))


def _listed(result: object) -> list[object]:
    if not isinstance(result, Iterable):
        raise TypeError(f"the function must return (items, count) pairs, not {result!r:.80}")
    return list(result.items() if isinstance(result, Mapping) else result)


def _checked(pair: Any) -> tuple[set[Label], int]:
    with suppress(TypeError, ValueError):
        items, count = pair
        if isinstance(count, Real) and count % 1 == 0:
            return set(items), round(float(count))
    raise TypeError(f"the function must return (items, count) pairs with whole counts, not {pair!r:.80}")


def function(given: Any) -> Function:
    """From the function itself, or from `module:function`."""
    miner = _imported(given) if isinstance(given, str) else given
    name = given if isinstance(given, str) else getattr(getattr(miner, "func", miner), "__name__", type(miner).__name__)
    try:
        with suppress(ValueError):  # a compiled function may have no signature
            inspect.signature(miner).bind([], 1)
    except TypeError as error:
        raise OptionError(f"a strategy is a name or a function f(baskets, min_count), but {name}: {error}") from error
    try:
        return Function(name, getattr(miner, "compiled", None), cloudpickle.dumps(miner))
    except Exception as error:
        raise OptionError(
            f"{name} can't be sent to a process of its own ({error}): let it make such objects when it is called"
        ) from error


def search_path() -> list[str]:
    """With the working folder, which an installed command's path lacks."""
    return [*sys.path, os.getcwd()]


def _imported(text: str) -> Callable[..., object]:
    before, sys.path = sys.path, search_path()
    try:
        with redirect_stdout(sys.stderr):  # standard output may be the table
            return resolve_name(text)
    except (Exception, SystemExit) as error:
        raise OptionError(
            f"can't import {text} ({type(error).__name__}: {error}): "
            "give module:function, of a module that is installed or in the working folder"
        ) from error
    finally:
        sys.path = before
