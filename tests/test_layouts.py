"""The same baskets give the same store through every layout and interface."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

import bitmine
from tests.helpers import BITMINE, as_dict

WORDS = ["007", "7", "NA", "a,b", "=1+1", "[red]", "<b>", 'say "hi"', "#1", "it's", "é"]
baskets_of = lambda labels: st.lists(st.sets(st.sampled_from(labels), min_size=1), min_size=1, max_size=6)  # noqa: E731
any_baskets = baskets_of([0, 5, 12, 9_000_000_000]) | baskets_of(WORDS).map(lambda baskets: [*baskets, {"NA"}])


def contents(store):
    return len(store), {item: store.baskets(item) for item in store.items}


def interfaces(frame, folder):
    """The frame in memory, and in every kind of file."""
    yield from (frame, pl.from_pandas(frame), pl.from_pandas(frame).lazy(), pa.Table.from_pandas(frame))
    for name, separator in {"a.csv": ",", "a.tsv": "\t", "a.csv.gz": ";", "a.csv.zst": "|"}.items():
        with xopen(folder / name, "wt", threads=0, encoding="utf-8") as file:
            file.write(frame.to_csv(index=False, sep=separator))
        yield folder / name
    frame.to_parquet(folder / "a[1].parquet")
    yield folder / "a[1].parquet"
    yield io.StringIO(frame.to_csv(index=False))
    if not any(str(cell).startswith("=") for cell in [*frame.columns, *frame.to_numpy().ravel()]):
        frame.to_excel(folder / "a.xlsx", index=False)
        yield folder / "a.xlsx"


@settings(max_examples=15)
@given(any_baskets, st.randoms())
def test_order_lines(tmp_path, baskets, random):
    lines = [(at, item) for at, basket in enumerate(baskets) for item in basket]
    frame = pd.DataFrame(random.sample(lines * 2, 2 * len(lines)), columns=["order", "item"])
    stores = [bitmine.read(source, basket="order", item="item") for source in interfaces(frame, tmp_path)]
    assert contents(stores[0]) == contents(bitmine.read(baskets))
    assert all(store == stores[0] for store in stores)


@settings(max_examples=15)
@given(any_baskets, st.sampled_from([bool, int]))
def test_one_hot(tmp_path, baskets, kind):
    expected = bitmine.read(baskets)
    matrix = np.array([[item in basket for item in expected.items] for basket in baskets], kind)
    frame = pd.DataFrame(matrix, columns=expected.items)
    for source in (matrix, scipy.sparse.csr_array(matrix), scipy.sparse.csc_matrix(matrix)):
        assert bitmine.read(source, columns=expected.items) == expected
    assert bitmine.read(frame.astype(pd.SparseDtype(kind, kind(0))), layout="onehot") == expected
    assert bitmine.read(frame.astype(bool)) == expected
    if isinstance(expected.items[0], str) and len(expected.items) > 1:
        assert all(bitmine.read(source, layout="onehot") == expected for source in interfaces(frame, tmp_path))


@settings(max_examples=15)
@given(any_baskets)
def test_a_basket_to_a_row(tmp_path, baskets):
    expected, rows = bitmine.read(baskets), list(map(sorted, baskets))
    padded, lists = (
        pd.DataFrame([[*row, *[None] * (12 - len(row))] for row in rows], dtype=object),
        pd.DataFrame({"items": rows}),
    )
    padded.to_csv(tmp_path / "rows.csv", index=False, header=False)
    lists.to_parquet(tmp_path / "lists.parquet")
    assert bitmine.read(tmp_path / "rows.csv", layout="baskets") == bitmine.read(padded, layout="baskets") == expected
    for source in (lists, pl.from_pandas(lists), pa.Table.from_pandas(lists), tmp_path / "lists.parquet"):
        assert bitmine.read(source, layout="baskets", item="items") == expected
    for source in (lists["items"], pl.Series(rows), pa.array(rows), iter(rows), map(np.array, rows)):
        assert bitmine.read(source) == expected


@given(baskets_of([0, 5, 12, 9_000_000_000]) | baskets_of([-3, 4, 10**30]), st.sampled_from([" ", "\t", "  "]))
def test_fimi(write, baskets, space):
    text = "".join(space.join(map(str, basket)) + "\n" for basket in baskets)
    assert bitmine.read(write(text, "a.dat")) == bitmine.read(io.BytesIO(text.encode())) == bitmine.read(baskets)


def test_categorical_tables(tmp_path, write):
    expected = bitmine.read([["colour=red", "size=1"], ["colour=dark red"], ["colour=red", "size=2"]])
    frame = pd.DataFrame({"colour": ["red", "dark red", "red"], "size": pd.array([1, None, 2])})
    assert all(bitmine.read(source, layout="table") == expected for source in interfaces(frame, tmp_path))
    arff = "% a remark\n@relation r\n@attribute colour {red,'dark red'} % why\n@attribute size numeric\n@data\n"
    assert bitmine.read(write(arff + "red,1\n'dark red',?\n{1 2}\n", "a.arff")) == expected
    assert bitmine.read(write("x,y\nx,?\nz,y\n"), layout="table").items == ("1=x", "1=z", "2=y")


def test_ids_and_customers_beside_one_hot_columns(write):
    path = write("id,who,tea,jam\nB,x,yes,no\nA,y,yes,YES\n")
    store = bitmine.read(path, layout="onehot", basket="id", customer="who")
    assert (store.baskets("jam"), store.customers("tea")) == (["A"], 2)


def test_spmf_names(write, cli):
    path = write("@CONVERTED_FROM_TEXT\n@ITEM=1=apple pie\n@ITEM=2=tea\n# a remark\n1 2\n1 2\n", "a.txt")
    assert (bitmine.read(path).items, bitmine.read(path).names) == ((1, 2), {1: "apple pie", 2: "tea"})
    cli("build", path, "-o", path.with_name("store"))
    assert "apple pie, tea" in cli("maximal", path.with_name("store"), "--min-count", 2, "--format", "table").out


def test_a_basket_split_over_files(write):
    paths = [write("b,i\n1,a\n2,a\n", "one.csv"), write("I;B\nb;1\n", "two.csv")]
    store = bitmine.read(paths, basket="b", item="i")
    assert (len(store), store.baskets(["a", "b"])) == (2, [1])


def test_a_key_of_two_columns(write):
    store = bitmine.read(
        write("who,day,i\n1,mo,a\n1,tu,a\n1,mo,b\n2,mo,b\n"), basket=["who", "day"], item="i", customer="who"
    )
    assert (len(store), store.baskets(["a", "b"]), store.customers("b")) == (3, [(1, "mo")], 2)


def test_blanks_are_no_items():
    baskets = [["a", float("nan")], ["a", "b", None, ""], [pd.NA]]
    assert as_dict(bitmine.frequent(baskets, min_count=1, max_len=1)) == {("a",): 2, ("b",): 1}


def test_labels_are_all_ints_or_all_text(write):
    assert bitmine.read([[7.0, np.int8(10)]]).items == (7, 10)
    assert bitmine.read([[7, 10, "a"]]).items == ("10", "7", "a")
    assert bitmine.read([["7", " a"]]).items == (" a", "7")
    assert bitmine.read(write("007 7\n", "a.dat")).items == ("007", "7")
    assert bitmine.read([[7]]).append([["a", "7"]]).count("7") == 2


@pytest.mark.parametrize("late", [3, 2**32, -1, 7.0, None, "7", "tea", np.int8(3)])
def test_item_numbers_go_with_any_later_label(late):
    baskets = [[7, 10**9], (0, 7)] * 9000 + [[7, late]]
    lines = pd.DataFrame([(at, item) for at, basket in enumerate(baskets) for item in basket], dtype=object)
    assert contents(bitmine.read(baskets)) == contents(bitmine.read(lines, basket=0, item=1))


def test_standard_input():
    command = [*BITMINE, "maximal", "-", "--min-count", "2", "--format", "fimi"]
    assert subprocess.run(command, input=b"1 2 \r\n1\t2\n\n", capture_output=True).stdout == b"1 2 (2)\n"
    lines = subprocess.run([*command, "--basket", "b", "--item", "i"], input=b"b,i\n1,x\n2,x\n", capture_output=True)
    assert lines.stdout == b"x (2)\n"


def test_files_need_no_table_library(tmp_path, write):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "pyarrow", "scipy"]))
import bitmine
assert not {{"numpy", "numba", "duckdb"}} & set(sys.modules)
found = bitmine.maximal(bitmine.read({str(write("b,i" + chr(10) + "1,x"))!r}, basket="b", item="i"), min_count=1)
found.write("found.parquet")
assert bitmine.read("found.parquet", layout="baskets", item="items").items == ("x",)
try:
    found.to_pandas()
except bitmine.BitmineError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "pip install pandas" in done.stdout, done.stderr


@pytest.mark.parametrize("kind", ["category", "string", "Int64", "float64"])
def test_typed_columns(kind):
    frame = pd.DataFrame({"b": [1, 1, 2], "i": pd.Series([3, 4, None], dtype="Int64").astype(kind)})
    for source in (frame, pa.Table.from_pandas(frame), pl.from_pandas(frame)):
        assert list(map(int, bitmine.read(source, basket="b", item="i").items)) == [3, 4]
