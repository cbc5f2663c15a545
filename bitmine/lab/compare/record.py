"""What a reader needs to know of a comparison in order to repeat it."""

from __future__ import annotations

import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from bitmine import __version__
from bitmine.lab.compare.job import Entrant
from bitmine.options.lab import CompareOptions
from bitmine.store.store import Store

Record = dict[str, Any]


def record_of(store: Store, entrants: Sequence[Entrant], options: CompareOptions) -> Record:
    packages = ["numpy", "numba", "pyroaring", *(entrant.package for entrant in entrants if entrant.package)]
    versions = {"bitmine": __version__, "python": platform.python_version()}
    return {
        "target": options["target"],
        "timeout": options["timeout"],
        "seed": options["seed"],
        "data": store.fingerprint,
        "processor": _processor(),
        "system": platform.platform(),
        "versions": versions | {package: version(package) for package in packages},
        "compiled": {entrant.name: entrant.compiled for entrant in entrants},
    }


def in_words(record: Record) -> list[str]:
    seed = "no seed" if record["seed"] is None else f"seed {record['seed']}"
    return [f"{record['processor']}; {record['system']}; {seed}", versions_of(record)]


def versions_of(record: Record) -> str:
    return ", ".join(f"{package} {number}" for package, number in record["versions"].items())


def _processor() -> str:
    with suppress(OSError):  # on Linux, `platform` knows only the architecture
        if model := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return model[1]
    return platform.processor() or platform.machine()
