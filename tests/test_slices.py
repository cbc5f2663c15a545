"""Names, values and attributes, and the slices that they allow."""

import pickle
from collections import defaultdict
from datetime import datetime, time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bitmine
from bitmine.readers.conditions import passing
from tests.helpers import DATASETS, SHOP

LINES = {"basket": "order", "item": "item"}
DESCRIBED = {**LINES, "customer": "who", "name": "title", "value": "sales", "attributes": ["shop", "time", "tip"]}

orders = st.fixed_dictionaries(
    {
        "who": st.sampled_from(["ann", "bo", None]),
        "shop": st.sampled_from(["A", "B", None]),
        "time": st.sampled_from([datetime(2026, 6, 30, 23), datetime(2026, 12, 1), None]),
        "tip": st.sampled_from([0.5, 1.5, None]),
        "lines": st.lists(st.tuples(st.integers(0, 6), st.integers(-4, 9)), min_size=1, max_size=5),
    }
)
CONDITIONS = {
    "shop = 'A'": lambda order: order["shop"] == "A",
    "NOT Shop = 'A'": lambda order: order["shop"] == "B",
    "month(time) = 12 OR tip > 1": lambda order: order["time"] == datetime(2026, 12, 1) or order["tip"] == 1.5,
    "time < '2026-07-01' AND tip IS NULL": lambda order: (
        order["time"] == datetime(2026, 6, 30, 23) and not order["tip"]
    ),
    "customer IN ('ann') AND basket >= 2": lambda order: order["who"] == "ann" and order["order"] >= 2,
    "row_number() OVER (ORDER BY basket DESC) = 1": lambda order: order["is_last"],
    "false": lambda order: False,
}
FULL = {"who": "ann", "shop": "B", "time": datetime(2025, 1, 1), "tip": 0.5, "lines": [(9, 1)]}


def numbered(drawn):
    return [{**order, "order": at, "is_last": at == len(drawn)} for at, order in enumerate([FULL, *drawn])]


def frame_of(orders):
    lines = [(order, *line) for order in orders for line in order["lines"]]
    return pd.DataFrame(
        {**order, "item": item, "title": f"#{item}", "sales": value / 4} for order, item, value in lines
    )


def naive(orders):
    """All that a store knows of these orders."""
    values = defaultdict(float)
    for order in orders:
        for item, value in order["lines"]:
            values[item, order["order"]] += value / 4
    baskets = [{key: order[key] for key in ("order", "who", "shop", "time", "tip")} for order in orders]
    return sorted(values.items()), baskets, {item: f"#{item}" for item, _ in values}


def known(store):
    ids, items = store.baskets([]), store.labels.repeat(store.counts)
    values = [((item, ids[tid]), value) for item, tid, value in zip(items, store.all_tids(), store.values, strict=True)]
    rows = zip(ids, store.details.customers.cells(), store.attributes.to_pylist(), strict=True)
    assert store.items == tuple(sorted(set(items)))
    return values, [{"order": key, "who": who, **row} for key, who, row in rows], store.names


@settings(max_examples=30)
@given(st.lists(orders, max_size=8), st.sampled_from(list(CONDITIONS)), st.booleans())
def test_where_and_split(drawn, condition, saved):
    orders = numbered(drawn)
    store, mask = bitmine.read(frame_of(orders), **DESCRIBED), list(map(CONDITIONS[condition], orders))
    store = pickle.loads(pickle.dumps(store)) if saved else store
    inside, outside = store.split(condition)
    assert known(inside) == naive([order for order, passes in zip(orders, mask, strict=True) if passes])
    assert known(outside) == naive([order for order, passes in zip(orders, mask, strict=True) if not passes])
    assert inside == store.where(condition) == store.where(mask) == pickle.loads(pickle.dumps(inside))
    assert known(store) == naive(orders)


@settings(max_examples=30)
@given(st.lists(orders, min_size=1, max_size=6), st.randoms())
def test_an_append_equals_a_rebuild(drawn, random):
    frame = frame_of(numbered(drawn)).sample(frac=1, random_state=random.randrange(99))
    cut = random.randrange(1, len(frame))
    assert bitmine.read(frame[:cut], **DESCRIBED).append(frame[cut:], **DESCRIBED) == bitmine.read(frame, **DESCRIBED)


def test_keep_is_a_filter_before_reading(write):
    frame = pd.read_csv(DATASETS / "shop-orders.csv")
    options = {"basket": "order_id", "item": "product_id", "value": "sales", "attributes": "shop"}
    expected = bitmine.read(frame[(frame["sales"] > 3) & (frame["date"] < "2026-02")], **options)
    assert bitmine.read(DATASETS / "shop-orders.csv", keep="sales > 3 AND month(date) = 1", **options) == expected
    returns = write("order,item,Unit Count\nC9,post,-1\n10,7,2\n9,8,1\n")
    assert bitmine.read(returns, keep="unit_count > 0", **LINES) == bitmine.read(
        write("order,item\n10,7\n9,8\n"), **LINES
    )


@pytest.mark.parametrize(
    ("layout", "text", "items"),
    [
        ("onehot", "shop,tea,jam\nA,1,0\nB,0,1\nB,0,0\n", ("jam",)),
        ("table", "shop,hue\nA,red\nB,blue\nB,\n", ("hue=blue",)),
        ("baskets", "shop,items\nA,tea,oats\nB,jam\nB\n", ("jam",)),
    ],
)
def test_slices_of_a_basket_to_a_row(write, layout, text, items):
    kept = bitmine.read(write(text), layout=layout, attributes=["shop"], keep="shop = 'B'")
    assert (len(kept), kept.items) == (2, items)
    assert bitmine.read(write(text), layout=layout, attributes=["shop"]).where("shop = 'B'") == kept


def column(write, cells, **options):
    text = "order;item;x\n" + "".join(f"{at};tea;{cell}\n" for at, cell in enumerate(cells))
    return bitmine.read(write(text), attributes="x", **LINES, **options).attributes["x"].to_pylist()


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1", "", "20"], {}, [1, None, 20]),
        (["007", "7"], {}, ["007", "7"]),
        (["12345678901234567", "NA"], {}, ["12345678901234567", "NA"]),
        (["1,5", "1.234,50 €", "(2)", "NA"], {}, [1.5, 1234.5, -2, None]),
        (["$1,234.50", "2.125"], {}, [1234.5, 2.125]),
        (["1.234"], {"decimal": ","}, [1234]),
        (["TRUE", "false"], {}, [True, False]),
        (["9:05", "1:30 PM"], {}, [time(9, 5), time(13, 30)]),
        (["01/02/2026", "13/02/26 9:05"], {}, [datetime(2026, 2, 1), datetime(2026, 2, 13, 9, 5)]),
        (["1/2/2026 1:00:00 PM", "2/13/2026"], {}, [datetime(2026, 1, 2, 13), datetime(2026, 2, 13)]),
        (["01.02.2026"], {"dayfirst": True}, [datetime(2026, 2, 1)]),
        (["2 Feb 2026", "February 3, 2026", "2026/02/04"], {}, [datetime(2026, 2, day) for day in (2, 3, 4)]),
        (["2026-02-01T00:30+01:00"], {}, [datetime(2026, 1, 31, 23, 30)]),
    ],
)
def test_attributes_as_people_write_them(write, cells, options, expected):
    assert column(write, cells, **options) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2026", "03/04/2026"], "'01/02/2026' in the column 'x'.*`dayfirst`"),
        (["13/02/2026", "02/13/2026", "14/02/2026"], "'02/13/2026' in the column 'x' is not a time"),
        (["2026-01-01", "2026-01-02", "soon"], "'soon'"),
        (["1,234"], "`decimal`"),
        (["1.234", "5"], "`decimal`"),
    ],
)
def test_doubtful_attributes(write, cells, message):
    with pytest.raises(bitmine.DataError, match=message):
        column(write, cells)


def test_what_a_basket_and_an_item_take_from_their_lines(write):
    path = write("order,item,t,shop,title,sales\n1,a,2026-01-02,A,Z,1\n1,a,2026-01-01,B,Z,\n2,a,,A,Y,x\n")
    store = bitmine.read(path, attributes="t", name="title", **LINES)
    assert (store.attributes["t"].to_pylist(), store.names, store.values) == (
        [datetime(2026, 1, 1), None],
        {"a": "Z"},
        None,
    )
    with pytest.raises(bitmine.DataError, match="'shop' differs within basket 1, as 'A' and 'B'"):
        bitmine.read(path, attributes="shop", **LINES)
    with pytest.raises(bitmine.DataError, match="'x' in the `value` column 'sales'"):
        bitmine.read(path, value="sales", **LINES)
    with pytest.raises(bitmine.DataError, match="only a part of the data has line values"):
        store.append(path, value="sales", keep='"order" = 1', **LINES)


def test_a_sum_does_not_depend_on_the_order_of_rows():
    frames = (pd.DataFrame({"order": 1, "item": 1, "v": values}) for values in ([0.1, 0.2, 0.3], [0.3, 0.2, 0.1]))
    assert len({bitmine.read(frame, value="v", **LINES) for frame in frames}) == 1


def test_a_roll_up_keeps_values_and_attributes():
    frame = pd.DataFrame({"order": [1, 1, 2], "item": list("abb"), "v": [1, 2, 4], "shop": list("AAB")})
    rolled = bitmine.read(frame, value="v", attributes="shop", **LINES).rollup(
        bitmine.read_tree({"a": "X", "b": "X"}), 1
    )
    assert (rolled.values.tolist(), rolled.where("shop = 'B'").values.tolist()) == ([3, 4], [4])


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("shp = 'A'", "unknown column 'shp': did you mean 'shop'"),
        ("tip + 1", "not true or false"),
        ("unnest([true, false])", "several answers"),
        ("shop > 1", "can't apply"),
        ("shop = 1", "can't apply"),
        ("shop =", "can't apply"),
        ("", "can't apply"),
        ("true; SELECT 1", "can't apply"),
        ("true) OR (true", "can't apply"),
        ([1], "a mask"),
        (np.array([True, False]), "a mask"),
        (None, "a mask"),
    ],
)
def test_bad_conditions_are_named(condition, message):
    with pytest.raises(bitmine.OptionError, match=message):
        bitmine.read(frame_of(numbered([])), **DESCRIBED).where(condition)


def test_a_condition_reaches_no_file(write):
    path, frame = write("shop\nB\n"), frame_of(numbered([]))
    for condition in (
        f"shop IN (FROM '{path}')",
        f"EXISTS (FROM read_text('{path}'))",
        f"EXISTS (FROM glob('{path}'))",
    ):
        with pytest.raises(bitmine.OptionError, match="reads a table or a file"):
            bitmine.read(frame, **DESCRIBED).where(condition)
        with pytest.raises(bitmine.OptionError, match="reads a table or a file"):
            bitmine.read(frame, keep=condition, **LINES)
        with pytest.raises(bitmine.OptionError, match="disabled"):  # the database itself refuses too
            passing(condition, 1, {"shop": np.zeros(1)})


def test_where_in_a_shell(cli, tmp_path):
    flags, whole, part = ["--attributes", "shop", "--value", "sales"], tmp_path / "whole", tmp_path / "part"
    cli("build", *SHOP, *flags, "-o", whole)
    cli("build", *SHOP, *flags, "--where", "shop = 'Harbour'", "-o", part)
    assert bitmine.read(part) == bitmine.read(whole).where("shop = 'Harbour'")
    assert cli("info", whole, "--where", "shop = 'Harbour'").out == cli("info", part).out
    assert "check --where" in cli("info", whole, "--where", "shop = 'Moon'").err
    assert "name it in --attributes" in cli("info", *SHOP, "--where", "shop = 'Harbour'").err


def test_a_store_without_attributes_and_an_attribute_without_values():
    assert bitmine.read([[1], [2]]).attributes.shape == (2, 0)
    store = bitmine.read(pd.DataFrame({"order": [1], "item": [1], "x": [None]}), attributes="x", **LINES)
    assert [len(store.where(test)) for test in ("x > 1", "x = 'a'", "x IS NULL")] == [0, 0, 1]
