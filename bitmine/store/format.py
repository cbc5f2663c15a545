"""The bytes of a saved store. `docs/store-format.md` is the specification."""

from __future__ import annotations

import hashlib
import json
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from bitmine.errors import DataError

MAGIC = b"\x89BITMINE"
VERSION = 1
SECTIONS = ("summary", "items", "counts", "offsets", "bitmaps", "ids", "customers", "owners", "names")

_HEADER = struct.Struct(f"<8sQ{len(SECTIONS)}Q")
_CHECKSUM_SIZE = hashlib.sha256().digest_size

Bytes = bytes | memoryview


def encode(sections: Mapping[str, Bytes]) -> Iterator[Bytes]:
    """The pieces of the file, in order. The last is the checksum."""
    header = _HEADER.pack(MAGIC, VERSION, *(len(sections[name]) for name in SECTIONS))
    checksum = hashlib.sha256()
    for piece in (header, *(sections[name] for name in SECTIONS)):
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
    sections: dict[str, Bytes] = {}
    at = _HEADER.size
    for section, size in zip(SECTIONS, _HEADER.unpack_from(body)[2:], strict=True):
        sections[section] = body[at : at + size]
        at += size
    return sections


def dump_labels(labels: Sequence[Any]) -> bytes:
    try:
        return orjson.dumps(labels)
    except TypeError:  # orjson stops at 64-bit integers and at lone surrogates
        return json.dumps(labels, separators=(",", ":")).encode()


def load_labels(section: Bytes) -> Any:
    return json.loads(bytes(section))
