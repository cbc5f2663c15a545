"""The bytes of a saved store. `docs/store-format.md` is the specification."""

from __future__ import annotations

import hashlib
import json
import os
import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from bitmine import files
from bitmine.errors import DataError

MAGIC = b"\x89BITMINE"
VERSION = 2
# Every store has these. Format 1 has no others, and gives their sizes in this order.
FIRST_SECTIONS = ("summary", "items", "counts", "offsets", "bitmaps", "ids", "customers", "owners", "names")

_HEADER = struct.Struct("<8sQQ")  # the magic, the version and the size of the directory
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_ALIGNMENT = 8

Bytes = bytes | memoryview


def is_store(path: files.FilePath) -> bool:
    if not files.identities(path):
        return False
    with files.explained("read", path), open(os.path.expanduser(path), "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def encode(sections: Mapping[str, Bytes]) -> Iterator[Bytes]:
    """The pieces of the file, in order. The last is the checksum."""
    directory = orjson.dumps([(name, len(section)) for name, section in sections.items()])
    checksum = hashlib.sha256()
    for part in (_HEADER.pack(MAGIC, VERSION, len(directory)), directory, *sections.values()):
        for piece in (part, bytes(-len(part) % _ALIGNMENT)):
            checksum.update(piece)
            yield piece
    yield checksum.digest()


def decode(data: bytes, name: str) -> dict[str, Bytes]:
    """The sections of a file, once its version and checksum are verified."""
    version = int.from_bytes(data[8:16], "little")
    body = memoryview(data)[:-_CHECKSUM_SIZE]
    if VERSION < version < 1 << 16:
        raise DataError(
            f"{name} says it has store format {version}, and this bitmine reads up to format {VERSION}: upgrade bitmine"
        )
    if len(body) < _HEADER.size or hashlib.sha256(body).digest() != data[-_CHECKSUM_SIZE:]:
        raise DataError(f"{name} is a damaged or truncated store: restore it from a copy, or build it again")
    if version == 1:
        sizes = struct.unpack_from(f"<{len(FIRST_SECTIONS)}Q", body, 16)
        return _cut(body[16 + 8 * len(sizes) :], zip(FIRST_SECTIONS, sizes, strict=True), 1)
    end = _HEADER.size + _HEADER.unpack_from(body)[2]
    return _cut(body[end + -end % _ALIGNMENT :], load_labels(body[_HEADER.size : end]), _ALIGNMENT)


def _cut(body: memoryview, directory: Iterable[tuple[str, int]], alignment: int) -> dict[str, Bytes]:
    sections: dict[str, Bytes] = {}
    at = 0
    for section, size in directory:
        sections[section] = body[at : at + size]
        at += size + -size % alignment
    return sections


def dump_labels(labels: object) -> bytes:
    try:
        return orjson.dumps(labels)
    except TypeError:  # orjson stops at 64-bit integers and at lone surrogates
        return json.dumps(labels, separators=(",", ":")).encode()


def load_labels(section: Bytes) -> Any:
    return json.loads(bytes(section))
