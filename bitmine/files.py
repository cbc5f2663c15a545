"""Writing a file so that a failure or a kill leaves the old one whole."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bitmine.errors import DataError

FilePath = str | os.PathLike[str]


@contextmanager
def explained(action: str, path: FilePath) -> Iterator[None]:
    """Turn a failure of the operating system into a message about `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"can't {action} {path}: {error.strerror or error}") from error


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk."""
    with explained("write", path):
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device has nothing to keep
            with open(path, "wb") as file:
                yield file
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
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
