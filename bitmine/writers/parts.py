"""A result as a folder of Parquet parts, with a manifest.

Whoever has some sets writes them to a draft folder, under a name of their own. Only the parts that the run accepts
are moved out of it, so a job that ran twice doubles nothing. The manifest goes first and comes back last.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bitmine import files
from bitmine.errors import DataError, OptionError
from bitmine.writers.table import Export, Table

MANIFEST = "_manifest.json"  # readers of Parquet folders pass over names that begin with _ or .
_OURS = re.compile(r"part-\d{6,}\.parquet|_manifest\.json|\.lock|\.drafts-\w+|\._manifest\.json\..*")


class Part(NamedTuple):
    draft: str
    rows: int


def is_folder(path: files.FilePath) -> bool:
    return isinstance(path, str | os.PathLike) and (os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path))


def write_part(drafts: Path, table: Table) -> Part:
    from bitmine.writers.arrow import write

    path = drafts / uuid.uuid4().hex
    with files.explained("write to the folder, which every worker must see,", drafts.parent), open(path, "xb") as file:
        write(Export([table], table, "parquet"), file)
        file.flush()
        os.fsync(file.fileno())
    return Part(path.name, len(table))


@contextmanager
def drafts_for(path: files.FilePath, empty: Table) -> Iterator[Path]:
    """The folder must be new, empty or an earlier result's, which stays whole until `publish`."""
    import filelock

    folder = Path(path).expanduser().absolute()
    with files.explained("write to", path):
        folder.mkdir(parents=True, exist_ok=True)
        if not all(map(_OURS.fullmatch, os.listdir(folder))):
            raise OptionError(f"{path} holds other files than a result's parts: name a new or empty folder")
        for old in folder.iterdir():
            files.spare_inputs(old, empty.sources)
        try:
            with filelock.FileLock(folder / ".lock", blocking=False):
                _remove_drafts(folder)  # of a run that was killed
                (drafts := folder / f".drafts-{uuid.uuid4().hex}").mkdir()
                try:
                    yield drafts
                finally:
                    _remove_drafts(folder)
        except filelock.Timeout as error:
            raise OptionError(f"another run is writing to {path}: wait for it to end") from error


def _remove_drafts(folder: Path) -> None:
    for drafts in folder.glob(".drafts-*"):
        shutil.rmtree(drafts, ignore_errors=True)


def publish(drafts: Path, parts: Iterable[Part], empty: Table, complete: Callable[[], bool]) -> None:
    """With no sets, one empty part gives the columns."""
    folder, parts = drafts.parent, list(parts) or [write_part(drafts, empty)]
    names = [f"part-{number:06}.parquet" for number in range(len(parts))]
    if not all((drafts / part.draft).exists() for part in parts):
        raise DataError(f"some parts did not reach {folder}: name a folder that the workers and this machine share")
    for old in (folder / MANIFEST, *folder.glob("part-*.parquet")):
        old.unlink(missing_ok=True)
    for part, name in zip(parts, names, strict=True):
        os.replace(drafts / part.draft, folder / name)
    listed = [{"file": name, "rows": part.rows} for part, name in zip(parts, names, strict=True)]
    manifest = {
        "complete": complete(),
        "rows": sum(part.rows for part in parts),
        "options": empty.origin(),
        "parts": listed,
    }
    with files.replacing(folder / MANIFEST) as file:
        file.write(json.dumps(manifest, indent=1, default=str).encode())


def save(export: Export, path: files.FilePath) -> None:
    """From this process, a part for each table."""
    with drafts_for(path, export.empty) as drafts:
        parts = (write_part(drafts, table) for table in export.tables if len(table))
        publish(drafts, parts, export.empty, export.complete or (lambda: export.empty.complete))


def paths_in(folder: Path) -> list[Path]:
    with files.explained("read", folder / MANIFEST):
        return [folder / part["file"] for part in json.loads((folder / MANIFEST).read_bytes())["parts"]]
