"""Given sets, measured on other data, and the contrast of slices in a shell."""

import json
import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitmine
from tests import naive
from tests.helpers import ITEMS, SHOP, SHOP_TREE, small_trees, with_customers

some_items = st.sets(st.sampled_from(ITEMS), min_size=1)
ODD = ["007", "7", "NA", "a,b", "=1+1", "[red]", "<b>", 'say "hi"']


@given(st.lists(some_items, min_size=1, max_size=14), st.lists(some_items, max_size=6), small_trees, st.randoms())
def test_the_oracles_figures(baskets, sets, paths, random):
    owners = [random.choice([None, "a", "b"]) for _ in baskets]
    values = {(at, item): random.randint(-3, 9) for at, basket in enumerate(baskets) for item in basket}
    lines = pd.DataFrame([(at, item, owners[at], value) for (at, item), value in values.items()], columns=list("bicv"))
    store, shop = bitmine.read(lines, basket="b", item="i", customer="c", value="v"), naive.Shop(baskets, owners)
    found = bitmine.evaluate(sets, store, paths, alpha=1)
    assert [each.items for each in found] == [tuple(sorted(items)) for items in sets]
    for each, items in zip(found, sets, strict=True):
        holders = [at for at, basket in enumerate(baskets) if items <= basket]
        assert (each.count, each.customers) == (len(holders), shop.buyers(items)[0])
        assert (each.score, each.value) == (
            float(naive.score(items, paths)),
            sum(values[at, i] for at in holders for i in items),
        )
        assert (each.expected, each.surprise) == pytest.approx((shop.expected(items), shop.surprise(items)))
        assert each.lift == pytest.approx(each.count and each.count / each.expected)
        assert each.significant == (None if len(items) > 8 else each.surprise > math.log(len(sets)))
    figures = [
        [(each.surprise, each.significant, each.value) for each in rows] for rows in (found, bitmine.explain(found))
    ]
    assert figures[0] == figures[1]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.xlsx", "a.fimi", "parts/"])
@pytest.mark.parametrize("labels", [ODD, [7, 10, 200, 3, 0, 44, 5, 6]], ids=["text", "numbers"])
def test_sets_come_back_from_every_file(tmp_path, name, labels):
    labels = labels[:7] if name == "a.fimi" else labels
    store = bitmine.read([labels[at : at + 3] for at in range(6)])
    found = bitmine.frequent(store, min_count=1)[::-1]
    found.write(f"{tmp_path}/{name}")
    again = bitmine.evaluate(f"{tmp_path}/{name}", store)
    assert [(each.items, each.count) for each in again] == [(each.items, each.count) for each in found]
    with pytest.raises(bitmine.OptionError, match="also an input"):
        again.write(f"{tmp_path}/{name}")


def test_sets_from_frames_and_by_name(shop, shop_tree, tmp_path):
    found = bitmine.top(shop, shop_tree)
    found.write(tmp_path / "a.csv")
    for sets in (
        found.to_pandas(),
        found.to_polars(),
        found.to_arrow(),
        pd.read_csv(tmp_path / "a.csv"),
        [each.names for each in found],
    ):
        assert list(bitmine.evaluate(sets, shop, shop_tree)) == list(found)


def test_an_item_that_the_data_lacks():
    [known, lacking] = bitmine.evaluate([[2, 10], [2, "tea"]], [[2, 10], [10]])
    assert (known.count, lacking.items, lacking.count, lacking.lift, lacking.surprise) == (1, ("2", "tea"), 0, 0, 0)


@pytest.mark.parametrize(
    ("sets", "options", "message"),
    [
        ([[1], []], {}, "set 2 has no items"),
        ([[1]], {"unplaced": "drop"}, "give a `tree`"),
        (["tea"], {}, "list of items"),
    ],
)
def test_bad_input_is_named(sets, options, message):
    with pytest.raises(bitmine.BitmineError, match=message):
        bitmine.evaluate(sets, [[1]], **options)


def test_in_a_shell(cli, shop, shop_tree, tmp_path):
    sliced = [*SHOP, *SHOP_TREE, "--attributes", "time"]
    early, late = bitmine.read(
        SHOP[0], basket="order_id", item="product_id", customer="customer_id", attributes="time"
    ).split("month(time) < 3")
    assert cli("top", *sliced, "--where", "month(time) < 3", "-o", tmp_path / "a.csv").status == 0
    out = cli("evaluate", tmp_path / "a.csv", *sliced, "--where", "month(time) >= 3", "--format", "jsonl").out
    expected = bitmine.evaluate(bitmine.top(early, shop_tree), late, shop_tree)
    assert list(map(json.loads, out.splitlines())) == expected.to_polars().to_dicts() != []
    assert "no baskets" in cli("contrast", *sliced, "--where", "month(time) < 3", "--against", "false").err


def test_contrast_in_a_shell(cli, write):
    path = write(
        "b,i,shop\n" + "".join(f"{n},tea,{n % 3}\n{n},{'jam' if n % 3 else 'oats'},{n % 3}\n" for n in range(90))
    )
    flags = [path, "--basket", "b", "--item", "i", "--attributes", "shop", "--where", "shop = 0", "--format", "jsonl"]
    for more, others in (([], 60), (["--against", "shop = 1", "--exclude", "jam"], 30)):
        [row] = map(json.loads, cli("contrast", *flags, *more).out.splitlines())
        assert (row["items"], row["count"], row["other_count"]) == (["oats"], 30, 0)
        assert row["strength"] == pytest.approx(30 * math.log(1 + others / 30) + others * math.log(1 + 30 / others))


def test_an_item_too_rare_for_a_column_of_bits(monkeypatch):
    monkeypatch.setattr("bitmine.query.census.FREE_WORDS", 0)
    baskets = [{0}] * 3000 + [{0, 1}] * 2
    found = bitmine.evaluate([{1}, {0, 1}], with_customers(baskets, [at % 2 for at in range(len(baskets))]))
    assert [(each.count, each.customers) for each in found] == [(2, 2), (2, 2)]
