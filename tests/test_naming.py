"""Display names: in every way out, and as the values of options."""

import csv
import json

import polars as pl
import pytest

import bitmine
from bitmine.query.naming import Naming
from bitmine.terminal import aligned_rows, printable

NAMES = {1: "milk", 2: "milk", 3: 'Café\xa0"crème", =1', 4: "5", 9: "milk"}
SHOWN = ["milk (1)", "milk (2)", NAMES[3], "5 (4)", "5"]


@pytest.fixture(scope="module")
def store():
    return bitmine.read([[1, 2, 3, 4, 5]])


@pytest.fixture(scope="module")
def tree():
    return bitmine.read_tree({1: "A", 2: "A", 3: "B", 4: "B", 5: "B", 9: "A"}, name=NAMES)


def test_products_that_share_a_name_are_told_apart(store, tree):
    assert Naming(store, tree).names.tolist() == SHOWN
    assert [name for _, name, _ in bitmine.info(store, tree).top_items] == SHOWN
    assert Naming(store, tree).a_few([0, 1]) == "'milk (1)', 'milk (2)'"
    assert Naming(bitmine.read([[1, 3]]), tree).name_of(1) == "milk"


def test_an_item_is_found_by_label_and_then_by_name(store, tree):
    naming = Naming(store, tree)
    assert naming.every([NAMES[3], "milk (2)", "5", 1]) == [2, 1, 4, 0]
    assert naming.positions([tree.items_under("A"), NAMES[3]]) == [0, 1, 2]
    assert naming.positions(tree.items_under("A")) == [0, 1]
    assert (naming.find("tea"), naming.find(None), naming.positions(None)) == (None, None, [])
    with pytest.raises(bitmine.OptionError, match=r"2 items are called 'milk'.* 1, 2$"):
        naming.index("milk")
    with pytest.raises(bitmine.OptionError, match="did you mean 'milk'"):
        naming.index("Mlk")


def test_without_names_there_are_only_labels(store):
    found = bitmine.maximal(store, min_count=1)
    assert not found.naming
    assert (found[0].names, list(found.to_pandas())) == (None, ["items", "count", "support"])
    assert found.naming.a_few([0]) == "1"


def test_names_in_every_export(store, tree, tmp_path):
    found = bitmine.diverse(store, tree, min_count=1)
    assert found[0].names == tuple(SHOWN)
    assert ", ".join(SHOWN) in repr(found)
    assert found[:1].naming is found.naming
    rules = bitmine.rules(found, max_antecedent_len=1)[:1]
    sides = {
        f"{side}_names": [SHOWN[item - 1] for item in getattr(rules[0], side)] for side in ("antecedent", "consequent")
    }
    for result, expected in (found, {"names": SHOWN}), (rules, sides):
        for name in ("a.csv", "a.jsonl", "a.parquet"):
            result.write(tmp_path / name)
        with open(tmp_path / "a.csv", encoding="utf-8", newline="") as file:
            [cells] = csv.DictReader(file)
        assert "Café\xa0" in "".join(cells.values())
        for row in (
            {name: json.loads(cell.replace("inf", "0")) for name, cell in cells.items()},
            json.loads((tmp_path / "a.jsonl").read_bytes()),
            *pl.read_parquet(tmp_path / "a.parquet").to_dicts(),
            *result.to_pandas().to_dict("records"),
        ):
            assert list(row.items())[-len(expected) :] == list(expected.items())


def test_only_what_could_drive_a_terminal_is_spelled_out():
    for text in ("a\xa0b", "緑\u3000茶", "👨\u200d👩\u200d👧", "می\u200cخ", "\U0001fae8"):
        assert printable(text) == text
    assert printable("\x1b\x9b\n\u202e\u2066\u2028\ud800") == r"\x1b\x9b\n\u202e\u2066\u2028\ud800"


def test_columns_align_by_their_width_on_screen():
    rows = aligned_rows([("緑茶", "|"), ("e\u0301", "|"), ("👨\u200d👩\u200d👧", "|"), ("abcde", "|")], 0)
    assert [row.count(" ") for row in rows] == [3, 6, 5, 2]
