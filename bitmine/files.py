"""Writing a file so that a failure or a kill leaves the old one whole, and no input is written over."""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from bitmine.errors import DataError, OptionError

FilePath = str | os.PathLike[str]
Identity = tuple[int, int]  # the same for every path to a file

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def explained(action: str, path: FilePath) -> Iterator[None]:
    """Turn a failure of the operating system into a message about `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"can't {action} {path}: {error.strerror or error}") from error


def identities(*files: FilePath | int) -> frozenset[Identity]:
    """Of those paths and descriptors that lead to a regular file."""
    found = set()
    for file in files:
        with suppress(OSError, ValueError):
            status = os.stat(file if isinstance(file, int) else os.path.expanduser(file))
            found |= {(status.st_dev, status.st_ino)} if S_ISREG(status.st_mode) else set()
    return frozenset(found)


def spare_inputs(path: FilePath, inputs: Collection[Identity]) -> None:
    if not identities(path).isdisjoint(inputs):
        raise OptionError(f"{path} is also an input: write to another file (to extend a store, use `append`)")


@contextmanager
def replacing(path: FilePath, inputs: Collection[Identity] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk. It may be none of `inputs`."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise OptionError(f"can't write to {path!r:.80}: give a file's path")
    spare_inputs(path, inputs)
    with explained("write", path):
        path = os.path.abspath(os.path.expanduser(path))
        if path.startswith(_DESCRIPTORS) or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as file:  # whoever opened it has decided what it keeps
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = _new_draft(target)
        try:
            with open(draft, "xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def _new_draft(target: Path) -> Path:
    """A draft is named for its writer, so those of killed writers can be told from those in use, and removed."""
    stem = f".{target.name[:50]}."
    for old in target.parent.glob(f"{glob.escape(stem)}{'[0-9a-f]' * 8}*.part"):
        import psutil

        writer = old.stem[len(stem) + 8 :].removeprefix("-")
        if not writer or (writer.isdecimal() and not psutil.pid_exists(int(writer))):
            with suppress(OSError):
                old.unlink()
    return target.with_name(f"{stem}{os.urandom(4).hex()}-{os.getpid()}.part")
