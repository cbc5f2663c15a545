"""The count of any itemset in each of some bands of baskets, for kernels that stray from the search's path.

Baskets get new *places*, band after band, so that a band's count is the popcount of a range of words. Every item
has a list of places, and the common ones have a column of bits too.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, aligned, offsets_of
from bitmine.compiled import kernel, step
from bitmine.compiled.lanes import LANES, Lanes, bits_of, load, lowest_bit, popcount, splat, store, total
from bitmine.store.store import Store

VECTOR = 64 * LANES  # places; a band has whole vectors
FREE_WORDS = 1 << 17  # of bits, that even rare items get
WORDS_PER_LINE = 1  # of bits, at most, beyond those


class Census(NamedTuple):
    heads: Array  # where each item begins among the places
    places: Array
    slots: Array  # each item's column of `bits`, or -1
    bits: Array
    counts: Array  # of each item in each band
    sizes: Array  # of the bands
    edges: Array  # the word at which each band begins
    bands: Array  # of each word
    tids: Array  # of each place
    owners: Array  # each basket's customer, if there are any


class Desk(NamedTuple):
    """One thread's room to count in."""

    places: Array  # of the baskets last listed
    marks: Array  # a bit for each place, zero between uses
    met: Array  # for each customer, the tick at which they were last met; and then the tick

    @staticmethod
    def at(census: Census) -> Desk:
        met = np.zeros(census.owners.max(initial=-1) + 2, np.int64)
        return Desk(np.empty(len(census.tids) + 1, np.int32), np.zeros(len(census.bands), np.int64), met)


def census_by_size(store: Store) -> Census:
    """A basket's band is the logarithm of its number of items. An empty one is in none."""
    lines, lengths = store.all_tids(), np.zeros(len(store), np.int32)
    _tally(lines, lengths)
    exponents = np.frexp(lengths.astype(np.float32 if len(store.items) < 1 << 24 else float))[1]
    numbers = np.cumsum(np.bincount(exponents, minlength=2)[1:] > 0)
    customers = store.details.customers
    return census_of(
        lines, store.counts, np.append(0, numbers).astype(np.int8)[exponents] - 1, customers and customers.codes
    )


def census_of(lines: Array, counts: Array, bands: Array, owners: Array | None) -> Census:
    """Of items with these `lines` and `counts`. `bands` has each basket's, or -1."""
    sizes = np.bincount(bands + 1, minlength=2)[1:]
    widths = np.maximum(-(-sizes // VECTOR), 1) * LANES
    edges, width = offsets_of(widths), int(widths.sum())
    common = np.count_nonzero(counts >= width // LANES)
    columns = min(len(counts), max(FREE_WORDS // width, min(int(common), len(lines) * WORDS_PER_LINE // width)))
    slots, bits = np.full(len(counts), -1, np.int32), aligned(columns * width, np.int64).reshape(columns, width)
    slots[np.argpartition(-counts, columns - 1)[:columns] if columns else []], bits[:] = np.arange(columns), 0
    census = Census(
        *(
            offsets_of(counts),
            np.empty_like(lines),
            slots,
            bits,
            np.zeros((len(counts), len(sizes)), np.int32),
            sizes,
            edges,
        ),
        bands=np.arange(len(sizes), dtype=np.int32).repeat(widths),
        tids=np.empty(64 * width, np.int32),
        owners=np.empty(0, np.int32) if owners is None else np.ascontiguousarray(owners, np.int32),
    )
    _fill(census, lines, bands, np.empty(len(bands), np.int32), 64 * edges)
    return census


@kernel
def _tally(tids: Array, lengths: Array) -> None:
    for at in range(len(tids)):
        lengths[tids[at]] += 1


@kernel
def _fill(census: Census, lines: Array, bands: Array, place_of: Array, cursors: Array) -> None:
    for tid in range(len(bands)):
        if bands[tid] >= 0:
            place_of[tid], census.tids[cursors[bands[tid]]] = cursors[bands[tid]], tid
            cursors[bands[tid]] += 1
    for item in range(len(census.slots)):
        places = census.places[census.heads[item] : census.heads[item + 1]]
        for at in range(len(places)):
            places[at] = place_of[lines[census.heads[item] + at]]
        if census.slots[item] < 0:
            _count_places(census, places, census.counts[item])
        else:
            mark(census.bits[census.slots[item]], places)
            for band in range(len(census.sizes)):
                for word in range(census.edges[band], census.edges[band + 1]):
                    census.counts[item, band] += popcount(census.bits[census.slots[item], word])


@step
def mark(words: Array, places: Array) -> None:
    for at in range(len(places)):
        words[places[at] >> 6] |= 1 << (places[at] & 63)


@step
def _unmark(words: Array, places: Array) -> None:
    for at in range(len(places)):
        words[places[at] >> 6] = 0


@step
def copy_column(census: Census, item: int, words: Array) -> None:
    """The item's bits, which for a rare item are made from its list."""
    slot = census.slots[item]
    for word in range(0, len(words), LANES):
        store(words, word, splat(0) if slot < 0 else load(census.bits[slot], word))
    if slot < 0:
        mark(words, census.places[census.heads[item] : census.heads[item + 1]])


@step
def count_bands(census: Census, desk: Desk, items: Array, counts: Array) -> int:
    """How many baskets of each band hold all the items. Returns their sum."""
    rarest = _rarest(census, items)
    for band in range(len(counts)):
        counts[band] = census.counts[rarest, band] if len(items) == 1 else 0
    if len(items) > 1 and census.slots[rarest] < 0:
        _count_places(census, desk.places[: _sift(census, desk, items, rarest)], counts)
    elif len(items) > 1:
        for band in range(len(counts)):
            baskets = splat(0)
            for word in range(census.edges[band], census.edges[band + 1], LANES):
                baskets = baskets + popcount(holding(census, items, word))
            counts[band] = total(baskets)
    count = 0
    for band in range(len(counts)):
        count += counts[band]
    return count


@step
def list_baskets(census: Census, desk: Desk, items: Array) -> int:
    """Put the places of the baskets that hold all the items on the desk, and return how many they are."""
    rarest, size = _rarest(census, items), 0
    if census.slots[rarest] < 0:
        return _sift(census, desk, items, rarest)
    for first in range(0, len(census.bands), LANES):
        baskets = holding(census, items, first)
        store(desk.marks, first, baskets)
        filled = bits_of(baskets)
        while filled:
            word = first + lowest_bit(filled)
            desk.places[size], size = 64 * word + lowest_bit(desk.marks[word]), size + 1
            desk.marks[word] &= desk.marks[word] - 1
            filled &= filled - (desk.marks[word] == 0)
    return size


@step
def customers_of(census: Census, desk: Desk, baskets: int) -> tuple[int, int]:
    """The listed baskets' distinct customers, and how many of them have none."""
    met, customers, blanks = desk.met, 0, 0
    met[len(met) - 1] = tick = met[len(met) - 1] + 1
    for at in range(baskets):
        owner = census.owners[census.tids[desk.places[at]]]
        if owner < 0:
            blanks += 1
        else:
            customers, met[owner] = customers + (met[owner] != tick), tick
    return customers, blanks


@step
def is_in_enough(census: Census, desk: Desk, baskets: int, item: int, enough: int) -> bool:
    """Whether so many of the listed baskets hold the item. A few misses mostly settle it."""
    theirs, slot = census.places[census.heads[item] : census.heads[item + 1]], census.slots[item]
    words, spare, at = desk.marks if slot < 0 else census.bits[slot], baskets - enough, 0
    mark(desk.marks, theirs[: len(theirs) * (slot < 0)])
    while spare >= 0 and at < baskets:
        spare -= 1 - (words[desk.places[at] >> 6] >> (desk.places[at] & 63) & 1)
        at += 1
    _unmark(desk.marks, theirs[: len(theirs) * (slot < 0)])
    return spare >= 0


@step
def holding(census: Census, items: Array, word: int) -> Lanes:
    """A vector of the baskets that hold all the items, which must have bits."""
    baskets = load(census.bits[census.slots[items[0]]], word)
    for at in range(1, len(items)):
        baskets = baskets & load(census.bits[census.slots[items[at]]], word)
    return baskets


@step
def _rarest(census: Census, items: Array) -> int:
    """One without bits, if there is any."""
    rarest, least = 0, 1 << 62
    for at in range(len(items)):
        item = items[at]
        weight = census.heads[item + 1] - census.heads[item] + ((census.slots[item] >= 0) << 32)
        if weight < least:
            rarest, least = item, weight
    return rarest


@step
def _sift(census: Census, desk: Desk, items: Array, rarest: int) -> int:
    """List those of the rarest item's places that the other items have too."""
    places = census.places[census.heads[rarest] : census.heads[rarest + 1]]
    for at in range(len(places) if len(items) == 1 else 0):
        desk.places[at] = places[at]
    for at in range(len(items)):
        item = items[at]
        if item != rarest and census.slots[item] >= 0:
            places = desk.places[: _keep_marked(census.bits[census.slots[item]], places, desk.places)]
        elif item != rarest and len(places):
            theirs = census.places[census.heads[item] : census.heads[item + 1]]
            mark(desk.marks, theirs)
            places = desk.places[: _keep_marked(desk.marks, places, desk.places)]
            _unmark(desk.marks, theirs)
    return len(places)


@step
def _keep_marked(words: Array, places: Array, out: Array) -> int:
    kept = 0
    for at in range(len(places)):
        out[kept] = place = places[at]
        kept += words[place >> 6] >> (place & 63) & 1
    return kept


@step
def _count_places(census: Census, places: Array, counts: Array) -> None:
    for at in range(len(places)):
        counts[census.bands[places[at] >> 6]] += 1
