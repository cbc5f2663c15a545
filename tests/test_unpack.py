"""Reading serialised Roaring bitmaps in kernels, against pyroaring."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyroaring import FrozenBitMap

import bitmine
from bitmine.arrays import offsets_of
from bitmine.store import format as store_format
from bitmine.store.tidsets import serialize, tids_of
from bitmine.store.unpack import unpack_bits, unpack_tids

BASKETS = 5 * 65_536 + 700
WIDTH = -(-BASKETS // 512) * 8

tids = st.integers(0, BASKETS - 1)
# Steps of 1 give run containers, small steps bitsets, and large ones arrays.
ranges = st.builds(range, tids, tids | st.just(BASKETS), st.sampled_from([1, 2, 15, 16, 17, 999]))
bitmaps = st.lists(ranges, max_size=3).map(lambda parts: FrozenBitMap(FrozenBitMap().union(*map(FrozenBitMap, parts))))


def unpacked(serialized, counts):
    listed, matrix = np.zeros(sum(counts), np.int32), np.zeros((len(counts), WIDTH), np.int64)
    unpack_tids(serialized, BASKETS, offsets_of(counts).astype(np.int32), listed)
    unpack_bits(serialized, matrix)
    return listed, np.unpackbits(matrix.view(np.uint8), axis=1, bitorder="little").nonzero()[1]


@given(st.lists(bitmaps, min_size=1, max_size=3))
def test_both_layouts_hold_the_members(tidsets):
    for members in unpacked(serialize(tidsets), list(map(len, tidsets))):
        assert np.array_equal(members, tids_of(tidsets))


def test_every_kind_of_container_up_to_the_last_basket():
    tidsets = [FrozenBitMap(range(BASKETS - size * step, BASKETS, step)) for size in (1, 300, 9000) for step in (1, 3)]
    tidsets += [FrozenBitMap(range(0, 2 * size, 2)) for size in (4096, 4097)]
    for members in unpacked(serialize(tidsets), list(map(len, tidsets))):
        assert np.array_equal(members, tids_of(tidsets))


@pytest.mark.parametrize("tidset", [FrozenBitMap(range(5, 70_000, step)) for step in (1, 3, 500)])
def test_a_bitmap_that_is_cut_short_is_refused(tidset):
    whole = serialize([tidset])
    for size in (0, 7, 9, len(whole.data) - 1):
        short = whole._replace(data=whole.data[:size], ends=np.array([size]))
        with pytest.raises(bitmine.DataError, match="format"):
            unpack_tids(short, BASKETS, np.array([0, len(tidset)], np.int32), np.zeros(len(tidset), np.int32))
        with pytest.raises(bitmine.DataError, match="format"):
            unpack_bits(short, np.zeros((1, WIDTH), np.int64))


@pytest.mark.parametrize("section", ["summary", "counts"])
def test_a_store_that_contradicts_its_bitmaps_is_refused(section, tmp_path):
    path = tmp_path / "store.bitmine"
    bitmine.read([[basket % 900] for basket in range(9000)]).save(path)
    wrong = {"summary": b'{"baskets":8000}', "counts": np.full(900, 9, "<i8").tobytes()}
    sections = store_format.decode(path.read_bytes(), "store") | {section: wrong[section]}
    path.write_bytes(b"".join(store_format.encode(sections)))
    with pytest.raises(bitmine.DataError, match="build it again"):
        bitmine.maximal(bitmine.read(path), min_count=2)
