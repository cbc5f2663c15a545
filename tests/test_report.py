"""What a report holds. `test_report_browser.py` has how it behaves."""

import html
import json
import random
import re
from collections import defaultdict
from itertools import combinations

import pytest

import bitmine
from bitmine.page import findings
from tests.helpers import DATASETS, SHOP, SHOP_TREE


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.html"


def words(path):
    """The page as it reads without its script."""
    markup = re.sub(r"(?s)<(script|style|template).*?</\1>", "", path.read_text("utf-8"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup.replace("</li>", " "))).split())


def contents(path):
    return json.loads(re.search(r'id="contents">(.*?)</script>', path.read_text("utf-8"), re.S)[1])


def sets_in(path):
    data = contents(path)
    return [frozenset(data["names"][item] for item in items) for items, *_ in data["bundles"]]


@pytest.mark.parametrize(
    ("miner", "options"),
    [
        ("top", {}),
        ("top", {"by": "count", "k": 3, "min_score": 0, "contains": "milk"}),
        ("diverse", {"min_count": 10, "k": 4, "max_overlap": 0}),
        ("diverse", {"min_support": "1%", "ties": "length", "strategy": "genmax", "min_len": 3}),
    ],
)
def test_it_leads_with_the_miners_top_k_and_pools_the_significant_sets(path, shop, shop_tree, miner, options):
    top = list(bitmine.report(shop, shop_tree, path, **options))
    assert top == list(getattr(bitmine, miner)(shop, shop_tree, **options)) != []
    threshold = {name: options[name] for name in options.keys() & {"min_count", "min_support"}}
    pool = bitmine.top(shop, shop_tree, k=10_000, min_score=0, max_overlap=5, **threshold)
    assert sets_in(path) == list(dict.fromkeys(frozenset(row.names) for row in (*top, *pool)))
    assert f"{len(pool)} in all" in words(path)
    assert [bool(doubt) for _, doubt, *_ in contents(path)["bundles"][: len(top)]] == [not r.significant for r in top]
    assert not re.search(r'https?:|src=|href="[^#]|url\(', path.read_text("utf-8"))


def test_the_picture_counts_the_baskets_behind_significant_sets(path, shop, shop_tree):
    bitmine.report(shop, shop_tree, path, min_count=8)
    baskets = defaultdict(set)
    for row in bitmine.top(shop, shop_tree, k=10_000, min_score=0, max_overlap=5, min_count=8):
        for pair in combinations({shop_tree.path(item)[0] for item in row.items}, 2):
            baskets[frozenset(pair)] |= set(shop.baskets(row.items))
    drawn = re.findall(r"(\w+) \+ (\w+) (\d+) baskets", words(path))
    assert [int(count) for *_, count in drawn] == sorted(map(len, baskets.values()), reverse=True)[:10]
    assert all(len(baskets[frozenset(pair)]) == int(count) for *pair, count in drawn)


def test_one_customers_habit_is_marked_as_chance(path, write):
    lines = [f"{n},{item},one" for n in range(10) for item in "ab"] + [f"{n},c,{n}" for n in range(10, 40)]
    store = bitmine.read(write("\n".join(["id,item,who", *lines])), basket="id", item="item", customer="who")
    bitmine.report(store, {item: item.upper() for item in "abc"}, path, min_count=2, k=1)
    assert "This bundle may be chance" in words(path)
    assert "There is nothing to draw" in words(path)


@pytest.mark.parametrize(
    ("flags", "sentence"),
    [
        (["--exclude-category", "Drinks"], "Left out: everything in “Drinks” ("),
        (["--exclude-category", "Drinks", "--level", "aisle"], "Left out: everything in “Drinks” ("),
        (["--level", "aisle"], "It came with 1,500 baskets and 52 products. Each product was replaced by its category"),
        (["--level", "aisle"], "every bundle of up to 3 categories"),
        (["--level", "aisle", "--max-len", 4], "every bundle of up to 4 categories"),
        (["--exclude", "milk", "100"], "“bananas”"),
        (["--min-support", "1%"], "in at least 15 baskets (1% of all)"),
        (["--min-customers", 9], "by at least 9 customers"),
        (["--attributes", "shop", "--where", "shop = 'Market'"], "pass the condition “shop = 'Market'” were used"),
        (["--keep", "sales > 1", "--notes", "Spring only."], "pass “sales > 1” were read. Spring only."),
        (["--pool", 3], "the 3 bundles of up to 5 products with the strongest evidence"),
    ],
)
def test_it_says_what_was_done(cli, path, flags, sentence):
    assert cli("report", *SHOP, *SHOP_TREE, *flags, "-o", path).status == 0
    assert sentence in words(path)


def test_the_library_names_what_was_left_out(path, shop, shop_tree):
    pantry = shop_tree.items_under("Pantry")
    top = bitmine.report(shop, shop_tree, path, exclude=[pantry, "milk"])
    assert f"Left out: everything in “Pantry” ({len(pantry)} products). Left out: “milk”." in words(path)
    assert list(top) == list(bitmine.report(shop, shop_tree, path, exclude="milk", exclude_category="Pantry"))
    assert not any({"milk", "flour"} & names for names in sets_in(path))


def test_a_slice_and_a_roll_up_are_those_of_the_store(path, shop_tree):
    store = bitmine.read(DATASETS / "shop-orders.csv", basket="order_id", item="product_id", attributes=["shop"])
    part = store.where("shop = 'Market'")
    top = bitmine.report(store, shop_tree, path, where="shop = 'Market'", level="aisle", min_count=9)
    assert list(top) == list(bitmine.diverse(part.rollup(shop_tree, 2), shop_tree.rollup(2), min_count=9))
    assert f"{len(part):,} of 1,500" in words(path)


@pytest.mark.parametrize(("unplaced", "fate"), [("drop", "Left out"), ("group", "Put together under “No category”")])
@pytest.mark.parametrize("level", [None, 2])
def test_unplaced_products_are_named(path, unplaced, fate, level):
    tree = {"a": ["A", "x"], "b": ["B", "y"]}
    bitmine.report([["a", "b", "stray"]], tree, path, min_count=1, unplaced=unplaced, level=level)
    assert f"{fate}: 1 product without a category (“stray”)." in words(path)


@pytest.mark.parametrize(
    "options",
    [
        {"min_score": 0, "min_count": 5},
        {"by": "count", "min_count": 5},
        {"alpha": 0.5, "min_support": 0.1},
        {"ties": "length"},
        {"strategy": "genmax"},
        {"diffsets": False},
        {"checkpoint": "folder", "min_count": 5},
        {"pool": 0},
    ],
)
def test_an_option_that_the_page_cannot_serve_is_refused(path, shop, shop_tree, options):
    with pytest.raises(bitmine.OptionError, match=f"`{next(iter(options))}`"):
        bitmine.report(shop, shop_tree, path, **options)
    assert not path.exists()


def test_one_timeout_covers_both_searches(path, shop, shop_tree, monkeypatch):
    monkeypatch.setattr(findings, "steady_clock", iter([0, 61]).__next__)
    top = bitmine.report(shop, shop_tree, path, timeout=60)
    assert (list(top), top.complete) == (list(bitmine.top(shop, shop_tree)), False)
    assert "ran out of time" in words(path)
    assert "in all" not in words(path)


def test_an_empty_report_says_why(path, capfd):
    assert len(bitmine.report([["a"]], {"a": "A"}, path, min_count=2)) == 0
    assert "the best count is 1" in words(path)
    assert "chance" not in capfd.readouterr().err


def test_no_input_is_written_over(write):
    data = write("1 2\n", "r.dat")
    with pytest.raises(bitmine.OptionError, match="also an input"):
        bitmine.report(data, {1: "A", 2: "B"}, data, min_count=1)
    assert data.read_text() == "1 2\n"


@pytest.mark.parametrize(("k", "cut"), [(10, "of the 6,000 names"), (3000, "of the top 3,000 bundles")])
def test_the_file_stays_small_and_says_what_had_no_room(path, k, cut):
    letters = random.Random(0)
    names = ["".join(letters.choices("茶碗箸皿<", k=500)) for _ in range(6000)]
    baskets, tree = (
        list(zip(names[::2], names[1::2], strict=True)),
        {name: "AB"[at % 2] for at, name in enumerate(names)},
    )
    assert len(bitmine.report(baskets, tree, path, min_count=1, k=k)) == k
    assert path.stat().st_size < 5_000_000
    assert cut in words(path)
