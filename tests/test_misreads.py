"""A file as people save it gives the clean file's store, or a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from xopen import xopen

import bitmine

LINES = {"basket": "order", "item": "item"}
CLEAN = {
    "lines": ("order,item,note\n1,tea,x\n1,thé,y\n2,tea,z\n", LINES),
    "baskets": ("tea,thé\ntea\njam,tea,oat\n", {"layout": "baskets"}),
    "onehot": ("tea,thé,jam\n1,1,0\n1,0,0\n0,0,1\n", {"layout": "onehot"}),
    "table": ("kind,size,hue\ntea,s,red\nthé,s,red\ntea,l,red\n", {"layout": "table"}),
}
CHANGES = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "no last line end": lambda text: text[:-1],
    "quotes": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "spaces and quotes": lambda text: "".join('"' + line.replace(",", '", "') + '"\n' for line in text.splitlines()),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "declared separator": lambda text: "sep=;\n" + text.replace(",", ";"),
    "title": lambda text: "Sales of May\n\n" + text,
    "padded title": lambda text: "Sales of May,,\n,,\n" + text,
}


@pytest.mark.parametrize(
    ("layout", "change"),
    [(layout, change) for layout in CLEAN for change in CHANGES if layout != "baskets" or "title" not in change],
)
def test_the_same_store(write, layout, change):
    text, options = CLEAN[layout]
    assert bitmine.read(write(CHANGES[change](text), "b.csv"), **options) == bitmine.read(write(text), **options)


def test_header_case_repeated_headers_and_remarks_that_are_data(write):
    store = bitmine.read(write("ORDER,Item\n1,#1\nORDER,Item\n2,'a\n3,b'\n"), **LINES)
    assert (store.items, store.baskets([])) == (("#1", "'a", "b'"), [1, 2, 3])


def test_a_read_says_what_it_found(write, capfd):
    bitmine.read(write("Title\norder,item\n1,tea\n,\n2,\n,jam\n,oat\n"), **LINES)
    [line] = capfd.readouterr().err.splitlines()
    assert line.endswith(
        "as lines: 1 basket, 1 item; left out 1 row above the header, 1 row empty, 2 rows without a basket, "
        "1 row without an item"
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(write, encoding):
    path = write(CLEAN["lines"][0].encode(encoding))
    with pytest.raises(bitmine.DataError, match=r"not UTF-8.*`encoding`"):
        bitmine.read(path, **LINES)
    assert bitmine.read(path, encoding=encoding, **LINES).items == ("tea", "thé")


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.csv", "order,item\n1,tea\n", {}, r"(?s)no obvious layout.*order,item.*`basket` and `item`.*onehot"),
        ("a.dat", "1 2\ntea 3\n", {}, r"(?s)line 2: 'tea' is not an integer.*`layout`"),
        ("a.txt", "@ITEM=1=a\n1 2:5:3\n", {}, "line 2: '2:5:3' is not an item number"),
        ("a.dat", "\n\n", {}, "no baskets"),
        ("a.csv", "", LINES, "is empty"),
        ("a.csv", "order,item\n", LINES, "no baskets"),
        ("a.csv", "order,items\n1,tea\n", LINES, "unknown column 'item': did you mean 'items'"),
        ("a.csv", "order,item,item\n1,a,b\n", LINES, "2 columns called 'item'"),
        ("a.csv", "order,item\n1,tea\n", {"basket": "order"}, "both a `basket` and an `item`"),
        ("a.csv", "T\norder,item,n\n" + "1,tea,1\n" * 50_000 + "2,jam\n", LINES, "line 50003"),
        ("a.csv", "order,item\n1,tea\n2,jam,big\n", LINES, "line 3"),
        ("a.csv", 'order,item\n1,tea\n2,"jam\n3,oat\n', LINES, "line 3"),
        ("a.csv", 'a,b\n"c,d\ne\n', {"layout": "baskets"}, "line 2.*quotes"),
        ("a.csv", "a,b;c\nd;e,f\n", {"layout": "baskets"}, "set `separator`"),
        ("a.csv", "a,b\n1,0\n1\n", {"layout": "onehot"}, "line 3: 1 cells"),
        ("a.csv", "id,b\n1,0\n7,1\n", {"layout": "onehot"}, "line 3: 7 in the column 'id'.*`basket`"),
        ("a.csv", "a,b,c\nx,b,y\nx,z,y\n", {"layout": "table"}, "header or data: set `header`"),
        ("a.arff", "@relation r\n@attribute a {x}\n@data\nx\ny\n", {}, "line 5"),
        ("a.xlsx", "not a workbook", LINES, "not a readable workbook"),
        ("a.parquet", "not parquet", LINES, "can't read"),
        ("a.dat", "1 2\n", {"separator": ","}, "`separator` doesn't apply"),
        ("a.dat", "1 2\n", {"layout": "rows"}, "unknown layout"),
        ("a.dat", "1 2\n", {"encoding": "klingon"}, "unknown `encoding`"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_files_are_named(write, name, text, options, message):
    with pytest.raises(bitmine.BitmineError, match=message):
        bitmine.read(write(text, name), **options)


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_a_truncated_archive_is_never_half_read(tmp_path, extension):
    path = tmp_path / f"a.csv.{extension}"
    with xopen(path, "wt", threads=0) as file:
        file.write("order,item\n" + "".join(f"{n},{n * n % 9973}\n" for n in range(60_000)))
    assert len(bitmine.read(path, **LINES)) == 60_000
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(bitmine.DataError, match="damaged or truncated"):
        bitmine.read(path, **LINES)


def test_fimi_over_many_chunks_keeps_one_kind_of_label(write):
    store = bitmine.read(write(gzip.compress(b"1 7\n" * 1_200_000 + b"007 7\n"), "a.dat.gz"))
    assert (store.items, store.count("7")) == (("007", "1", "7"), 1_200_001)


def test_a_workbook_with_a_title_and_two_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"note": ["hello"]}).to_excel(book, sheet_name="About")
        lines = pd.DataFrame({"Order": [1, 2], "Item": [7, 8]})
        lines.to_excel(book, sheet_name="Sales", startrow=2, startcol=1, index=False)
        book.sheets["Sales"]["B1"] = "Sales of May"
        book.sheets["Sales"].merge_cells("B4:B5")
    with pytest.raises(bitmine.OptionError, match="'About', 'Sales': choose one with `sheet`"):
        bitmine.read(tmp_path / "a.xlsx", **LINES)
    assert bitmine.read(tmp_path / "a.xlsx", sheet="sales", **LINES).baskets([7, 8]) == [1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["milk", "egg"], "must be a list of items"),
        ([1, 2], "must be a list of items"),
        ([[["a"]]], "text or a whole number"),
        ({"a": [1]}, "can't read a dict"),
        ("missing.dat", "can't read missing.dat: No such file"),
        (pd.DataFrame({"a": [1, 0]}), "no obvious layout"),
        (np.array([[1, 2]]), "column 1 holds 2"),
    ],
    ids=range(7),
)
def test_bad_sources_are_named(source, message):
    with pytest.raises(bitmine.BitmineError, match=message):
        bitmine.read(source)


@pytest.mark.parametrize("other", ["THÉ", "thé.", "the\u0301", "\uff54hé"])
def test_labels_that_look_alike_stay_apart_with_a_warning(other, capfd):
    assert len(bitmine.read([["thé"], [other]]).items) == 2
    assert bitmine.read_tree({1: "thé", 2: other}).score([1, 2]) == 1
    assert capfd.readouterr().err.count("look alike") == 2


def test_a_row_of_totals_gets_a_warning(capfd):
    bitmine.read([["Total"], ["tea"]])
    assert "sums up" not in capfd.readouterr().err
    bitmine.read([["tea"], ["Total"]])
    assert "sums up" in capfd.readouterr().err
