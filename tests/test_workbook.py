"""Workbooks, read back by other libraries."""

import tempfile
import tracemalloc
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import bitmine
from bitmine.writers import output
from bitmine.writers.table import Export
from tests.helpers import SHOP, SHOP_TREE, letters
from tests.test_results import FIGURES, with_figures


def rows_of(path):
    header, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def about(path):
    return dict(reversed(list(openpyxl.load_workbook(path)["About"].values)))


def as_cell(value):
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "inf" if value == float("inf") else pytest.approx(value, rel=1e-15) if isinstance(value, float) else value


def test_every_kind_of_result_reads_back(shop, shop_tree, tmp_path):
    top = bitmine.diverse(shop, shop_tree, min_count=15)
    for result in (top, top[:0], bitmine.rules(top), bitmine.closed(shop, min_count=50), with_figures(FIGURES)):
        result.write(tmp_path / "a.xlsx")
        expected = [{name: as_cell(cell) for name, cell in row.items()} for row in result.to_arrow().to_pylist()]
        assert rows_of(tmp_path / "a.xlsx") == expected


@pytest.mark.parametrize(
    "text", ["=1+1", "{=1}", "007", "http://a.example", "<r>x</r>", "_x0041_", "a\x1b\nb", "é\xa0b"]
)
def test_users_text_stays_text(tmp_path, text):
    tree = bitmine.read_tree({text: "A"}, levels=[text], name={text: f"={text}"})
    bitmine.diverse([[text]], tree, min_count=1, contains=text).write(tmp_path / "a.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][:2] == [f"={text}", text]
    assert dict(book.get_sheet_by_name("About", load_merged_cells=False).to_python())["contains"] == text
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        parts = b"".join(map(archive.read, archive.namelist()))
    assert b"<f>" not in parts and b"<f " not in parts and b"<hyperlink" not in parts


def test_items_with_commas_stay_apart(tmp_path):
    bitmine.maximal([["a, b", "c"]], min_count=1).write(tmp_path / "a.xlsx")
    assert rows_of(tmp_path / "a.xlsx")[0]["items"] == "a, b; c"


def test_a_sheet_says_how_it_was_made(cli, tmp_path):
    path, flags = tmp_path / "a.xlsx", ["--min-count", 15, "--exclude-category", "Meat", "-k", 3, "--by", "lift"]
    assert cli("rules", *SHOP, *SHOP_TREE, *flags, "-o", path).status == 0
    facts = about(path)
    assert [facts[name] for name in ("Data", "Result", "Complete")] == ["1,500 baskets of 52 items", "3 rules", "yes"]
    assert (facts["itemsets: min_count"], facts["by"]) == (15, "lift")
    assert "items of whole categories" in facts["itemsets: exclude"]
    assert "simpler rule" in facts["improvement"]


def test_a_partial_result_says_so(tmp_path):
    found = bitmine.frequent(letters("abc"), min_count=1)
    replace(found, complete=False).write(tmp_path / "a.xlsx")
    with open(tmp_path / "b.xlsx", "wb") as file:
        output.write(Export([found], found[:0], "xlsx", complete=lambda: False), file)
    assert all(about(tmp_path / name)["Complete"].startswith("no") for name in ("a.xlsx", "b.xlsx"))


def test_past_a_limit_nothing_is_written(cli, write, endless, tmp_path, monkeypatch):
    path = write("old", "a.xlsx")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    finished = cli("frequent", endless, "--min-count", 30, "-o", path, "--max-results", 1 << 20)
    assert (finished.status, "at most 1,048,575 rows" in finished.err) == (2, True)
    with pytest.raises(bitmine.OptionError, match="at most 32,767 characters"):
        bitmine.maximal([[letter * 9000 for letter in "abcd"]], min_count=1).write(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_memory_holds_no_cells(tmp_path, monkeypatch):
    monkeypatch.setattr("bitmine.writers.table.CHUNK_ROWS", 256)
    found = bitmine.frequent([range(13)], min_count=1)

    def peak(rows):
        tracemalloc.start()
        found[:rows].write(tmp_path / "a.xlsx")
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    found[:1].write(tmp_path / "a.xlsx")
    assert peak(8000) < 1.5 * peak(1000)
