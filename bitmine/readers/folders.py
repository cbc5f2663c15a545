"""From what the caller named to the files in it: folders, patterns and zip archives."""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PurePath
from typing import cast

from bitmine import files
from bitmine.errors import DataError, OptionError, a_few
from bitmine.readers.reading import Reading
from bitmine.readers.source import (
    FORMATS,
    File,
    Source,
    extension_of,
    identities_of,
    opened,
    scratch_folder,
    sources_in,
)
from bitmine.readers.table import chosen_table

_DATA = (*FORMATS, ".csv", ".tsv", ".dat", ".data", ".fimi", ".txt")


@contextmanager
def files_of(sources: Sequence[Source], reading: Reading) -> Iterator[list[File]]:
    with ExitStack() as stack:
        found, has_chosen = [], False
        for source in sources:
            paths = paths_in(source)
            some = [stack.enter_context(opened(path)) for path in paths]
            reading.sources |= identities_of(paths)
            if paths != [source] and all(file.format == "Parquet" for file in some):
                some = [
                    replace(
                        some[0], name=os.fspath(cast(files.FilePath, source)), parts=tuple(file.path for file in some)
                    )
                ]
            has_chosen |= any(file.format == "zip" for file in some)
            for file in some:
                found += stack.enter_context(_unzipped(file, reading)) if file.format == "zip" else [file]
        if has_chosen:
            reading.options["table"] = None  # it is served, and no member is to refuse it
        yield found


def identities_in(source: object) -> frozenset[files.Identity]:
    """Of the files that reading `source` would open."""
    return identities_of(path for each in sources_in(source) for path in paths_in(each))


def paths_in(source: Source) -> list[Source]:
    """The data files of a folder, or the matches of a pattern, or else the source itself."""
    if not isinstance(source, str | os.PathLike):
        return [source]
    path = os.path.expanduser(source)
    if os.path.isdir(path):
        inside = sorted(file.relative_to(path) for file in Path(path).rglob("*") if file.is_file())
        return [Path(path, file) for file in _data_among(os.fspath(source), inside)]
    if "\0" in path or os.path.exists(path) or glob.escape(path) == path:
        return [source]
    return [*sorted(filter(os.path.isfile, glob.glob(path, recursive=True)))] or [source]


def _data_among(name: str, paths: Sequence[PurePath]) -> list[PurePath]:
    """Notes, manifests and hidden files stand beside the data. Files of two other kinds are in doubt."""
    data = [path for path in paths if extension_of(path) in _DATA and not _is_aside(path)]
    kinds = {extension_of(path) for path in data}
    if len(kinds) != 1:
        found = f"files of several kinds ({a_few(sorted(kinds))})" if kinds else "no data file"
        raise DataError(f"{name} holds {found}: name the files, or give a pattern such as *.csv")
    return data


def _is_aside(path: PurePath) -> bool:
    hidden = any(part.startswith((".", "_", "~$")) and "=" not in part and part != ".." for part in path.parts)
    return hidden or path.name.lower().partition(".")[0] in ("readme", "license", "licence", "manifest")


@contextmanager
def _unzipped(archive: File, reading: Reading) -> Iterator[list[File]]:
    """Members are copied under names of our own, so none can lead out of the folder."""
    import zipfile

    with scratch_folder() as folder:
        try:
            with zipfile.ZipFile(archive.path) as zipped:
                members = {PurePath(each.filename): each for each in zipped.infolist() if not each.is_dir()}
                chosen = _chosen_members(archive.name, sorted(members), reading)
                for number, path in enumerate(chosen):
                    with zipped.open(members[path]) as member, open(folder / f"{number}{path.suffix}", "wb") as copy:
                        shutil.copyfileobj(member, copy)
        except (DataError, OptionError, MemoryError):
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise DataError(f"can't unpack {archive.name} ({error}): get a whole copy, or unpack it") from error
        yield [
            File(folder / f"{number}{path.suffix}", f"{path} in {archive.name}", extension_of(path))
            for number, path in enumerate(chosen)
        ]


def _chosen_members(name: str, paths: list[PurePath], reading: Reading) -> list[PurePath]:
    if PurePath("[Content_Types].xml") in paths or PurePath("mimetype") in paths:
        raise DataError(f"{name} is a workbook: give it as a file whose name ends in .xlsx or .ods")
    shown = [path for path in paths if not _is_aside(path)]
    if (given := reading.options["table"]) is None:
        return shown if len(shown) == 1 else _data_among(f"{name}, in which `table` can choose a file,", paths)
    names = {path.name.partition(".")[0]: path for path in shown} | {path.as_posix(): path for path in shown}
    return [names[chosen_table(name, names, given)]]
