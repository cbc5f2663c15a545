"""A folder from which a stopped search goes on: the sets so far, and the tasks that remain.

`sets.bin` only grows. `state.json` is replaced atomically, and says how much of it counts.
"""

from __future__ import annotations

import hashlib
import os
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, BinaryIO

import filelock
import numpy as np
import orjson
from zlib_ng.zlib_ng import crc32

from bitmine import files
from bitmine.batch import Batch
from bitmine.errors import DataError, OptionError
from bitmine.strategies.base import Stats, Strategy
from bitmine.strategies.goal import Bar
from bitmine.strategies.tasks import Task

VERSION = 3
SAVE_SECONDS = 1.0
SAVE_FACTOR = 50  # a slow disk saves less often: this many times as long as a save takes

# A batch's numbers of members and sets, and the type of each of its three columns.
_FRAME = struct.Struct("<QQ3s3s3s")
_OURS = ("state.json", "sets.bin", "lock", ".state.json.")


@contextmanager
def open_checkpoint(path: files.FilePath, strategy: Strategy, bar: Bar | None) -> Iterator[Checkpoint]:
    folder, query, ranking = Path(path).expanduser(), strategy.query, strategy.ranking
    asked = [query.identity(), ranking and ranking.identity(), bar and (bar.k, bar.floor, bar.picks.tolist())]
    parameters = hashlib.sha256(repr(asked).encode()).hexdigest()
    identity = {"version": VERSION, "data": query.store.fingerprint, "parameters": parameters}
    with ExitStack() as cleanup:
        with files.explained("use the checkpoint folder", folder):
            folder.mkdir(parents=True, exist_ok=True)
            names = os.listdir(folder)
            if "state.json" not in names and not all(name.startswith(_OURS) for name in names):
                raise OptionError(f"{folder} holds other files, and is no checkpoint: name a new or empty folder")
            try:
                cleanup.enter_context(filelock.FileLock(folder / "lock", blocking=False))
            except filelock.Timeout as error:
                raise OptionError(f"another run is using the checkpoint {folder}: wait for it to end") from error
            checkpoint = Checkpoint(folder, cleanup.enter_context(open(folder / "sets.bin", "a+b", 0)), identity)
        yield checkpoint


class Checkpoint:
    def __init__(self, folder: Path, log: BinaryIO, identity: dict[str, object]) -> None:
        self._folder, self._log, self._identity = folder, log, identity
        self._size = self._crc = self.sets = 0
        self._due = time.monotonic() + SAVE_SECONDS
        self.tasks: list[Task] | None = None  # None until the search has begun
        self.stats = Stats()
        if (folder / "state.json").exists():
            self._restore(self._read_state())
        elif log.seek(0, os.SEEK_END):
            raise self._damaged("state.json is missing")
        else:
            self.save(None, self.stats)

    def append(self, found: Batch) -> None:
        if len(found):
            columns = found.arrays
            frame = _FRAME.pack(len(found.members), len(found), *(array.dtype.str.encode() for array in columns))
            self._write(frame)
            for array in columns:
                self._write(array.data.cast("B"))
            self.sets += len(found)

    def save_if_due(self, tasks: Callable[[], list[Task] | None], stats: Stats) -> None:
        began = time.monotonic()
        if began >= self._due:
            self.save(tasks(), stats)
            self._due = began + max(SAVE_SECONDS, SAVE_FACTOR * (time.monotonic() - began))

    def save(self, tasks: list[Task] | None, stats: Stats) -> None:
        with files.explained("write to the checkpoint", self._folder):
            os.fsync(self._log.fileno())
        state = {
            **self._identity,
            "log": (self._size, self._crc, self.sets),
            "tasks": None if tasks is None else [asdict(task) for task in tasks],
            "stats": astuple(stats),
        }
        with files.replacing(self._folder / "state.json") as file:
            file.write(_sealed(orjson.dumps(state, default=np.ndarray.tolist)))

    def batches(self) -> Iterator[Batch]:
        """The sets so far, as they were appended."""
        self._log.seek(0)
        while self._log.tell() < self._size:
            members, sets, *types = _FRAME.unpack(self._log.read(_FRAME.size))
            sizes = zip(types, (members, sets, sets), strict=True)
            yield Batch(*(np.fromfile(self._log, kind.decode(), size) for kind, size in sizes))

    def _write(self, piece: bytes | memoryview) -> None:
        self._size, self._crc = self._size + len(piece), crc32(piece, self._crc)
        with files.explained("write to the checkpoint", self._folder):
            while piece:
                piece = piece[self._log.write(piece) :]

    def _read_state(self) -> dict[str, Any]:
        text = (self._folder / "state.json").read_bytes()
        body = text.partition(b"\n")[2].partition(b"\n")[0]
        if text != _sealed(body):
            raise self._damaged("state.json fails its checksum")
        state = orjson.loads(body)
        others = {"version": "another version of bitmine", "data": "other data", "parameters": "other parameters"}
        for key, other in others.items():
            if state[key] != self._identity[key]:
                raise OptionError(f"the checkpoint {self._folder} is of {other}: name another folder, or delete it")
        return state

    def _restore(self, state: dict[str, Any]) -> None:
        self._size, self._crc, self.sets = state["log"]
        crc, left = 0, self._size
        self._log.seek(0)
        while piece := self._log.read(min(left, 1 << 22)):
            crc, left = crc32(piece, crc), left - len(piece)
        if left or crc != self._crc:
            raise self._damaged("sets.bin fails its checksum")
        self._log.truncate(self._size)  # the pending tasks find the later sets again
        self.stats = Stats(*state["stats"])
        self.tasks = state["tasks"] and [_task(fields) for fields in state["tasks"]]

    def _damaged(self, how: str) -> DataError:
        return DataError(f"the checkpoint {self._folder} is damaged ({how}): delete it to start again")


def _sealed(body: bytes) -> bytes:
    return b'{"sha256":"%s","state":\n%s\n}\n' % (hashlib.sha256(body).hexdigest().encode(), body)


def _task(fields: dict[str, Any]) -> Task:
    arrays = {name: np.array(value, np.int32) for name, value in fields.items() if isinstance(value, list)}
    return Task(**{**fields, **arrays})
