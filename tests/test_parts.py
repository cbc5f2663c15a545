"""Results as a folder of Parquet parts."""

import json
import os
from unittest import mock

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest

import bitmine
from bitmine.scheduler import workers
from tests.helpers import random_baskets, tiny_tasks

BASKETS = random_baskets(0, 300, np.linspace(0.3, 0.9, 18))


def saved(folder):
    manifest = json.loads((folder / "_manifest.json").read_text())
    frame = pl.concat([pl.read_parquet(folder / part["file"]) for part in manifest["parts"]])
    assert len(frame) == manifest["rows"] == pq.read_table(folder).num_rows
    return frame.to_dicts(), manifest["complete"]


@pytest.mark.parametrize("options", [{"threads": 1}, {"threads": 3}, {"max_results": 700}, {"min_len": 19}], ids=str)
def test_the_parts_hold_the_sets_in_order_and_replace_an_earlier_run(tmp_path, options):
    with tiny_tasks(100_000):
        bitmine.stream(BASKETS, target="frequent", min_count=20).write(f"{tmp_path}/sets/")
        bitmine.stream(BASKETS, min_count=30, **options).write(tmp_path / "sets")
        whole = bitmine.maximal(BASKETS, min_count=30, **options)
    assert saved(tmp_path / "sets") == (whole.to_polars().to_dicts(), whole.complete)


def test_a_job_that_ran_twice_doubles_nothing(tmp_path):
    run_job = workers.run_job
    with tiny_tasks(100_000), mock.patch.object(workers, "run_job", lambda *job: run_job(*job) and run_job(*job)):
        bitmine.stream(BASKETS, min_count=30).write(tmp_path)
        assert saved(tmp_path)[0] == bitmine.maximal(BASKETS, min_count=30).to_polars().to_dicts()
    assert not list(tmp_path.glob(".drafts*"))


def test_a_failed_run_leaves_the_earlier_one_and_other_files_are_spared(tmp_path, cli, write):
    path = write("1 2\n", "a.dat")
    assert cli("maximal", path, "--min-count", 1, "-o", f"{tmp_path}/sets/").status == 0
    before = saved(tmp_path / "sets")
    with pytest.raises(bitmine.TooManyResults):
        bitmine.stream([range(60)], target="frequent", min_count=1).write(tmp_path / "sets")
    assert saved(tmp_path / "sets") == before == ([{"items": [1, 2], "count": 1, "support": 1}], True)
    assert "holds other files" in cli("maximal", path, "--min-count", 1, "-o", tmp_path).err
    assert "are Parquet" in cli("maximal", path, "--min-count", 1, "-o", tmp_path / "sets", "--format", "csv").err
    assert sorted(os.listdir(tmp_path)) == ["a.dat", "sets"]


def test_a_stream_writes_single_files_too(tmp_path):
    bitmine.stream(BASKETS, min_count=30).write(tmp_path / "a.csv")
    bitmine.maximal(BASKETS, min_count=30).write(tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
