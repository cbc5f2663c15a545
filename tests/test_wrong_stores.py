"""Input that could pass for other data gives the right store, or an error that names the option which settles it."""

import os
import subprocess
import sys
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse

import bitmine
from tests.test_csv import baskets_in

LINES = {"basket": "order", "item": "item"}
BASKETS, ONEHOT, TABLE, FIMI = ({"layout": layout} for layout in ("baskets", "onehot", "table", "fimi"))
NUMBERED = "".join(f"{row},tea{',jam' * (row % 2)}\n" for row in range(1, 11))
COUNTED = "2,tea,jam\n1,tea\n" * 5
AGES = "age,hue\n" + "".join(f"{age},red\n" for age in range(60))


def spelled(store):
    return " | ".join(" ".join(map(str, basket)) for basket in baskets_in(store))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ('order,item,"unit\nprice"\n1,tea,2\n2,jam,3\n3,oats,4', LINES, "tea | jam | oats"),
        ('"Sales\nof May"\norder,item\n1,tea\n2,jam', LINES, "tea | jam"),
        ("order,item\n1,tea\n\ufefforder,item\n2,jam\n", LINES, "tea | jam"),
        ('\ufeff"order","item"\n1,tea\n\ufeff"ORDER","ITEM"\n2,jam\n', LINES, "tea | jam"),
        ("tea,jam\n1,0\n\ufefftea,jam\n0,1\n", ONEHOT, "tea | jam"),
        ("hue,size\nred,s\n\ufeffhue,size\nred,l\n", {**TABLE, "header": True}, "hue=red size=s | hue=red size=l"),
        ("tea\n\ufeffjam\n", BASKETS, "tea | jam"),
        ("1 2\n\ufeff2 3\n", FIMI, "1 2 | 2 3"),
        ("tea,jam\nx,x\n,\nx,", ONEHOT, "jam tea |  | tea"),
        ("tea,jam\nx,x\n\nx,\n,\n", ONEHOT, "jam tea | tea"),
        ("tea,jam\n1,1\n,\n1,0", ONEHOT, "jam tea | tea"),
        ("id,tea,jam\n1,x,x\n,,\n2,,", {**ONEHOT, "basket": "id"}, "jam tea | "),
        ("tea,jam\n1.00,0E+00\n", ONEHOT, "tea"),
        ("0,1\n0,1\n1,1\n", ONEHOT, "1 | 0 1"),
        ("note,tea,jam\nhi,2,0\nho,-1,0.5\n", {"quantities": True, "ignore": ["note"]}, "tea | jam"),
        (
            'id,c\n1,"tea,jam"\n2,"jam, oats"',
            {"basket": "id", "item": "c", "item_separator": ","},
            "jam tea | jam oats",
        ),
        ('id,c\n1,"[\'tea\', \'jam\']"\n2,[]\n3,"[""a""]"', {"item": "c", "item_separator": "list"}, "jam tea |  | a"),
        ('id,c\n1,"a,b"\n2,"c,d"', {"basket": "id", "item": "c", "item_separator": ""}, "a,b | c,d"),
        ('"tea,jam"\n"jam,oats"', {"item_separator": ","}, "jam tea | jam oats"),
        ("1,7,15\n2,7\n3,15,9,7\n4,9", {**BASKETS, "basket": 1}, "7 15 | 7 | 7 9 15 | 9"),
        ("2,tea,jam\n1,oats\n2,jam,oats", {**BASKETS, "ignore": [1]}, "jam tea | oats | jam oats"),
        ("id,items\nB,tea,jam\nA,oats\n", {**BASKETS, "basket": "id"}, "oats | jam tea"),
        (",0,1\n0,tea,jam\n1,oats,\n", {**BASKETS, "header": True}, "jam tea | oats"),
        ("1,2,3\n2,3\n", BASKETS, "1 2 3 | 2 3"),
        ("0,1\ntea,jam", {**BASKETS, "header": False}, "0 1 | jam tea"),
        ("7,x,a\n1,x,b\n2,x,a\n", {**TABLE, "ignore": [1]}, "2=x 3=a | 2=x 3=b | 2=x 3=a"),
        ("# two baskets\n% x\n1 2\n2 3", FIMI, "1 2 | 2 3"),
        ("#tea #jam\n", FIMI, "#jam #tea"),
        ("#tea #jam\n1 2\noats\n", FIMI, "#jam #tea | 1 2 | oats"),
        ("1 3 4:9:1 3 5\n2:4:4\n", FIMI, "1 3 4 | 2"),
        ("12:30:45\n", FIMI, "12:30:45"),
        ("1 -1 2 3 -1 -2\n", {**BASKETS, "separator": " "}, "-2 -1 1 2 3"),
    ],
)
def test_the_right_store(write, text, options, expected):
    assert spelled(bitmine.read(write(text), **options)) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("order,item\n1,tea\nitem,order\njam,2\n", LINES, "second header"),
        ("5,7\n1,2\n", {"basket": 1, "item": 2}, "set `header`"),
        ('order,item\n1,"tea,jam"\n2,"jam,oats"', LINES, "`item_separator`"),
        ("order,item\n1,['tea']\n2,\"['tea', 'jam']\"", LINES, "`item_separator`"),
        ("order,item\n1,['tea' 'jam']\n", {**LINES, "item_separator": "list"}, "not a JSON or Python list"),
        ('"tea,jam"\n"jam,oats"', BASKETS, "`item_separator`"),
        (NUMBERED, BASKETS, "numbers the rows.*`basket` or `ignore`"),
        (COUNTED, BASKETS, "counts the cells.*`basket` or `ignore`"),
        ("0,1,2\ntea,jam,oats", BASKETS, "set `header`"),
        ("Item1,Item2\ntea,jam\noats", BASKETS, "set `header`"),
        ("1 -1 2 3 -1 -2", FIMI, "sequences"),
        (AGES, TABLE, "'age' has 60 different numbers.*`bins`.*`ignore`"),
        ("price\n" + "".join(f"{n % 60}.5\n" for n in range(600)), {**TABLE, "header": True}, "`bins`"),
        (AGES + "old,red\n", TABLE, "`bins`"),
        (AGES + "old,red\n", {"bins": 2}, "'old' in the column 'age' is not a number"),
        ("hue\nred\n", {"bins": 2}, "no numeric column"),
        ("hue\nred\n", {"bins": {"hue": 2}}, "'red' in the column 'hue' is not a number"),
        (AGES, {"bins": {"age": [5, 1]}}, "ascending numbers"),
        (AGES, {"bins": 2, "ignore": ["height"]}, "unknown column 'height'"),
        ("order,item\n1,tea\n", {**LINES, "ignore": []}, "`ignore` doesn't apply"),
        ("order,item\n1,tea\n", {**LINES, "dayfirst": True}, "`dayfirst` doesn't apply"),
        ("order,item\n1,tea\n", {**LINES, "table": "a"}, "`table` doesn't apply"),
        ("tea\n1\n", {**ONEHOT, "value": "tea"}, "`value` doesn't apply"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_doubt_is_an_error(write, text, options, message):
    with pytest.raises(bitmine.BitmineError, match=message):
        bitmine.read(write(text), **options)


def test_an_empty_ignore_takes_every_column(write, cli):
    assert len(bitmine.read(write(NUMBERED), ignore=[], **BASKETS).items) == 12
    assert "12 items" in cli("info", write(NUMBERED), "--layout", "baskets", "--ignore", "").err
    with pytest.raises(bitmine.DataError, match="numbers the rows"):
        bitmine.read(pd.DataFrame({"id": range(10), "first": "tea"}), **BASKETS)


def test_the_summary_shows_the_first_basket_and_counts_blank_ones(write, capfd):
    bitmine.read(write("itemList\ntea,jam"), **BASKETS)
    assert "first basket: 'itemList'" in capfd.readouterr().err
    bitmine.read(write("tea,jam\nx,x\n,\nx,"), **ONEHOT)
    assert "3 baskets (1 empty" in capfd.readouterr().err


def test_bins(write, cli, tmp_path):
    store = bitmine.read(write(AGES), bins=3)
    assert store.items == ("age=(-inf, 20)", "age=[20, 40)", "age=[40, inf)", "hue=red")
    assert (store.counts.tolist(), store.edges) == ([20, 20, 20, 60], {"age": [20, 40]})
    assert bitmine.read(write(AGES), bins=store.edges) == store
    assert len(bitmine.read(write(AGES), bins={"age": None}).items) == 61
    assert bitmine.read(write(AGES), ignore="age", **TABLE).items == ("hue=red",)
    tied = bitmine.read(pd.DataFrame({"n": [1, 1, 1, 1, 1, 2.5, None]}), bins=6)
    assert (tied.items, tied.counts.tolist()) == (("n=(-inf, 2.5)", "n=[2.5, inf)"), [5, 1])
    assert cli("build", write(AGES), "--bins", "age=20,40", "-o", tmp_path / "store").status == 0
    assert bitmine.read(tmp_path / "store").edges == store.edges
    halves = [write("age\n1\n2\n", "a.csv"), write("age\n3\n4\n", "b.csv")]
    assert bitmine.read(halves, bins=2, header=True).edges == {"age": [3]}


def test_an_append_is_cut_at_the_stores_edges(write):
    store, more = bitmine.read(write(AGES), bins=3), pd.DataFrame({"age": [99], "hue": ["red"]})
    assert store.append(more, bins=store.edges).count("age=[40, inf)") == 21
    assert store.append(more, **TABLE).count("age=[40, inf)") == 21
    with pytest.raises(bitmine.OptionError, match="needs edges"):
        store.append(more, bins=3)
    with pytest.raises(bitmine.DataError, match="own edges"):
        store.append(more, bins={"age": [50]})


def test_a_frames_index_is_left_out_unless_it_is_named(tmp_path):
    for index in (pd.Index([5, 9]), pd.Index([5, 9], name="row")):
        frame = pd.DataFrame({"item": ["tea", "jam"], "top": ["A", "B"]}, index=index)
        frame.to_parquet(tmp_path / "a.parquet")
        table = pa.Table.from_pandas(frame)
        for source in (frame, tmp_path / "a.parquet", table):
            assert spelled(bitmine.read(source, **TABLE)) == "item=tea top=A | item=jam top=B"
            assert bitmine.read_tree(source).levels == ("top",)
    for source in (frame, tmp_path / "a.parquet", table, table.to_reader()):
        assert bitmine.read(source, basket="row", item="item").baskets("jam") == [9]


@pytest.mark.parametrize("kind", [pa.timestamp("ns", "Europe/Paris"), pa.timestamp("ns"), pa.time64("ns")], ids=str)
def test_ids_that_differ_by_a_nanosecond(tmp_path, kind):
    table = pa.table({"order": pa.array([10**12, 10**12 + 1], kind), "item": ["tea", "jam"]})
    pq.write_table(table, tmp_path / "a.parquet")
    for source in (table, table.to_reader(), pl.from_arrow(table)):
        assert spelled(bitmine.read(source, **LINES)) == "tea | jam"
    if duckdb.__version__ < "2" and kind != pa.timestamp("ns"):
        with pytest.raises(bitmine.DataError, match="would round"):
            bitmine.read(tmp_path / "a.parquet", **LINES)
    else:
        assert spelled(bitmine.read(tmp_path / "a.parquet", **LINES)) == "tea | jam"


def test_times_as_ids_do_not_depend_on_their_unit(tmp_path):
    times = pd.to_datetime(["2026-01-01 00:00:00.00", "2026-01-01 10:00:00.00", "2026-01-01 10:00:00.25"])
    frame = pd.DataFrame({"order": times.as_unit("ns"), "item": "tea"})
    frame.to_parquet(tmp_path / "a.parquet")
    assert bitmine.read(tmp_path / "a.parquet", **LINES) == bitmine.read(frame, **LINES)


def test_ids_too_wide_to_tell_apart(tmp_path):
    table = pa.table({"order": pa.array([Decimal(10**40), Decimal(10**40 + 1)], pa.decimal256(41)), "item": [1, 2]})
    pq.write_table(table, tmp_path / "a.parquet")
    assert len(bitmine.read(table, **LINES)) == 2
    for source in (tmp_path / "a.parquet", table.to_reader()):
        with pytest.raises(bitmine.DataError, match=r"too many digits|Decimal"):
            bitmine.read(source, **LINES)


def test_the_machines_zone_has_no_say(tmp_path):
    table = pa.table({"order": pa.array([10**15], pa.timestamp("us", "UTC")), "item": [1], "t": ["2026-01-01T00:00Z"]})
    pq.write_table(table, tmp_path / "a.parquet")
    script = "import bitmine; print(bitmine.read('a.parquet', basket='order', item='item', attributes='t').fingerprint)"
    command = [sys.executable, "-c", script]
    zones = ("Asia/Tokyo", "America/Lima")
    assert len({subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "TZ": zone}) for zone in zones}) == 1


@pytest.mark.parametrize(
    "baskets", [[[1, 2], [True, 3]], [[True], [2]], [["a", 0], [np.False_]], [[1]] * (1 << 14) + [[True]]]
)
def test_true_is_not_item_1(baskets):
    lines = pd.DataFrame([(at, item) for at, basket in enumerate(baskets) for item in basket], dtype=object)
    for source, options in ((baskets, {}), (lines, {"basket": 0, "item": 1})):
        with pytest.raises(bitmine.DataError, match="True or False"):
            bitmine.read(source, **options)


def test_odd_columns_work_or_give_our_error():
    frame = pl.DataFrame({"order": [1, 2], "item": pl.Series(["tea", 7], dtype=pl.Object)})
    assert bitmine.read(frame, **LINES).items == ("7", "tea")
    with pytest.raises(bitmine.DataError, match="'item' must hold text or numbers"):
        bitmine.read(frame.with_columns(item=pl.Series([object(), 1], dtype=pl.Object)), **LINES)
    with pytest.raises(bitmine.DataError, match="give a matrix"):
        bitmine.read(scipy.sparse.coo_array(np.array([1, 0, 1])))
    for kind in (pd.SparseDtype(object, pd.NA), pd.SparseDtype(object, 0), pd.SparseDtype(float, pd.NA)):
        sparse = pd.DataFrame({"tea": pd.arrays.SparseArray([1, None, 0], dtype=kind)})
        assert spelled(bitmine.read(sparse, **ONEHOT)) == "tea |  | "


@pytest.mark.parametrize(
    "rows", ["red\t1\t'a b'\n'dark red' ? x", "red, 1, \"a b\", {2} % a weight\n{0 'dark red', 1 ?, 2 x}, {3}"]
)
def test_arff_as_weka_reads_it(write, rows):
    head = "@RELATION 'a b'\n@attribute hue{red 'dark red'}\n"
    head += "@ATTRIBUTE\tn\tREAL [0,9]\n@attribute 'it\\'s' string\n@DATA\n"
    assert spelled(bitmine.read(write(head + rows, "a.arff"))) == "hue=red it's=a b n=1 | hue=dark red it's=x"
