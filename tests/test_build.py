"""Building a store loses nothing."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import bitmine
from bitmine import files
from tests.helpers import BITMINE, DATASETS, SHOP


def test_appends_take_turns(tmp_path, write):
    store, data = tmp_path / "store", write("1 2\n" * 100_000, "a.dat")
    bitmine.build([[3]], store)
    processes = [subprocess.Popen([*BITMINE, "build", data, "-o", store, "--append", "-q"]) for _ in range(2)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: bitmine.build(data, store, append=True), range(6)))
    assert [process.wait() for process in processes] == [0, 0]
    assert len(bitmine.read(store)) == 800_001
    assert sorted(os.listdir(tmp_path)) == ["a.dat", "store"]


def test_only_a_store_or_an_empty_file_is_replaced(tmp_path, write):
    with pytest.raises(bitmine.OptionError, match="is not a store"):
        bitmine.build([[1]], write("1 2\n", "a.dat"))
    with pytest.raises(bitmine.OptionError, match=r"no store .* to append to"):
        bitmine.build([[1]], tmp_path / "typo", append=True)
    with pytest.raises(bitmine.DataError, match="can't write"):
        bitmine.build([[1]], tmp_path / "no" / "folder")
    assert (os.listdir(tmp_path), (tmp_path / "a.dat").read_text()) == (["a.dat"], "1 2\n")
    bitmine.build([[1]], write("", "empty"))
    assert bitmine.build([[2]], tmp_path / "empty") == bitmine.read(tmp_path / "empty") == bitmine.read([[2]])


def test_a_store_knows_its_files_by_any_spelling(tmp_path, write, monkeypatch):
    data, paths = write("1 2\n", "a.dat"), write("item,top,low\n1,A,a\n2,B,b\n", "tree.txt")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    with open(data, "rb") as stream:
        stores = [bitmine.read(source) for source in (stream, "~/a.dat", ["~/a.dat"], tmp_path / "*.dat")]
    store, tree = stores[0], bitmine.read_tree(paths)
    stores += [bitmine.read(store), store.append([[3]]), bitmine.read([[3]]).append(data), *store.split("true")]
    for each in stores:
        with pytest.raises(bitmine.OptionError, match="also an input"):
            each.save("~/a.dat")
    assert tree.sources == tree.rollup(2).sources == files.identities(paths)
    assert store.rollup(tree, 1).sources == files.identities(data, paths)


def test_a_store_may_be_saved_over_itself(tmp_path):
    bitmine.read([[1]]).save(tmp_path / "store")
    bitmine.read(tmp_path / "store").append([[2]]).save(tmp_path / "store")
    assert len(bitmine.read(tmp_path / "store")) == 2


def test_no_output_is_an_input_in_a_shell(cli, write, tmp_path):
    data = write("1 2\n", "a.dat")
    with open(data) as stream, open(data, "a") as end:
        for arguments, streams in ((["-", "-o", data], {"stdin": stream}), ([data], {"stdout": end})):
            done = subprocess.run([*BITMINE, "maximal", *arguments, "--min-count", "1"], stderr=-1, **streams)
            assert (done.returncode, b"also an input" in done.stderr) == (2, True)
    assert "also an input" in cli("maximal", tmp_path, "--min-count", 1, "-o", data).err
    assert data.read_text() == "1 2\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize("megabytes", [300, 600, 1000])
def test_a_limit_on_the_address_space(tmp_path, megabytes):
    command = [
        "bash",
        "-c",
        f'ulimit -v {megabytes * 1000}; exec "$@"',
        "-",
        *BITMINE,
        "build",
        *SHOP,
        "-o",
        tmp_path / "s",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 or (done.returncode == 2 and "too little memory" in done.stderr), done.stderr


@pytest.mark.parametrize("command", ["frequent", "rules"])
def test_unplaced_is_served_or_refused(cli, write, command):
    data = [DATASETS / "wu.dat", "--layout", "fimi", "--min-count", 5]
    tree = ["--tree", write("item,top\na,A\nc,B\n")]
    assert cli(command, *data, *tree, "--unplaced", "drop").out == cli(command, *data, "--exclude", "e", "g").out != ""
    assert "has no effect" in cli(command, *data, *tree, "--unplaced", "group").err
    assert "has no effect" in cli("info", *data[:3], *tree, "--unplaced", "drop").err
