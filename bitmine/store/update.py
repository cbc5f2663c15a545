"""`bitmine.build`: write a store's file, or add to it, without losing anything."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Unpack

from bitmine import files
from bitmine.errors import OptionError
from bitmine.options import among, takes
from bitmine.options.reading import BuildOptions, ReadOptions
from bitmine.readers.folders import identities_in
from bitmine.store.format import is_store
from bitmine.store.store import Store, appended, read, read_addition
from bitmine.terminal import log, plural


@takes(BuildOptions)
def build(data: object, output: files.FilePath, **options: Unpack[BuildOptions]) -> Store:
    """Read `data` as `read` does, and save it as the store `output`, which is returned.

    Only a store or an empty file is replaced. With `append` the store must exist, and writers take turns.
    """
    if not isinstance(output, str | os.PathLike) or "\0" in os.fspath(output):
        raise OptionError(f"can't write to {output!r:.80}: give a file's path")
    path = Path(os.path.expanduser(output))
    files.spare_inputs(path, data.sources if isinstance(data, Store) else identities_in(data))
    _check_output(path, options["append"])
    given = among(ReadOptions, options)
    if not options["append"]:
        store = where(read(data, **given), options["where"])
        with _turn(path):
            _check_output(path, append=False)
            store.save(path)
        return store
    with _turn(path):
        old = read(path)
        store = appended(old, where(read_addition(old, data, given), options["where"]))
        store.save(path)
    return store


def where(store: Store, condition: str | None) -> Store:
    """For a job that has no use for an empty store."""
    if condition is None:
        return store
    part = store.where(condition)
    if not len(part):
        raise OptionError(f"none of the {len(store):,} baskets passes {condition!r:.100}: check `where`")
    log.info(f"{len(part):,} of {plural(len(store), 'basket')} pass `where`")
    return part


def _check_output(path: Path, append: bool) -> None:
    if append and not path.exists():
        raise OptionError(f"there is no store {path} to append to: check `output`, or leave out `append` to start one")
    if append and not is_store(path):
        raise OptionError(f"{path} is not a store, so nothing can be appended to it: check `output`")
    if path.is_file() and path.stat().st_size and not is_store(path):
        raise OptionError(f"{path} is not a store, so it is not replaced: check `output`, or remove that file")


@contextmanager
def _turn(path: Path) -> Iterator[None]:
    """The lock is a file of its own, since each writer replaces the store's."""
    from filelock import FileLock

    if path.exists() and not path.is_file():  # a pipe or a device
        yield
        return
    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name[:200]}.lock"))
    with files.explained("write", path):
        os.stat(target.parent)  # the lock would make a missing folder
        lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # those who wait notice that it is gone, and lock a new one
            os.unlink(lock.lock_file)
        lock.release()
