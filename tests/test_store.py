import errno
import os
import subprocess
import sys
from datetime import datetime, time
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from bitmine.store import format as store_format
from tests.helpers import DATASETS, ROOT, letters, small_baskets

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format-{version}.bitmine") for version in (1, 2))
SAMPLE_LINES = [("b", 2, "tea", "x"), ("a", 1, "007", "y"), ("a", 1, "tea", None), ("a", 2, 'é,"', None)]


def from_lines(lines):
    return bitmine.read(pd.DataFrame(lines, columns=list("bic"), dtype=object), basket="b", item="i", customer="c")


def sample():
    frame = pd.DataFrame(SAMPLE_LINES, columns=["shop", "day", "item", "customer"])
    return bitmine.read(frame, basket=["shop", "day"], item="item", customer="customer").append([["tea"], []])


def described():
    text = """order,item,who,title,sales,shop,time,clock,tip
1,tea,ann,Green tea,1.5,North,2026-01-02 09:30:00,09:30,0.5
1,tea,ann,Green tea,2,North,2026-01-02 09:00:00,09:00,0.5
1,jam,ann,,3,,,,
2,tea,,,1.25,,2026-02-03,,
"""
    columns = {"customer": "who", "name": "title", "value": "sales", "attributes": ["shop", "time", "clock", "tip"]}
    return bitmine.read(StringIO(text), basket="order", item="item", **columns)


def test_what_a_store_answers():
    store = from_lines([("o2", "tea", 1), ("o1", "tea", 2), ("o1", "jam", 2), ("o1", "jam", 2)])
    assert (len(store), store.items) == (2, ("jam", "tea"))
    assert (store.count(["tea"]), store.count(["tea", "jam"]), store.count([])) == (2, 1, 2)
    assert list(store.tidset("jam")) == [0]
    assert (store.baskets(["tea"]), store.customers(["tea"])) == (["o1", "o2"], 2)


@given(small_baskets)
def test_a_saved_store_opens_equal(tmp_path, baskets):
    store = bitmine.read(baskets)
    store.save(tmp_path / "store")
    opened = bitmine.read(tmp_path / "store")
    assert opened == store
    assert all(
        opened.baskets(item) == [at for at, basket in enumerate(baskets) if item in basket] for item in store.items
    )


def test_format_1_opens_whole_and_can_be_appended_to():
    store = bitmine.read(FORMAT_1)
    assert (len(store), store.items) == (5, ("007", "tea", 'é,"'))
    assert store.baskets("tea") == [("a", 1), ("b", 2), 0]
    assert store.customers("tea") == 2
    assert store == sample()
    assert store.append([["jam"]]) == sample().append([["jam"]])


def test_format_2_is_pinned(tmp_path):
    store = bitmine.read(FORMAT_2)
    assert (len(store), store.items, store.names) == (2, ("jam", "tea"), {"tea": "Green tea"})
    assert (store.values.tolist(), store.customers("tea")) == ([3, 3.5, 1.25], 1)
    assert store.attributes.to_pydict() == {
        "shop": ["North", None],
        "time": [datetime(2026, 1, 2, 9), datetime(2026, 2, 3)],
        "clock": [time(9), None],
        "tip": [0.5, None],
    }
    described().save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == FORMAT_2.read_bytes()


def test_an_unknown_section_is_passed_over(write):
    sections = {"later": b"odd", **store_format.decode(FORMAT_2.read_bytes(), "store")}
    assert bitmine.read(write(b"".join(store_format.encode(sections)), "store")) == described()


@pytest.mark.parametrize("path", [FORMAT_1, FORMAT_2], ids=["1", "2"])
def test_no_flipped_bit_or_truncation_is_ever_opened(write, path):
    whole = path.read_bytes()
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :] for at in range(len(whole)) for bit in range(8)
    )
    for damaged in (*flipped, *(whole[:size] for size in range(len(whole))), whole + b"\0"):
        with pytest.raises(bitmine.DataError, match=r"damaged|format"):
            bitmine.read(write(damaged, "store.bitmine"))


def test_a_newer_format_is_refused_by_name(write):
    whole = FORMAT_2.read_bytes()
    with pytest.raises(bitmine.DataError, match=r"store format 3.*upgrade"):
        bitmine.read(write(whole[:8] + b"\3" + whole[9:], "store"))


def test_a_saved_store_lists_the_members_of_every_kind_of_bitmap(tmp_path):
    size, draw = 200_000, np.random.default_rng(0)
    tidsets = [np.sort(draw.choice(size, count, replace=False)) for count in (1, 3, 256, 257, 90_000, 2, 40)]
    tidsets.insert(2, np.arange(70_000, 70_050))  # a run, which also puts later bitmaps at odd offsets
    rows, columns = np.concatenate(tidsets), np.arange(len(tidsets)).repeat(list(map(len, tidsets)))
    bitmine.read(scipy.sparse.coo_array((np.ones(len(rows)), (rows, columns)), (size, 8))).save(tmp_path / "store")
    assert np.array_equal(bitmine.read(tmp_path / "store").all_tids(), rows)


labels = st.integers(0, 12) | st.sampled_from(["a", "b", "3"])


@given(st.lists(st.tuples(labels, labels), min_size=2, max_size=20), st.data())
def test_append_equals_a_rebuild(pairs, data):
    lines = [(basket, item, data.draw(st.sampled_from([None, len(str(basket))]))) for basket, item in pairs]
    cut = data.draw(st.integers(1, len(lines) - 1))
    assert from_lines(lines[:cut]).append(from_lines(lines[cut:])) == from_lines(lines)


@given(small_baskets, small_baskets)
def test_baskets_without_ids_append_as_new(first, second):
    assert bitmine.read(first).append(second) == bitmine.read(first + second)


def test_append_joins_keys_of_several_columns_and_leaves_the_old_store():
    old, more = sample(), pd.DataFrame({"s": ["a", "c"], "d": [1, 1], "i": ["jam", "jam"]})
    new = old.append(more, basket=["s", "d"], item="i")
    assert (len(old), len(new), new.baskets(["jam", "tea"])) == (5, 6, [("a", 1)])
    with pytest.raises(bitmine.DataError, match="different numbers of columns"):
        old.append(more, basket="s", item="i")


def test_a_basket_has_one_customer():
    with pytest.raises(bitmine.DataError, match="basket 1 has two customers, 'x' and 'y'"):
        from_lines([(1, "tea", "x"), (1, "jam", "y")])


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    bitmine.read(letters("ab")).save(tmp_path / "store")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(bitmine.DataError, match="No space left"):
        sample().save(tmp_path / "store")
    assert bitmine.read(tmp_path / "store").items == ("a", "b")
    assert os.listdir(tmp_path) == ["store"]


def test_a_kill_during_a_write_leaves_the_old_file(tmp_path):
    bitmine.read(letters("ab")).save(tmp_path / "store")
    script = "import bitmine, os, sys; os.fsync = lambda _: os._exit(9); bitmine.read([[1]]).save(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "store"]).returncode == 9
    assert bitmine.read(tmp_path / "store").items == ("a", "b")


def test_a_private_store_stays_private(tmp_path):
    (tmp_path / "store").touch(0o600)
    sample().save(tmp_path / "store")
    assert (tmp_path / "store").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("limit", ["BASKETS", "LINES", "ITEMS", "LABEL_LENGTH"])
def test_limits_are_refusals(monkeypatch, limit):
    monkeypatch.setattr(f"bitmine.readers.lines.MAX_{limit}", 2)
    with pytest.raises(bitmine.DataError, match="limit"):
        bitmine.read([["tea"], ["jam"], ["oat"]])


def test_the_converter_and_the_shop_script(tmp_path):
    subprocess.run([sys.executable, ROOT / "tools" / "convert.py", DATASETS, tmp_path], check=True)
    assert bitmine.read(tmp_path / "wu.bitmine") == bitmine.read(DATASETS / "wu.dat", layout="fimi")
    subprocess.run([sys.executable, ROOT / "tools" / "make_shop.py", tmp_path], check=True)
    for name in ("shop-orders.csv", "shop-products.csv"):
        assert (tmp_path / name).read_bytes() == (DATASETS / name).read_bytes()
