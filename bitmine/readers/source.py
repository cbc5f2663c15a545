"""A file or a stream, decompressed and decoded."""

from __future__ import annotations

import codecs
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bitmine import files
from bitmine.errors import DataError, OptionError
from bitmine.readers.reading import Reading
from bitmine.terminal import progress_bar, wants_progress

CHUNK = 1 << 19  # characters
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class File:
    path: Path  # a regular file, which can be read twice
    name: str  # for messages
    extension: str  # without that of compression; "-" for a stream

    def starts_with(self, magic: bytes) -> bool:
        with files.explained("read", self.name), open(self.path, "rb") as file:
            return file.read(len(magic)) == magic

    def holds(self, byte: bytes) -> bool:
        with open(self.path, "rb") as file:
            return any(byte in block for block in iter(lambda: file.read(1 << 18), b""))

    def chunks(self, reading: Reading, size: int = CHUNK) -> Iterator[str]:
        """The text in whole lines, with every kind of line end as a newline."""
        from xopen import xopen

        encoding, length = _codec(reading.options["encoding"]), self.path.stat().st_size
        bar = None
        if size == CHUNK and wants_progress(reading.options["progress"]):
            bar = progress_bar(True, desc="reading", total=length, unit="B", unit_scale=True)
        try:
            with open(self.path, "rb") as raw, xopen(raw, "rt", threads=0, encoding=encoding) as text:
                while chunk := text.read(size):
                    yield chunk + text.readline()
                    if bar is not None:
                        bar.update(raw.tell() - bar.n)
        except UnicodeError as error:
            raise DataError(
                f"{self.name} is not {reading.options['encoding'] or 'UTF-8'} text: give its `encoding`, such as "
                "cp1252 or utf-16. (If it is a store, it is damaged. If it is a zip archive, unpack it.)"
            ) from error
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
        with closing(self.chunks(reading, 1 << 16)) as chunks:  # type: ignore[type-var]
            text = next(chunks, "")
        if text.count("\0") > len(text) // 8:
            raise DataError(f"{self.name} holds zero bytes: if it is text, give its `encoding`, such as utf-16")
        return text


def _codec(encoding: str | None) -> str:
    try:
        name = codecs.lookup(encoding or "utf-8").name
    except LookupError as error:
        raise OptionError(f"unknown `encoding` {encoding!r}: try utf-8, utf-16, cp1252 or latin-1") from error
    return "utf-8-sig" if name == "utf-8" else name


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike | io.IOBase)


def are_files(source: Any) -> bool:
    """A list of words is a mistaken basket, unless they name files."""
    if not isinstance(source, list | tuple) or not all(isinstance(each, str | os.PathLike) for each in source):
        return False
    return any(not isinstance(each, str) or os.path.exists(each) or each == "-" for each in source[:100])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with files.explained("write to", f"{tempfile.gettempdir()} (set TMPDIR to choose another folder)"):  # noqa: SIM117
        with tempfile.TemporaryDirectory(prefix="bitmine-") as folder:
            yield Path(folder)


@contextmanager
def opened(source: Any) -> Iterator[File]:
    """A path as it is, or a stream by way of a temporary copy."""
    if isinstance(source, io.IOBase) or source == "-":
        stream, name = (sys.stdin.buffer, "standard input") if source == "-" else (source, "the stream")
        with _spooled(stream, name) as file:
            yield file
        return
    path = Path(source).expanduser()
    with files.explained("read", source):
        stream = open(path, "rb")  # noqa: SIM115
    with stream:
        if path.is_file() and not str(path).startswith("/dev/"):
            plain = path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path
            yield File(path, os.fspath(source), plain.suffix.lower())
        else:
            with _spooled(stream, os.fspath(source)) as file:
                yield file


@contextmanager
def _spooled(stream: Any, name: str) -> Iterator[File]:
    with scratch_folder() as folder:
        text = isinstance(stream, io.TextIOBase)
        with open(folder / "input", "w" if text else "wb", encoding="utf-8" if text else None) as copy:
            shutil.copyfileobj(stream, copy)
        yield File(folder / "input", name, "-")
