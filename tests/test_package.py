"""What an editor and a type checker see of bitmine."""

import inspect
import pydoc
import tomllib

import pytest

import bitmine
from bitmine.options import declared
from bitmine.options.mining import Mining
from tests.helpers import ROOT

PROGRAM = """
import bitmine

store: bitmine.Store = bitmine.read("orders.csv", basket="order", item="product", attributes=["shop"])
tree: bitmine.CategoryTree = bitmine.read_tree("products.csv", levels=["department"])
before, after = store.split("shop = 'Harbour'")
found: bitmine.Itemsets = bitmine.evaluate(bitmine.top(before, tree, k=5), after)
first: bitmine.Itemset = bitmine.diverse(store, tree, min_support="1%", ties="length")[0]
count: int = first.count + bitmine.spectrum(store, min_count=2).total + len(bitmine.contrast(before, after)[:3])
confidences: list[float] = [rule.confidence for rule in bitmine.rules(found, min_lift=2)]
for batch in bitmine.stream(store, target="closed", min_count=2):
    batch.write("sets.csv")
bitmine.maximal(store, min_count="two")  # type: ignore[arg-type]
bitmine.maximal(store, min_cuont=2)  # type: ignore[call-arg]
"""


@pytest.mark.parametrize("name", bitmine.__all__)
def test_every_public_name_has_a_docstring(name):
    doc = getattr(bitmine, name).__doc__
    assert doc
    assert not doc.startswith(f"{name}(")  # which a dataclass makes up


def test_help_shows_every_option():
    shown = pydoc.render_doc(bitmine.maximal)
    assert list(inspect.signature(bitmine.maximal).parameters) == ["data", *declared(Mining)]
    assert all(f"{name}: {option.help}" in shown for name, option in declared(Mining).items())


def test_the_benchmark_can_switch_off_each_special_path():
    paths = tomllib.loads((ROOT / "tools" / "benchmark" / "paths.toml").read_text())
    places = {name: (ROOT / "bitmine" / path["file"]).read_text().count(path["on"]) for name, path in paths.items()}
    assert places == dict.fromkeys(paths, 1)


@pytest.mark.slow
def test_a_users_program_passes_mypy(monkeypatch):
    """A comment that ignores nothing is an error too, so the two mistakes must be seen."""
    from mypy import api

    monkeypatch.chdir(ROOT)
    report, _, status = api.run(["--strict", "--config-file=", "--follow-imports=silent", "-c", PROGRAM])
    assert status == 0, report
