import random
import subprocess
import sys

import numpy as np
import pytest

import bitmine
from tests.helpers import as_rows, random_baskets, random_tree, tiny_tasks

BASKETS = random_baskets(0, 400, np.linspace(0.3, 0.9, 19))
PATHS = random_tree(0, 19, fan=2)

# Runs the command line in forked children, each killed at a seeded point, until one gets through.
KILLER = """
import os, random, signal, sys
import bitmine
from bitmine.cli import main
from bitmine.scheduler import checkpoint
from tests.helpers import tiny_tasks

seed, unbroken, broken, folder, *arguments = sys.argv[1:]
checkpoint.SAVE_SECONDS = checkpoint.SAVE_FACTOR = 0
draw, kills = random.Random(seed), 0

def fatal(function):
    def call(*args):
        global countdown
        countdown -= 1
        if countdown == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*args)
    return call

with tiny_tasks(60_000):
    assert main([*arguments, "--threads", "1", "-o", unbroken]) == 0
    os.fsync, os.replace, checkpoint.crc32 = fatal(lambda _: None), fatal(os.replace), fatal(checkpoint.crc32)
    while True:
        countdown, threads = draw.randint(1, 30), draw.choice("123")
        if (child := os.fork()) == 0:
            os._exit(main([*arguments, "--threads", threads, "--checkpoint", folder, "-o", broken]))
        status = os.waitpid(child, 0)[1]
        if not os.WIFSIGNALED(status):
            sys.exit(os.WEXITSTATUS(status) or print(kills))
        kills += 1
"""


@pytest.mark.parametrize(
    ("command", "extension"),
    [("maximal", "fimi"), ("closed", "csv"), ("frequent", "jsonl"), ("diverse", "csv"), ("maximal", "parquet")],
)
def test_a_run_killed_again_and_again_gives_the_same_bytes(tmp_path, write, command, extension):
    bitmine.read(BASKETS).save(tmp_path / "store")
    tree = write("item,a,b,c\n" + "".join(f"{item},{','.join(path)}\n" for item, path in PATHS.items()))
    unbroken, broken = (tmp_path / f"{name}.{extension}" for name in ("unbroken", "broken"))
    arguments = [command, tmp_path / "store", "--min-count", "30", "--tree", tree, "-q"]
    arguments += ["-k", "1000"] if command == "diverse" else []
    kills = subprocess.check_output(
        [sys.executable, "-c", KILLER, extension, unbroken, broken, tmp_path / "cp", *arguments]
    )
    assert int(kills) >= 5
    assert broken.read_bytes() == unbroken.read_bytes()


@pytest.mark.parametrize("overlap", [None, 2])
def test_timeouts_add_up_to_the_top_k(tmp_path, overlap):
    options, stops = {"min_count": 30, "max_overlap": overlap, "k": 5}, 0
    with tiny_tasks(60_000):
        while not (found := bitmine.diverse(BASKETS, PATHS, timeout=1e-9, checkpoint=tmp_path, **options)).complete:
            stops += 1
    assert stops > 2
    assert as_rows(found) == as_rows(bitmine.diverse(BASKETS, PATHS, **options))


def test_each_resumed_run_gives_all_sets_so_far(tmp_path):
    with tiny_tasks(60_000):
        whole = list(bitmine.closed(BASKETS, min_count=30))
        for most in (10, 3000, 500, None, None):
            found = bitmine.closed(BASKETS, min_count=30, max_results=most, checkpoint=tmp_path)
            assert (list(found), found.complete) == (whole[:most], most is None)


def test_a_checkpoint_of_something_else_is_refused(tmp_path):
    bitmine.maximal(BASKETS, min_count=100, checkpoint=tmp_path)
    for call, message in [
        (lambda: bitmine.maximal(BASKETS[1:], min_count=100, checkpoint=tmp_path), "other data"),
        (lambda: bitmine.maximal(BASKETS, min_count=101, checkpoint=tmp_path), "other parameters"),
        (lambda: bitmine.closed(BASKETS, min_count=100, checkpoint=tmp_path), "other parameters"),
    ]:
        with pytest.raises(bitmine.OptionError, match=f"{tmp_path} is of {message}"):
            call()


@pytest.mark.parametrize("name", ["state.json", "sets.bin"])
def test_a_damaged_checkpoint_is_refused(tmp_path, name):
    bitmine.maximal(BASKETS, min_count=100, checkpoint=tmp_path)
    whole, draw = (tmp_path / name).read_bytes(), random.Random(0)
    flips = (whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in draw.sample(range(len(whole)), 40))
    for damaged in (*flips, whole[:-5], b""):
        (tmp_path / name).write_bytes(damaged)
        with pytest.raises(bitmine.DataError, match=f"damaged .{name}"):
            bitmine.maximal(BASKETS, min_count=100, checkpoint=tmp_path)


def test_a_folder_of_other_files_or_in_use_is_refused(tmp_path, write):
    stream = bitmine.stream(BASKETS, min_count=100, checkpoint=tmp_path / "cp")
    next(stream)
    with pytest.raises(bitmine.OptionError, match="another run is using"):
        bitmine.maximal(BASKETS, min_count=100, checkpoint=tmp_path / "cp")
    stream.close()
    with pytest.raises(bitmine.OptionError, match="holds other files"):
        bitmine.maximal(BASKETS, min_count=100, checkpoint=write("mine").parent)
