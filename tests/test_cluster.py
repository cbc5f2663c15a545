"""On a real Dask cluster of worker processes, on this machine's loopback."""

import os
import signal
import socket
import threading
import time
from unittest import mock

import polars as pl
import pytest
from distributed import Client, LocalCluster

import bitmine
from bitmine.scheduler import cluster
from tests.helpers import as_rows
from tools.benchmark.simulate import Costs, Measured, simulate


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as running, Client(running, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def made():
    return bitmine.generate("symmetric", baskets=100_000)


def columns(found):
    return found.sets.members.tolist(), found.lengths.tolist(), found.counts.tolist()


@pytest.mark.parametrize("target", ["maximal", "closed", "frequent"])
def test_results_equal_the_local_ones_in_order(client, made, target):
    mine = getattr(bitmine, target)
    found = mine(made.store, min_support=0.2, executor=client)
    assert found.stats.tasks > 4
    assert columns(found) == columns(mine(made.store, min_support=0.2))


def test_the_kth_score_is_shared(client, made):
    found = bitmine.diverse(made.store, made.tree, min_support=0.12, executor=client)
    assert as_rows(found) == as_rows(bitmine.diverse(made.store, made.tree, min_support=0.12))
    assert found.stats.scored < 5000


def test_by_address_with_a_checkpoint(client, made, cli, tmp_path):
    made.save(tmp_path / "a.bitmine")
    command = ["maximal", tmp_path / "a.bitmine", "--min-support", "20%"]
    remote = [*command, "--cluster", client.scheduler.address, "--checkpoint", tmp_path / "cp"]
    assert cli(*remote, "--max-results", 100).status == 3
    assert cli(*remote)[:2] == cli(*command)[:2]


@pytest.mark.parametrize("victims", [1, 2])
def test_killed_workers_lose_no_result(client, made, victims):
    client.wait_for_workers(2)
    expected, found = bitmine.maximal(made.store, min_support=0.09), []
    for batch in bitmine.stream(made.store, min_support=0.09, executor=client):
        found.append(batch.sets)
        for pid in list(client.run(os.getpid).values())[:victims] if len(found) == 3 else ():
            os.kill(pid, signal.SIGKILL)
    assert len(found) > 6
    assert (type(expected.sets).join(found).members == expected.sets.members).all()


def test_workers_write_parts_and_a_killed_one_loses_none(client, made, tmp_path):
    client.wait_for_workers(2)
    victim, expected = next(iter(client.run(os.getpid).values())), bitmine.maximal(made.store, min_support=0.09)

    def kill_once_parts_appear():
        while len(list(tmp_path.glob(".drafts-*/*"))) < 2 and not (tmp_path / "_manifest.json").exists():
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)

    threading.Thread(target=kill_once_parts_appear, daemon=True).start()
    with mock.patch("bitmine.writers.arrow.write", side_effect=AssertionError("the client wrote a part")):
        bitmine.stream(made.store, min_support=0.09, executor=client).write(tmp_path)
    assert pl.read_parquet(tmp_path / "part-*.parquet").equals(expected.to_polars())


def test_an_address_that_does_not_answer(cli, made, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    made.save(tmp_path / "a.bitmine")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        status, _, err = cli("maximal", tmp_path / "a.bitmine", "--min-count", 2000, "--cluster", address)
    assert status == 2
    assert f"no Dask scheduler answers at {address}" in err


@pytest.mark.parametrize("address", ["nonsense://", "127.0.0.1", "127.0.0.1:port"])
def test_a_malformed_address(made, address):
    with pytest.raises(bitmine.OptionError, match="check the address"):
        bitmine.maximal(made.store, min_count=2000, executor=address)


def test_a_cluster_without_workers(made, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with local_cluster(0) as empty, pytest.raises(bitmine.BitmineError, match="no workers"):
        bitmine.maximal(made.store, min_count=2000, executor=empty.scheduler_address)


def test_the_simulation_shares_work_and_is_held_back_by_the_client():
    root = Measured(0.01, 0, [Measured(0.05, 1000) for _ in range(4000)])
    assert simulate(root, 1, Costs(0, 0, 0), None) == pytest.approx(200.01)
    assert simulate(root, 8, Costs(0, 0, 0), None) == pytest.approx(25, rel=0.05)
    assert simulate(root, 8, Costs(0, 0, 1e-4), None) >= 400
    assert simulate(root, 8, Costs(0, 0, 1e-4), 1e-5) == pytest.approx(30, rel=0.05)
