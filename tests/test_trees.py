import json

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from tests import naive
from tests.helpers import ITEMS, as_dict, letters, small_trees, spelled

PATHS = {"x": ("A", "A1"), "y": ("A", "A2"), "z": ("B",)}
LEVELS = "item,top,low\nx,A,A1\ny,A,A2\nz,B,\n"


def paths_of(tree):
    return {item: tree.path(item) for item in PATHS}


@given(small_trees, st.sets(st.sampled_from(ITEMS), min_size=1))
def test_score_is_the_float_nearest_the_fraction(paths, items):
    assert bitmine.read_tree(paths).score(items) == float(naive.score(items, paths))


def test_a_node_is_its_path():
    assert bitmine.read_tree({"x": ["A", "Misc"], "y": ["B", "Misc"]}).score(["x", "y"]) == 1


def test_short_paths_share_an_unnamed_child():
    tree = bitmine.read_tree({"a": ["A"], "b": ["A", None], "c": ["B"], "d": ["A", "A1", "A2"], "e": ["A", "", "A3"]})
    assert (tree.height, tree.score(["a", "b"]), tree.score(["a", "c"])) == (4, 0, 1)
    assert (tree.score(["a", "d"]), tree.score(["a", "e"])) == (1 / 2, 1 / 6)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LEVELS, {}),
        ("x,A,A1\ny,A,A2\nz,B\n", {}),
        ("\ufeffProducts\r\n\r\nItem; Top; Low\r\nx; A; A1\r\n;;\r\ny ;A;A2\r\nz;B;\r\n", {}),
        ("low,price,top,item\nA1,1,A,x\nA2,2,A,y\n,3,B,z\n", {"item": "ITEM", "levels": ["top", "low"]}),
        ("item,where\nx,A > A1\ny,A > A2\nz,B\n", {}),
        ("item,where\nx,A/A1\ny,A/A2\nz,B\n", {"path": "where", "path_separator": "/"}),
        ("child,parent\nx,A1\ny,A2\nz,B\nA1,A\nA2,A\n", {"edges": True}),
        ("A1,A\nA2,A\nA,all\nB,all\nx,A1\ny,A2\nz,B\nall,\n", {"edges": True}),
        (
            "order,item,top,low\n1,x,A,A1\n1,y,A,A2\n2,x,A,A1\n2,x,,\n3,z,B,\n",
            {"item": "item", "levels": ["top", "low"]},
        ),
    ],
)
def test_trees_as_they_come(write, text, options):
    tree = bitmine.read_tree(write(text), **options)
    assert (paths_of(tree), tree.height) == (PATHS, 3)


def test_trees_from_frames_and_workbooks(write, tmp_path):
    frame = pd.read_csv(write(LEVELS))
    frame.to_excel(tmp_path / "tree.xlsx", index=False)
    frame.to_parquet(tmp_path / "tree.parquet")
    for source in (frame, pl.from_pandas(frame), pl.from_pandas(frame).to_arrow(), *tmp_path.glob("tree.*")):
        tree = bitmine.read_tree(source)
        assert (paths_of(tree), tree.levels) == (PATHS, ("top", "low"))


def test_a_sole_root_stays_when_it_is_the_only_level():
    assert bitmine.read_tree({"x": "A", "y": "A"}, edges=True).path("x") == ("A",)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("item,top\nx,A\nx,B\n", {}, "'x' is on two paths, 'A' and 'B'"),
        ("child,parent\nx,A\nx,B\n", {"edges": True}, "'x' is on two paths"),
        ("child,parent\nx,A\nA,B\nB,A\n", {"edges": True}, "cycle, A > B > A"),
        ("child,parent\nx,A\nA,B\n", {}, "set `edges`"),
        ("item,low,top\nw,a,A\nx,b,A\ny,c,B\nz,d,B\n", {}, "'top' is more general than 'low'"),
        ("item\nx\n", {}, "a tree needs"),
        ("item,top\nx,\n", {}, "no item a category"),
        ("item,top\nx,A,extra\n", {"header": True}, "line 2"),
        ("item,top\nx,A\n", {"levels": ["tpo"]}, "did you mean 'top'"),
        ("item,where\nx," + " > ".join("a" * 33) + "\n", {}, "limit is 32"),
    ],
)
def test_bad_trees_are_named(write, text, options, message):
    with pytest.raises(bitmine.BitmineError, match=message):
        bitmine.read_tree(write(text), **options)


def test_unplaced_items():
    baskets, tree = letters("abuv,abuv,w"), {"a": "A", "b": "B", "v": [""]}
    with pytest.raises(bitmine.DataError, match=r"2 frequent items: 'u', 'v'.*drop.*group"):
        bitmine.diverse(baskets, tree, min_count=2)
    assert spelled(bitmine.diverse(baskets, tree, min_count=2, unplaced="drop")) == {"ab": 2}
    assert bitmine.diverse(baskets, tree, min_count=2, unplaced="group")[0].score == 2 / 3
    assert bitmine.diverse(baskets, tree, min_count=2, exclude=["u", "v"])[0].score == 1


def test_ids_made_float_by_a_blank_match_the_tree(write):
    lines, tree = write("order,item\n1,17850.0\n1,17851.0\n2,\n"), {17850: "A", "17851": "B"}
    for source in (lines, pd.read_csv(lines)):
        assert bitmine.diverse(bitmine.read(source, basket="order", item="item"), tree, min_count=1)[0].score == 1


def test_roll_up():
    tree = bitmine.read_tree({"a": "X", "b": "X", "c": "Y"})
    assert spelled(bitmine.frequent(bitmine.read(letters("ab,ac")).rollup(tree, 1), min_count=1)) == {
        "X": 2,
        "Y": 1,
        "XY": 1,
    }
    with pytest.raises(bitmine.OptionError, match="mined but not scored"):
        tree.rollup(1)


def test_roll_up_names_repeated_and_empty_categories_by_their_paths():
    paths = {1: ["A", "Misc", "m"], 2: ["B", "Misc"], 3: ["A", "Tea"], 4: ["B"]}
    tree, store = bitmine.read_tree(paths, levels=["top", "mid"]), bitmine.read([[1, 2, 3, 4, 5]])
    with pytest.raises(bitmine.DataError, match="no category for 1 item: 5"):
        store.rollup(tree, "mid")
    rolled = store.rollup(tree, "MID", unplaced="drop")
    assert rolled.items == ("A > Misc", "B >", "B > Misc", "Tea")
    assert bitmine.diverse(rolled, tree.rollup(2), min_count=1)[0].score == 1 / 3
    assert "(unplaced)" in store.rollup(tree, 1, unplaced="group").items
    assert as_dict(bitmine.maximal(store.rollup(tree, 1, exclude=[1, 3, 5]), min_count=1)) == {("B",): 1}


def test_items_under():
    tree = bitmine.read_tree({1: ["A", "Misc"], 2: ["B", "Misc"], 3: ["A", "Tea"]})
    assert tree.items_under("A") == (1, 3)
    assert tree.items_under(["B", "Misc"]) == tree.items_under("B > Misc") == (2,)
    assert tree.items_under("Tea") == (3,)
    with pytest.raises(bitmine.OptionError, match="'A > Misc', 'B > Misc'"):
        tree.items_under("Misc")
    with pytest.raises(bitmine.OptionError, match="did you mean 'Tea'"):
        tree.items_under("tee")


@pytest.mark.parametrize("extra", [["2.5", "3.2", "4.1"], ["2,50", "3,00", "4,10"], ["71", "72", "71"]])
def test_a_column_of_numbers_is_no_level(write, extra):
    text = "item;top;low;extra\nx;A;A1;{}\ny;A;A2;{}\nz;B;B1;{}\n".format(*extra)
    with pytest.raises(bitmine.OptionError, match=r"'extra' holds numbers.*`levels`"):
        bitmine.read_tree(write(text))
    assert bitmine.read_tree(write(text), levels=["top", "low", "extra"]).height == 4


@pytest.mark.parametrize("codes", [["11", "12", "21"], ["1.1", "1.2", "2.1"]])
def test_codes_that_nest_are_a_level(write, codes, capfd):
    tree = bitmine.read_tree(write("item,top,low\nx,A,{}\ny,A,{}\nz,B,{}\n".format(*codes)))
    assert tree.path("y") == ("A", codes[1])
    assert f"levels top > low: 'x' is under A > {codes[0]}" in capfd.readouterr().err


def node(name, *children):
    return {"name": name, "children": list(children)}


NODES = [node("A", node("A1", {"name": "x"}), node("A2", {"id": "y", "name": "Why"})), node("B", "z")]


@pytest.mark.parametrize(
    "nested",
    [
        {"A": {"A1": ["x"], "A2": "y"}, "B": ["z"]},
        {"A": {"A1": {"x": {}}, "A2": {"y": None}}, "B": {"z": {}}},
        NODES,
        node("All", *NODES),
        [{"item": item, "top": path[0], "low": path[1] if path[1:] else None} for item, path in PATHS.items()],
        PATHS,
    ],
)
def test_nested_categories_and_json(write, nested):
    for source in (nested, write(json.dumps(nested, indent=1), "tree.json")):
        assert paths_of(bitmine.read_tree(source)) == PATHS


def test_a_mapping_of_records_is_in_doubt():
    with pytest.raises(bitmine.DataError, match="may be an item's record"):
        bitmine.read_tree({"x": {"top": "A"}, "y": {"top": "B"}})


@pytest.fixture
def tables(write):
    return [
        write("product_id,title,aisle_id\nx,Ex,1\ny,Why,2\nz,Zed,3\nw,Wait,1\nv,Lost,9\n", "products.csv"),
        write("department_id;department\n7;A\n8;B\n", "departments.csv"),
        write("Aisle ID,aisle,department_id\n1,A1,7\n2,A2,7\n3.0,,8\n", "aisles.csv"),
    ]


def test_tables_that_join(tables, cli, write):
    for source in (tables, tables[::-1], tables[0].parent, [pd.read_csv(tables[0]), *tables[1:]]):
        for options in ({}, {"item": "product_id", "levels": ["department", "aisle"], "name": "title"}):
            tree = bitmine.read_tree(source, **options)
            assert (paths_of(tree), tree.path("v"), tree.levels) == (PATHS, (), ("department", "aisle"))
    flags = [word for path in tables for word in ("--tree", path)]
    done = cli("maximal", write("x,z\n", "a.data"), "--layout", "baskets", "--min-count", 1, *flags, "--level", 1)
    assert '[""A"",""B""]' in done.out


def test_tables_that_do_not_join(tables, write):
    with pytest.raises(bitmine.DataError, match="different rows for 1"):
        bitmine.read_tree([tables[0], write("aisle_id,aisle\n1,A1\n1,A2\n")])
    with pytest.raises(bitmine.DataError, match=r"no row of .* matches .*'title'"):
        bitmine.read_tree([tables[0], write("aisle_id,title\n1,A1\n2,A2\n")], item="product_id")
    with pytest.raises(bitmine.DataError, match="shares no column"):
        bitmine.read_tree([tables[0], tables[2], write("dept,department\n7,A\n")])


def test_tables_with_the_same_columns_add_rows(write):
    parts = [write("item,top,low\nx,A,A1\n", "a.csv"), write("ITEM;low;top\ny;A2;A\nz;;B\n", "b.csv")]
    assert paths_of(bitmine.read_tree(parts)) == PATHS


def test_googles_taxonomy(write):
    version, paths = "# Google_Product_Taxonomy_Version: 2021-09-21\n", ["Food, Drink", "Food, Drink > Tea", "Toys"]
    with_ids = write(version + "".join(f"{at} - {path}\n" for at, path in enumerate(paths, 1)), "ids.txt")
    tree = bitmine.read_tree(with_ids)
    assert (tree.path(2), tree.path(3), tree.names[2]) == (("Food, Drink", "Tea"), ("Toys",), "Tea")
    assert bitmine.read_tree(write(version + "\n".join(paths), "a.txt")).path(paths[1]) == tree.path(2)
    feed = write("id,google_product_category\nsencha,2\n")
    assert bitmine.read_tree([feed, with_ids]).path("sencha") == tree.path(2)


def test_a_roll_up_keeps_readable_names(write, tables):
    edges = bitmine.read_tree(
        write("id,parent,title\nx,10,Ex\n10,1,Hot\n1,,Drinks\n2,,\n", "e.txt"), edges=True, name="title"
    )
    assert bitmine.read([["x"]]).rollup(edges, 2).names == {"10": "Hot"}
    assert edges.rollup(2).names[10] == "Hot"
    by_ids = bitmine.read_tree(tables, levels=["department_id", "aisle_id"])
    assert bitmine.read([["x", "z"]]).rollup(by_ids, 1).names == {"7": "A", "8": "B"}


def test_name_is_the_trees_column_or_else_the_datas(cli, write):
    data = [write("b,i,title\n1,x,Own\n"), "--basket", "b", "--item", "i", "--name", "title"]
    assert "Own" in cli("info", *data).out
    assert "Lent" in cli("info", *data, "--tree", write("i,title,top\nx,Lent,A\n", "tree.csv")).out
