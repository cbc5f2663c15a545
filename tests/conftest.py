import logging
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import bitmine
from bitmine.cli import main
from tests.helpers import DATASETS

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run the command line in this process."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return Finished(status, *capfd.readouterr())

    yield run
    logging.getLogger("bitmine").setLevel("INFO")


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def shop():
    return bitmine.read(DATASETS / "shop-orders.csv", basket="order_id", item="product_id", customer="customer_id")


@pytest.fixture(scope="session")
def shop_tree():
    return bitmine.read_tree(DATASETS / "shop-products.csv", name="title")


@pytest.fixture(scope="session")
def endless(tmp_path_factory):
    """A store with billions of maximal sets at a count of 30."""
    path = tmp_path_factory.mktemp("endless") / "endless.bitmine"
    bitmine.read(np.random.default_rng(0).random((400, 90)) < 0.7).save(path)
    return path
