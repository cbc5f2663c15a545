"""The formats, and writing results in one of them as they come."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bitmine import files
from bitmine.errors import OptionError, one_of
from bitmine.writers import parts
from bitmine.writers.table import Export


class Format(NamedTuple):
    writer: str  # a module of this folder with `write(export, file)`, which is imported when it is needed
    extensions: tuple[str, ...] = ()  # besides the format's name
    binary: bool = False


FORMATS = {
    "table": Format("display"),
    "csv": Format("text", (".txt", "")),
    "jsonl": Format("text", (".ndjson",)),
    "parquet": Format("arrow", binary=True),
    "xlsx": Format("workbook", binary=True),
    "fimi": Format("text", (".dat",)),
}


def format_of(path: files.FilePath) -> str:
    extension = Path(path).suffix.lower()
    for name, format in FORMATS.items():
        if extension in (f".{name}", *format.extensions):
            return name
    known = ", ".join(f".{name}" for name in FORMATS)
    raise OptionError(f"can't write a {extension} file: use one of {known}, or give `format`")


def format_for(path: files.FilePath, format: str | None) -> str:
    """The one given, or else the one that `path` calls for."""
    if not parts.is_folder(path):
        return format or format_of(path)
    if format not in (None, "parquet"):
        raise OptionError(f"the parts in a folder are Parquet, not {format}: leave out `format`, or name a file")
    return "parquet"


def save(export: Export, path: files.FilePath) -> None:
    if parts.is_folder(path):
        return parts.save(export, path)
    with files.replacing(path, export.empty.sources) as file:
        return write(export, file)


def write(export: Export, file: BinaryIO) -> None:
    one_of("format", export.format, FORMATS)
    import_module(f"{__package__}.{FORMATS[export.format].writer}").write(export, file)
