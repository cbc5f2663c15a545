"""A file or a stream, decompressed and decoded."""

from __future__ import annotations

import codecs
import glob
import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, TextIO, TypeGuard

from bitmine import files
from bitmine.errors import DataError, OptionError
from bitmine.readers.reading import Reading
from bitmine.terminal import progress_bar, wants_progress

Source = files.FilePath | io.IOBase  # and - is standard input

CHUNK = 1 << 19  # characters
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
FORMATS = {  # of the files that are not plain text
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "Excel"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "JSON"),
    **dict.fromkeys((".arrow", ".arrows", ".feather"), "Arrow"),
    ".arff": "ARFF",
}
_MAGIC = {
    "Parquet": rb"PAR1\x15",
    "SQLite": rb"SQLite format 3\0",
    "DuckDB": rb".{8}DUCK..\0\0",
    "Arrow": rb"ARROW1\0|\xff{4}",
    "zip": rb"PK\x03\x04",
}


@dataclass(frozen=True)
class File:
    path: Path  # a regular file, which can be read twice
    name: str  # for messages
    extension: str  # without that of compression; "-" for a stream
    parts: tuple[Path, ...] = ()  # all the files of a Parquet folder, of which `path` is the first

    @cached_property
    def format(self) -> str:
        """By the first bytes, or else by the extension."""
        with files.explained("read", self.name), open(self.path, "rb") as file:
            start = file.read(64)
        known = next((name for name, magic in _MAGIC.items() if re.match(magic, start, re.DOTALL)), None)
        if known and (known != "zip" or self.extension not in FORMATS):
            return known
        if self.extension not in (*FORMATS, ".csv", ".tsv") and start.lstrip()[:1] in (b"[", b"{"):
            return "JSON" if re.match(rb'\s*(\[\s*([\[{"]|\d+\s*,)|\{\s*")', start) else "text"
        return FORMATS.get(self.extension, "text")

    def starts_with(self, magic: bytes) -> bool:
        with files.explained("read", self.name), open(self.path, "rb") as file:
            return file.read(len(magic)) == magic

    def raw_blocks(self) -> Iterator[bytes]:
        """The bytes as they are, in whole lines."""
        with open(self.path, "rb") as file:
            while block := file.read(1 << 18):
                yield block if b"\r" in block else block + file.readline()

    def chunks(self, reading: Reading, size: int = CHUNK) -> Generator[str]:
        """The text in whole lines, with every kind of line end as a newline."""
        from xopen import xopen

        encoding, length = _codec(reading.options["encoding"]), self.path.stat().st_size
        bar = None
        if size == CHUNK and wants_progress(reading.options["progress"]):
            bar = progress_bar(True, desc="reading", total=length, unit="B", unit_scale=True)
        try:
            with open(self.path, "rb") as raw, xopen(raw, "rt", threads=0, encoding=encoding) as text:
                while chunk := text.read(size):
                    yield _without_marks(chunk + text.readline())
                    if bar is not None:
                        bar.update(raw.tell() - bar.n)
        except UnicodeError as error:
            raise DataError(
                f"{self.name} is not {reading.options['encoding'] or 'UTF-8'} text: give its `encoding`, such as "
                "cp1252 or utf-16. (If it is a store, it is damaged.)"
            ) from error
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise DataError(f"{self.name} is damaged or truncated ({error}): get a whole copy") from error
        finally:
            if bar is not None:
                bar.close()

    def lines(self, reading: Reading) -> Iterator[str]:
        for chunk in self.chunks(reading):
            yield from io.StringIO(chunk)

    def head(self, reading: Reading) -> str:
        """The first lines."""
        with closing(self.chunks(reading, 1 << 16)) as chunks:
            text = next(chunks, "")
        if text.count("\0") > len(text) // 8:
            raise DataError(f"{self.name} holds zero bytes: if it is text, give its `encoding`, such as utf-16")
        return text


def _without_marks(lines: str) -> str:
    """Files that were joined end to end each begin with a byte-order mark."""
    return lines.replace("\n\ufeff", "\n").removeprefix("\ufeff") if "\ufeff" in lines else lines


def _codec(encoding: str | None) -> str:
    try:
        name = codecs.lookup(encoding or "utf-8").name
    except LookupError as error:
        raise OptionError(f"unknown `encoding` {encoding!r}: try utf-8, utf-16, cp1252 or latin-1") from error
    return "utf-8-sig" if name == "utf-8" else name


def is_file(source: object) -> TypeGuard[Source]:
    return isinstance(source, str | os.PathLike | io.IOBase)


def are_files(source: object) -> TypeGuard[Sequence[Source]]:
    """A list of words is a mistaken basket, unless they name files."""
    if not isinstance(source, list | tuple) or not all(map(is_file, source)):
        return False
    return any(not isinstance(each, str) or each == "-" or _names_files(each) for each in source[:100])


def sources_in(data: object) -> Sequence[Source]:
    """Empty if the data is in memory."""
    return [data] if is_file(data) else data if are_files(data) else []


def _names_files(text: str) -> bool:
    path = os.path.expanduser(text)
    return os.path.exists(path) or ("\0" not in path and any(glob.iglob(path, recursive=True)))


def identities_of(sources: Iterable[Source | TextIO]) -> frozenset[files.Identity]:
    """Of paths, open files and standard input."""
    found = []
    for source in sources:
        with suppress(OSError, ValueError, AttributeError):  # a stream need not be a file
            stream = sys.stdin if source == "-" else source
            found.append(stream if isinstance(stream, str | os.PathLike) else stream.fileno())
    return files.identities(*found)


def extension_of(path: PurePath) -> str:
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with files.explained("write to", f"{tempfile.gettempdir()} (set TMPDIR to choose another folder)"):  # noqa: SIM117
        with tempfile.TemporaryDirectory(prefix="bitmine-") as folder:
            yield Path(folder)


@contextmanager
def opened(source: Source) -> Iterator[File]:
    """A path as it is, or a stream by way of a temporary copy."""
    if source == "-" and sys.stdin is None:
        raise DataError("there is no standard input: give a file")
    if isinstance(source, io.IOBase) or source == "-":
        stream, name = (sys.stdin.buffer, "standard input") if source == "-" else (source, "the stream")
        with _spooled(stream, name) as file:
            yield file
        return
    if "\0" in os.fspath(source):
        raise DataError(f"can't read {source!r:.80}: give a file's path")
    path = Path(os.path.expanduser(source))
    if path.is_file() and not str(path).startswith("/dev/"):
        yield File(path, os.fspath(source), extension_of(path))
        return
    with files.explained("read", source):
        stream = open(path, "rb")  # noqa: SIM115
    with stream, _spooled(stream, os.fspath(source)) as file:
        yield file


@contextmanager
def _spooled(stream: Any, name: str) -> Iterator[File]:
    with scratch_folder() as folder:
        text = isinstance(stream, io.TextIOBase)
        with open(folder / "input", "w" if text else "wb", encoding="utf-8" if text else None) as copy:
            try:
                shutil.copyfileobj(stream, copy)
            except ValueError as error:  # it is closed, or its own decoding failed
                raise DataError(f"can't read {name} ({error}): give the file's path, and any `encoding`") from error
        yield File(folder / "input", name, "-")
