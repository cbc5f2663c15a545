"""Data where it lies gives the store that its CSV would."""

import json
import sqlite3
import zipfile
from contextlib import closing

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import bitmine
from tests.helpers import DATASETS

FRAME = pd.read_csv(DATASETS / "shop-orders.csv", nrows=60)
TIMED = FRAME.assign(time=pd.to_datetime(FRAME["time"]))
LINES = {"basket": "order_id", "item": "product_id"}
OPTIONS = {**LINES, "customer": "customer_id", "value": "sales", "attributes": ["shop", "time"], "keep": "sales > 1"}


def saved(name, write):
    def make(folder):
        write(folder / name)
        return folder / name

    return make


def parts(pattern, write):
    def make(folder):
        (folder / "README.txt").write_text("notes")
        (folder / "_SUCCESS").touch()
        for at in range(3):
            write(FRAME[at::3], folder / f"{at}{pattern.lstrip('*') or '.csv'}")
        return folder / pattern

    return make


def sqlite(path=":memory:"):
    connection = sqlite3.connect(path)
    FRAME.to_sql("lines", connection, index=False)
    return connection


def duck(path=":memory:"):
    db = duckdb.connect(path)
    db.from_df(TIMED).create("lines")
    return db


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, frame in (members or {"a": FRAME[:7], "../b": FRAME[7:], "__MACOSX/._a": FRAME[:0]}).items():
            archive.writestr(f"{name}.csv", frame.to_csv(index=False))


SOURCES = {
    "csv folder": parts("", lambda frame, path: frame.to_csv(path, index=False)),
    "csv pattern": parts("*.csv.gz", lambda frame, path: frame.to_csv(path, index=False)),
    "parquet pattern": parts("*.parquet", pd.DataFrame.to_parquet),
    "partitioned parquet": saved("lines", lambda path: TIMED.to_parquet(path, partition_cols=["shop"])),
    "json": saved("a.json", lambda path: FRAME.to_json(path, orient="records", indent=2)),
    "json by columns": saved("a.json", FRAME.to_json),
    "json split": saved("a.json", lambda path: FRAME.to_json(path, orient="split")),
    "json wrapped": saved("a", lambda path: path.write_text(json.dumps({"n": 1, "rows": FRAME.to_dict("records")}))),
    "json lines": saved("a.jsonl.gz", lambda path: FRAME.to_json(path, orient="records", lines=True)),
    "zip": saved("a.zip", zipped),
    "sqlite": saved("a?.db", lambda path: sqlite(path).close()),
    "duckdb": saved("a.db", lambda path: duck(path).close()),
    "feather": saved("a.feather", TIMED.to_feather),
    "workbook": saved("a.xlsx", lambda path: TIMED.to_excel(path, index=False)),
    "sqlite cursor": lambda _: sqlite().execute("SELECT * FROM lines"),
    "sqlite connection": lambda _: sqlite(),
    "duckdb cursor": lambda _: duck().execute("FROM lines"),
    "duckdb relation": lambda _: duckdb.from_df(TIMED),
    "arrow stream": lambda _: pa.Table.from_pandas(TIMED).to_reader(7),
    "arrow batches": lambda _: pa.Table.from_pandas(TIMED).to_batches(7),
    "arrow table": lambda _: pa.Table.from_pandas(TIMED),
    "pandas with a zone": lambda _: TIMED.assign(time=TIMED["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "chunks": lambda _: pd.read_csv(DATASETS / "shop-orders.csv", nrows=60, chunksize=2),
    "frames": lambda _: [FRAME[:9], pl.from_pandas(TIMED[9:].iloc[:, ::-1])],
    "lazy polars": lambda _: pl.from_pandas(TIMED).lazy(),
    "dask": lambda _: dd.from_pandas(TIMED, npartitions=3),
    "records": lambda _: FRAME.to_dict("records"),
    "numpy": lambda _: TIMED.to_records(index=False),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_order_lines(tmp_path, write, kind):
    (tmp_path / "data").mkdir()
    expected = bitmine.read(write(FRAME.to_csv(index=False)), **OPTIONS)
    assert bitmine.read(SOURCES[kind](tmp_path / "data"), **OPTIONS) == expected


@pytest.mark.parametrize("kind", ["sqlite", "duckdb", "json", "chunks", "dask", "duckdb relation", "sqlite cursor"])
def test_other_layouts_and_none(tmp_path, kind):
    options = {"ignore": ["time", "order_id"], "bins": {"sales": 3}}
    assert bitmine.read(SOURCES[kind](tmp_path), **options) == bitmine.read(FRAME, **options)
    (tmp_path / "again").mkdir()
    with pytest.raises(bitmine.OptionError, match=r"(?s)no obvious layout.*order_id,customer_id"):
        bitmine.read(SOURCES[kind](tmp_path / "again"))


def test_table_chooses_among_several(tmp_path):
    with closing(sqlite(tmp_path / "a.sqlite")) as connection, duck(tmp_path / "a.duckdb") as db:
        connection.execute("CREATE TABLE other (x)")
        db.execute("CREATE TABLE other (x INT)")
    zipped(tmp_path / "a.zip", lines=FRAME, other=FRAME[["shop"]])
    (tmp_path / "a.json").write_text(json.dumps({"lines": FRAME.to_dict("records"), "other": [{"x": 1}]}))
    for path in tmp_path.glob("a.*"):
        assert bitmine.read(path, table="Lines", **LINES) == bitmine.read(FRAME, **LINES)
        with pytest.raises(bitmine.OptionError, match=r"`table`|other.csv"):
            bitmine.read(path, **LINES)
        with pytest.raises(bitmine.OptionError, match="did you mean 'lines'"):
            bitmine.read(path, table="line", **LINES)


def test_a_view_in_a_database_reaches_no_other_file(tmp_path, write):
    with duckdb.connect(tmp_path / "a.duckdb") as db:
        db.execute(f"CREATE VIEW lines AS FROM '{write(FRAME.to_csv())}'")
    with pytest.raises(bitmine.DataError, match="disabled"):
        bitmine.read(tmp_path / "a.duckdb", **LINES)


def test_a_list_column_with_ids_beside_it(tmp_path):
    frame = pd.DataFrame({"id": ["b", "a", "c"], "who": [1, 2, 2], "items": [["tea", "jam"], ["tea"], None]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for source in (
        frame,
        pl.from_pandas(frame),
        pa.Table.from_pandas(frame),
        [frame[:2], frame[2:]],
        *tmp_path.iterdir(),
    ):
        store = bitmine.read(source, basket="id", item="items", customer="who")
        assert (len(store), store.baskets("tea"), store.customers("tea")) == (3, ["a", "b"], 2)


@pytest.mark.parametrize(("name", "text"), [("a.json", "[[1, 2],\n[], [2]]"), ("a.txt", "[1, 2]\n[]\n[2]\n")])
def test_json_baskets(write, name, text):
    assert bitmine.read(write(text, name)) == bitmine.read([[1, 2], [], [2]])


def test_json_text_is_trimmed_and_an_array_may_be_called_lines(write):
    assert bitmine.read(
        write('[\n{"o": 1, "i": " tea"},\n{"o": 2, "i": "tea "}]', "a.jsonl"), basket="o", item="i"
    ).items == ("tea",)


def test_cut_columns_numpy_tables_and_quantities():
    ages = pd.DataFrame({"age": pd.cut([20, 50, np.nan], [0, 30, 99])})
    assert bitmine.read(ages, layout="table").items == ("age=(0, 30]", "age=(30, 99]")
    table = np.array([["red", "s"], ["red", "l"]])
    assert bitmine.read(table, layout="table", columns=["hue", "size"]).items == ("hue=red", "size=l", "size=s")
    assert bitmine.read(table, layout="baskets") == bitmine.read(table.tolist())
    assert bitmine.read(np.array([[1, 7], [1, 8]]), basket=1, item=2).baskets([7, 8]) == [1]
    assert bitmine.read(np.array([[7, 0], [8, 1]]), ignore=[1]) == bitmine.read([[], [2]])
    amounts = np.array([[2, 0], [-1, 0.5], [np.nan, 1]])
    for source in (amounts, scipy.sparse.csr_array(amounts), pd.DataFrame(amounts)):
        assert bitmine.read(source, quantities=True) == bitmine.read([[0], [1], [1]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"order_id": 1},\n{"order_id" 2}]', "line 2: not valid JSON"),
        ("a.jsonl", '{"order_id": 1}\n{"order_id"\n', "line 2: not valid JSON"),
        ("a.json", '{"a": 1}', "JSON object with the keys 'a'"),
        ("a.json", '[{"order_id": 1, "product_id": {"a": 1}}]', "text or a whole number"),
        ("a.db", b"SQLite format 3\0" + bytes(200), "as a SQLite database"),
        ("a.zip", b"PK\3\4" + bytes(200), "can't unpack"),
        ("a.arrow", b"ARROW1\0\0" + bytes(200), "Arrow"),
    ],
    ids=range(7),
)
def test_bad_files_are_named(write, name, content, message):
    with pytest.raises(bitmine.DataError, match=message):
        bitmine.read(write(content, name), **LINES)


def test_frames_with_other_columns_and_a_lazy_frame_that_fails():
    with pytest.raises(bitmine.DataError, match=r"only some .* have 'shop'"):
        bitmine.read([FRAME, FRAME.drop(columns="shop")], **LINES)
    with pytest.raises(bitmine.DataError, match="can't be computed"):
        bitmine.read(pl.from_pandas(FRAME).lazy().with_columns(product_id=pl.col("shop").cast(int)), **LINES)
