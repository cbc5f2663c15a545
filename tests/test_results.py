import csv
import errno
import io
import json
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bitmine
from bitmine import files
from bitmine.writers import output
from bitmine.writers.output import FORMATS
from bitmine.writers.table import Export
from tests.helpers import BITMINE, letters

LABELS = sorted(["007", "7", "NA", "a,b", "=1+1", "[red]", "<b>", 'q"\\', "é\n", "\x1b[31m", "\x9b", "x" * 200])


@pytest.mark.parametrize("labels", [LABELS, [-3, 5, 9_000_000_000]], ids=["text", "ints"])
def test_labels_survive_every_way_out(tmp_path, labels):
    bitmine.read([labels, labels, []]).save(tmp_path / "store")
    found = bitmine.diverse(tmp_path / "store", dict.fromkeys(labels, "A"), min_count=2)
    figures = {"score": 0, "surprise": 0, "lift": 1, "significant": None if len(labels) > 8 else False, "expected": 2}
    expected = [{"items": labels, "count": 2, "support": 2 / 3, **figures}]
    for name in ("a.csv", "a.jsonl", "a.parquet"):
        found.write(tmp_path / name)
    with open(tmp_path / "a.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["items"].startswith("[")  # never a formula
    assert [{name: json.loads(cell or "null") for name, cell in row.items()} for row in rows] == expected
    assert [json.loads((tmp_path / "a.jsonl").read_bytes())] == expected
    assert pl.read_parquet(tmp_path / "a.parquet").to_dicts() == found.to_polars().to_dicts() == expected
    assert found.to_arrow().to_pylist() == found.to_pandas().to_dict("records") == expected


def test_labels_stay_text_on_a_terminal_and_in_a_notebook(tmp_path):
    found = bitmine.maximal([LABELS], min_count=1)
    found.write(tmp_path / "a.csv")
    for text in (
        repr(found),
        str(bitmine.explain(found)[0]),
        repr(bitmine.info([LABELS])),
        (tmp_path / "a.csv").read_text("utf-8"),
    ):
        assert not {"\x1b", "\x9b"} & set(text)
    assert "\\x1b[31m" in repr(found)
    assert "&lt;b&gt;" in found._repr_html_()
    assert "<b>" not in found._repr_html_()


def test_fimi_refuses_white_space_and_leaves_the_old_file(write):
    path = write("old", "a.fimi")
    with pytest.raises(bitmine.OptionError, match="can't hold 'a b'"):
        bitmine.maximal([["a b"]], min_count=1).write(path)
    assert path.read_text() == "old"


def test_many_rows_in_every_format(tmp_path):
    found = bitmine.frequent([range(17), range(9)], min_count=1)
    expected = [{"items": list(each.items), "count": each.count, "support": each.support} for each in found]
    for name in ("a.csv", "a.jsonl", "a.parquet", "a.fimi"):
        found.write(tmp_path / name)
    assert len(expected) == 2**17 - 1
    assert (
        pl.read_ndjson(tmp_path / "a.jsonl").to_dicts()
        == pl.read_parquet(tmp_path / "a.parquet").to_dicts()
        == expected
    )
    assert pd.read_csv(tmp_path / "a.csv", converters={"items": json.loads}).to_dict("records") == expected
    assert (tmp_path / "a.fimi").read_text().splitlines() == [
        f"{' '.join(map(str, row['items']))} ({row['count']})" for row in expected
    ]
    assert repr(found).endswith("the first 20 of 131,071 itemsets")


def test_an_empty_result_has_its_columns(tmp_path):
    found = bitmine.diverse(letters("a"), {"a": "A"}, min_count=2)
    found.write(tmp_path / "a.csv")
    found.write(tmp_path / "a.parquet")
    columns = ["items", "count", "support", "score", "surprise", "lift", "significant", "expected"]
    assert (tmp_path / "a.csv").read_text() == ",".join(columns) + "\n"
    assert pl.read_parquet(tmp_path / "a.parquet").columns == found.to_arrow().column_names == columns


def test_indexing():
    found = bitmine.frequent(letters("abc,ab,a"), min_count=1)
    rows = list(found)
    assert (found[0], found[-1]) == (rows[0], rows[-1])
    assert (list(found[2:5]), list(found[::-2]), list(found[[3, 1]])) == (rows[2:5], rows[::-2], [rows[3], rows[1]])
    assert list(found[found.lengths == 2]) == [row for row in rows if len(row.items) == 2]
    assert (found.parameters["min_count"], found.parameters["target"], found.complete) == (1, "frequent", True)
    with pytest.raises(IndexError):
        found[len(rows)]


def test_explanation():
    lines = pd.DataFrame({"b": ["o1", "o1", "o2", "o2", "o3", "o4"], "i": [1, 2, 1, 2, 1, 3], "c": list("xxxxyz")})
    products = pd.DataFrame({"i": [1, 2], "name": ["tea", "jam"], "top": ["A", "A"], "low": ["A1", "A2"]})
    store, tree = (bitmine.read(lines, basket="b", item="i", customer="c"), bitmine.read_tree(products, name="name"))
    [why] = bitmine.explain(bitmine.diverse(store, tree, min_count=2))
    assert (why.names, why.paths) == (("tea", "jam"), (("A", "A1"), ("A", "A2")))
    assert (why.score, why.shares) == (1 / 3, {"top": 0, "low": 1 / 3})
    assert (why.lift, why.split, why.customers, why.baskets) == (1, ((2,), (1,)), 1, ["o1", "o2"])
    assert bitmine.explain(bitmine.rules(bitmine.maximal(store, min_count=2)), tree) == [why, why]


def test_info(shop):
    summary = bitmine.info(shop)
    assert (summary.baskets, summary.customers, summary.lines) == (1500, 120, shop.counts.sum())
    assert summary.top_items[0][2] == shop.counts.max()
    assert len(summary.ladder) > 5
    for rung in summary.ladder:
        lengths = bitmine.frequent(shop, min_support=rung.min_support, max_len=2).lengths.tolist()
        assert (rung.items, rung.pairs) == (lengths.count(1), lengths.count(2))


FIGURES = {
    "score": np.array([0.5, 1.0, 0.0]),
    "surprise": np.array([1234.56, 0.25, 0.0]),
    "lift": np.array([2.5, 1.5, 1.0]),
    "significant": np.ma.array([True, False, True], mask=[False, False, True]),
    "expected": np.array([0.8, 1.25, 3.0]),
    "customers": np.array([2, 1, 1], np.int32),
    "value": np.array([1999.5, -2.0, 0.0]),
    "other_count": np.array([0, 1, 2]),
    "other_support": np.array([0.0, 0.25, 0.5]),
    "strength": np.array([17.5, 3.0, 0.0]),
}


def with_figures(names):
    return replace(bitmine.maximal(letters("a,b,c"), min_count=1), figures={name: FIGURES[name] for name in names})


@pytest.mark.parametrize("names", [list(FIGURES), ["significant"], ["other_count", "other_support", "strength"]])
@pytest.mark.parametrize("rows", [slice(None), slice(2), slice(None, None, -1), slice(2, 3), slice(0)])
def test_any_mix_of_figures_in_every_way_out(tmp_path, names, rows):
    found, columns = with_figures(names)[rows], ["items", "count", "support", *names]
    expected = [{name: getattr(row, name) for name in columns} | {"items": list(row.items)} for row in found]
    assert all([row[name] for row in expected] == FIGURES[name][rows].tolist() for name in names)
    for name in ("a.csv", "a.jsonl", "a.parquet"):
        found.write(tmp_path / name)
    lines = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [{name: json.loads(cell) if cell else None for name, cell in row.items()} for row in lines] == expected
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())) == expected
    assert pl.read_parquet(tmp_path / "a.parquet").to_dicts() == found.to_polars().to_dicts() == expected
    assert found.to_arrow().to_pylist() == found.to_pandas().to_dict("records") == expected
    assert lines.fieldnames == found.to_polars().columns == list(found.to_pandas()) == columns
    assert found.to_polars().schema.get("significant", pl.Boolean) == pl.Boolean
    assert found._repr_html_().count("<td") == len(found) * len(columns)


def test_figures_on_a_terminal():
    header, first, second, third, _ = map(str.split, repr(with_figures(list(FIGURES)[:7])).splitlines())
    assert " ".join(header) == "count support score expected lift surprise significant customers value items"
    assert " ".join(first[:-1]) == "1 33.333% 0.5000 0.80 2.50 1,234.6 yes 2 1,999.50"
    assert (second[6], third[6]) == ("no", "-")


def test_no_result_is_written_over_its_sources(write):
    data, categories = write("a b\n", "a.dat"), write("item,top\na,A\nb,B\n")
    store, tree = bitmine.read(letters("ab")), bitmine.read_tree({"a": "A", "b": "B"})
    store.sources, tree.sources = files.identities(data), files.identities(categories)
    found = bitmine.diverse(store, tree, min_count=1)
    for result in (found, found[:0], bitmine.rules(found)):
        for path in (data, categories):
            with pytest.raises(bitmine.OptionError, match="also an input"):
                result.write(path, "csv")
    assert (data.read_text(), categories.read_text()) == ("a b\n", "item,top\na,A\nb,B\n")


class Failing(io.BytesIO):
    def __init__(self, error):
        self.error = error

    def write(self, data):
        raise self.error


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), BrokenPipeError()])
def test_a_full_disk_or_a_closed_pipe_is_the_same_error_in_every_format(capfd, format, error):
    found = bitmine.frequent([range(8)], min_count=1)
    with pytest.raises(OSError) as caught:
        output.write(Export([found], found[:0], format), Failing(error))
    assert caught.value is error
    assert "panic" not in capfd.readouterr().err


def test_parquet_to_a_closed_pipe_ends_the_run_quietly(endless):
    command = [*BITMINE, "maximal", endless, "--min-count", "30", "--format", "parquet", "-q"]
    with subprocess.Popen(command, stdout=-1, stderr=-1) as process:
        assert process.stdout.read(4) == b"PAR1"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit, bitmine.TooManyResults])
def test_parquet_from_a_failed_search_has_no_footer(error):
    found, file = bitmine.frequent([range(8)], min_count=1), io.BytesIO()

    def tables():
        yield found
        raise error

    with pytest.raises(error):
        output.write(Export(tables(), found[:0], "parquet"), file)
    assert b"PAR1" not in file.getvalue()[4:]
