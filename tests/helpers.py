"""What many tests share: inputs, and results in a form to compare."""

import functools
import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

import bitmine
from bitmine.strategies import tasks

ROOT = Path(__file__).parents[1]
DATASETS = ROOT / "datasets"
DATA = Path(os.environ["BITMINE_DATA"]).resolve() if os.environ.get("BITMINE_DATA") else None
BITMINE = [sys.executable, "-m", "bitmine"]
SHOP = [DATASETS / "shop-orders.csv", "--basket", "order_id", "--item", "product_id", "--customer", "customer_id"]
SHOP_TREE = ["--tree", DATASETS / "shop-products.csv", "--name", "title"]
STRATEGIES = ("packed", "genmax", "fpstar")
BOUNDS = ("none", "tail", "node")

needs_data = pytest.mark.skipif(DATA is None, reason="BITMINE_DATA names no data folder")

ITEMS = range(9)
small_baskets = st.lists(st.sets(st.sampled_from(ITEMS)), min_size=1, max_size=14)
small_trees = st.fixed_dictionaries(
    {item: st.lists(st.sampled_from("ABC"), min_size=1, max_size=3).map(tuple) for item in ITEMS}
)


def expected_cases():
    return [json.loads(line) for line in (DATA / "expected.jsonl").read_text().splitlines()] if DATA else []


@functools.cache
def public_store(name):
    return bitmine.read(DATA / "fimi" / f"{name}.dat.gz")


def by_length(*arguments, **options):
    """`diverse` as the paper ranks."""
    return bitmine.diverse(*arguments, ties="length", **options)


def with_customers(baskets, owners):
    lines = [
        (at, item, owner) for at, (basket, owner) in enumerate(zip(baskets, owners, strict=True)) for item in basket
    ]
    return bitmine.read(pd.DataFrame(lines, columns=list("bic"), dtype=object), basket="b", item="i", customer="c")


def letters(text):
    """`ab,ac` is two baskets."""
    return [list(basket) for basket in text.split(",")]


def as_dict(found):
    result = {each.items: each.count for each in found}
    assert len(result) == len(found), "a set came twice"
    return result


def spelled(found):
    return {"".join(items): count for items, count in as_dict(found).items()}


def as_rows(found):
    return [(each.items, each.count, each.score) for each in found]


def random_baskets(seed, baskets, chances):
    holds = np.random.default_rng(seed).random((baskets, len(chances))) < chances
    return [np.flatnonzero(row).tolist() for row in holds]


def random_tree(seed, items, depth=3, fan=3):
    names = np.random.default_rng(seed).integers(fan, size=(items, depth)).astype(str)
    return {item: tuple(path) for item, path in enumerate(names.tolist())}


@contextmanager
def tiny_tasks(budget=300):
    """Split after next to no work, so that small inputs meet all the scheduling that large ones do."""
    with mock.patch.multiple(tasks, FIRST_BUDGET=budget, FULL_BUDGET=budget, SETUP_FACTOR=1):
        yield
