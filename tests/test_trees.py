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
