"""From serialised Roaring bitmaps straight to the layouts that kernels search: lists of baskets, and bit columns.

pyroaring can't give a bitmap's words, and takes a microsecond for each object that it makes. The bytes follow
the RoaringFormatSpec: a header, and then a container for each 65,536 baskets that has members.
"""

from __future__ import annotations

from typing import NamedTuple

from bitmine.arrays import Array
from bitmine.compiled import kernel, step, sweep
from bitmine.compiled.lanes import LANES, load, lowest_bit, prefetch, select, store
from bitmine.errors import DataError

HAS_RUNS = 12347  # the cookie of a bitmap with run containers
LARGEST_ARRAY = 4096
BITSET_WORDS = 1024
ARRAY, BITSET, RUNS = range(3)


class Serialized(NamedTuple):
    """Bitmaps in Roaring's portable format, as spans of `data`."""

    data: Array
    starts: Array
    ends: Array


class Listed(NamedTuple):
    """Lists of baskets, as spans of `tids`. A store that was just read has these, and no bitmaps yet."""

    tids: Array
    starts: Array
    ends: Array


class Header(NamedTuple):
    containers: int
    run_flags: int  # where a bit tells of each container, or 0 if none has runs
    keys: int  # where each has its key and its number of members
    body: int


class Container(NamedTuple):
    kind: int
    first: int  # the basket that its members count from
    start: int
    end: int


def unpack_tids(tidsets: Serialized | Listed, baskets: int, heads: Array, tids: Array) -> None:
    """Write each bitmap's members to `tids`, from its head to the next."""
    _check(
        _copy_tids(tidsets, heads, tids) if isinstance(tidsets, Listed) else _write_tids(tidsets, baskets, heads, tids)
    )


def unpack_bits(tidsets: Serialized | Listed, matrix: Array) -> None:
    """Set each bitmap's members in a row of the zeroed `matrix`."""
    _check(_set_bits(tidsets, matrix) if isinstance(tidsets, Listed) else _write_bits(tidsets, matrix))


def _check(sound: bool) -> None:
    if not sound:
        raise DataError("the store's bitmaps don't follow its format: build it again")


@kernel
def _copy_tids(lists: Listed, heads: Array, tids: Array) -> bool:
    for column in range(len(lists.starts)):
        own, out = lists.tids[lists.starts[column] : lists.ends[column]], tids[heads[column] :]
        for at in range(len(own)):
            out[at] = own[at]
    return True


@kernel
def _set_bits(lists: Listed, matrix: Array) -> bool:
    for column in range(len(lists.starts)):
        bits, last, words = 0, -1, matrix[column]
        for at in range(lists.starts[column], lists.ends[column]):
            bits, last = _set_bit(words, lists.tids[at], bits, last)
    return True


@step
def _set_bit(words: Array, tid: int, bits: int, last: int) -> tuple[int, int]:
    """Baskets ascend, so the `last` word's `bits` build up in a register. Returns both."""
    word = min(tid >> 6, len(words) - 1)
    words[word] = bits = select(word == last, bits, 0) | 1 << (tid & 63)
    return bits, word


@step
def _number(data: Array, at: int, size: int) -> int:
    """Nothing is aligned. LLVM makes one load of these."""
    number = 0
    for byte in range(size):
        number |= (data[at + byte] & 0xFF) << 8 * byte
    return number


@step
def _header(data: Array, start: int, end: int) -> Header:
    """Like a container, it is valid only if it ends in time."""
    if not 0 <= start <= end - 8 <= len(data) - 8:
        return Header(0, 0, 0, end + 1)
    if _number(data, start, 2) != HAS_RUNS:
        containers = _number(data, start + 4, 4)
        return Header(containers, 0, start + 8, start + 8 + 8 * containers)
    containers = _number(data, start + 2, 2) + 1
    keys = start + 4 + (containers + 7) // 8
    return Header(containers, start + 4, keys, keys + containers * (4 if containers < 4 else 8))


@step
def _container(data: Array, header: Header, index: int, start: int, end: int) -> Container:
    first, members = _number(data, header.keys + 4 * index, 2) << 16, _number(data, header.keys + 4 * index + 2, 2) + 1
    if header.run_flags and data[header.run_flags + index // 8] >> index % 8 & 1 and start + 2 <= end:
        return Container(RUNS, first, start + 2, start + 2 + 4 * _number(data, start, 2))
    if members > LARGEST_ARRAY:
        return Container(BITSET, first, start, start + 8 * BITSET_WORDS)
    return Container(ARRAY, first, start, start + 2 * members)


@step
def _run(data: Array, container: Container, at: int) -> tuple[int, int]:
    """Its first basket and its last."""
    first = container.first + _number(data, at, 2)
    return first, first + _number(data, at + 2, 2)


@kernel
def _write_tids(tidsets: Serialized, baskets: int, heads: Array, tids: Array) -> bool:
    for column in range(len(tidsets.starts)):
        end, header = tidsets.ends[column], _header(tidsets.data, tidsets.starts[column], tidsets.ends[column])
        prefetch(tidsets.data, tidsets.starts[min(column + 4, len(tidsets.starts) - 1)])
        at, listed = header.body, tids[heads[column] : heads[column + 1]]
        size = 0
        for index in range(header.containers if at <= end else 0):
            container = _container(tidsets.data, header, index, at, end)
            at = container.end
            if at > end:
                return False
            size = _list_members(tidsets.data, container, listed, size)
        if at > end or size != len(listed) or not _ascend(listed, baskets):
            return False
    return True


@sweep
def _list_members(data: Array, container: Container, tids: Array, size: int) -> int:
    """Add them after the first `size` of `tids`, as far as they fit, and return the new size."""
    if container.kind == ARRAY:
        members = (container.end - container.start) >> 1
        for member in range(min(members, len(tids) - size)):
            tids[size + member] = container.first + _number(data, container.start + 2 * member, 2)
        return size + members
    if container.kind == BITSET:
        for word in range(BITSET_WORDS):
            bits = _number(data, container.start + 8 * word, 8)
            while bits and size < len(tids):
                tids[size] = container.first + 64 * word + lowest_bit(bits)
                bits, size = bits & bits - 1, size + 1
        return size
    for at in range(container.start, container.end, 4):
        first, last = _run(data, container, at)
        for member in range(min(last + 1 - first, len(tids) - size)):
            tids[size + member] = first + member
        size += last + 1 - first
    return size


@sweep
def _ascend(tids: Array, baskets: int) -> bool:
    sound = len(tids) == 0 or (tids[0] >= 0 and tids[len(tids) - 1] < baskets)
    for at in range(1, len(tids)):
        sound &= tids[at] > tids[at - 1]
    return sound


@kernel
def _write_bits(tidsets: Serialized, matrix: Array) -> bool:
    for column in range(len(tidsets.starts)):
        end, header = tidsets.ends[column], _header(tidsets.data, tidsets.starts[column], tidsets.ends[column])
        at = header.body
        for index in range(header.containers if at <= end else 0):
            container = _container(tidsets.data, header, index, at, end)
            at = container.end
            if at > end:
                return False
            _set_members(tidsets.data, container, matrix[column])
        if at > end:
            return False
    return True


@step
def _set_members(data: Array, container: Container, words: Array) -> None:
    """As far as they fit."""
    if container.kind == BITSET:
        first = container.first >> 6
        for word in range(0, min(BITSET_WORDS, len(words) - first - LANES + 1), LANES):
            store(words, first + word, load(data, container.start + 8 * word))
    elif container.kind == ARRAY:
        bits, last = 0, -1
        for at in range(container.start, container.end, 2):
            bits, last = _set_bit(words, container.first + _number(data, at, 2), bits, last)
    else:
        for at in range(container.start, container.end, 4):
            first, last = _run(data, container, at)
            for word in range(first >> 6, min((last >> 6) + 1, len(words))):
                words[word] |= -1 << max(first - 64 * word, 0) & (2 << min(last - 64 * word, 63)) - 1
