import json
import os
import signal
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest

import bitmine
from bitmine.cli.parser import COMMANDS
from tests.helpers import BITMINE, DATASETS, SHOP, SHOP_TREE, STRATEGIES, random_baskets

WU = [DATASETS / "wu.dat", "--layout", "fimi", "--min-count", 2]
WU_TREE = ["--tree", DATASETS / "wu-tree.csv"]


def rows(finished):
    assert finished.status == 0, finished.err
    return [json.loads(line) for line in finished.out.splitlines()]


@pytest.mark.parametrize("command", COMMANDS)
def test_help(cli, command):
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")


def test_formats(cli, tmp_path):
    top = ["diverse", *WU, *WU_TREE, "-k", 1]
    header = "items,count,support,score,surprise,lift,significant,expected"
    assert cli(*top).out == f'{header}\n"[""a"",""c"",""e"",""g""]",4,0.4,{7 / 9},0.0,{4 / 4.5},false,4.5\n'
    assert cli(*top, "--format", "fimi").out == "a c e g (4)\n"
    assert cli(*top, "--format", "table").out.splitlines() == [
        "count  support   score  expected  lift  surprise  significant  items",
        "    4  40.000%  0.7778      4.50  0.89       0.0           no  a, c, e, g",
        "1 itemset",
    ]
    assert cli(*top, "-o", tmp_path / "a.jsonl").out == ""
    cells = list("aceg"), 4, 0.4, 7 / 9, 0, 4 / 4.5, False, 4.5
    assert json.loads((tmp_path / "a.jsonl").read_text()) == dict(zip(header.split(","), cells, strict=True))
    assert cli("frequent", *WU, "--format", "table", "--rows", 2).out.endswith("the first 2 of 43 itemsets\n")


@pytest.mark.parametrize("target", ["maximal", "closed", "frequent"])
def test_flags_are_the_librarys_options(cli, shop, shop_tree, target):
    flags = "--min-support 0.5% --min-len 2 --max-len 4 --contains 106 --exclude 100 --min-customers 9 --format jsonl"
    printed = rows(cli(target, *SHOP, *SHOP_TREE, *flags.split(), "--exclude-category", "Meat"))
    options = {"min_len": 2, "max_len": 4, "contains": 106, "exclude": [100, shop_tree.items_under("Meat")]}
    found = getattr(bitmine, target)(shop, min_support="0.5%", min_customers=9, **options)
    assert printed
    assert printed == replace(found, tree=shop_tree).to_polars().to_dicts()


def test_roll_up_and_explanations(cli, shop, shop_tree):
    flags = ["--level", "aisle", "--min-count", 20, "--exclude-category", "Drinks", "--max-overlap", 1, "--explain"]
    printed = rows(cli("diverse", *SHOP, *SHOP_TREE, *flags, "--format", "jsonl"))
    rolled = shop.rollup(shop_tree, 2, exclude=shop_tree.items_under("Drinks"))
    expected = bitmine.explain(bitmine.diverse(rolled, shop_tree.rollup(2), min_count=20, max_overlap=1))
    assert [(row["items"], row["lift"], row["baskets"]) for row in printed] == [
        (list(why.items), why.lift, why.baskets) for why in expected
    ]
    assert "customers, lift" in cli("maximal", *SHOP, *SHOP_TREE, "--min-count", 20, "--explain").out


def test_a_tree_in_the_order_lines(cli, write):
    path = write("b;i;top\n1;x;A\n1;y;B\n")
    [row] = rows(
        cli("diverse", path, "--basket", "b", "--item", "i", "--levels", "top", "--min-count", 1, "--format", "jsonl")
    )
    assert row["score"] == 1


def test_rules(cli):
    printed = rows(
        cli("rules", *WU, *WU_TREE, "--target", "diverse", "-k", 1, "--consequent-in", "g", "--format", "jsonl")
    )
    assert [(row["antecedent"], row["confidence"]) for row in printed] == [(list("ace"), 4 / 6)]


def test_build_append_and_info(cli, write, tmp_path):
    store, columns = tmp_path / "a.bitmine", ["--basket", "b", "--item", "i"]
    assert cli("build", write("b,i\n1,x\n"), *columns, "-o", store).status == 0
    assert cli("build", write("b,i\n1,y\n2,y\n"), *columns, "-o", store, "--append").status == 0
    assert bitmine.read(store).baskets(["x", "y"]) == [1]
    assert "density        75%" in cli("info", store).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["maximal", "missing.dat", "--min-count", 1], "can't read missing.dat"),
        (["maximal", DATASETS, "--min-count", 1], "files of several kinds"),
        (["maximal", *WU[:3]], "--min-support (such as 0.02 or 2%) or --min-count"),
        (["maximal", *WU[:3], "--min-support", 5], "use --min-count"),
        (["maximal", *WU, "--format", "xml"], "unknown format"),
        (["maximal", *WU, "--no-diffsets"], "--diffsets is a switch of the genmax strategy"),
        (["maximal", *WU, "--level", 1], "give a --tree"),
        (["maximal", *WU, *WU_TREE, "--exclude-category", "C44"], "did you mean 'C4'"),
        (["closed", *WU, "--strategy", "fpstar"], "can't serve closed"),
        (["diverse", *WU], "give a --tree"),
        (["diverse", *WU, *WU_TREE, "-k", 0], "k must be"),
        (["diverse", *WU, *WU_TREE, "--level", 1], "not scored"),
        (["diverse", *WU, *SHOP_TREE], "no category for 7 frequent items"),
        (["rules", *WU, "--format", "fimi"], "only itemsets"),
        (["maximal", DATASETS / "shop-orders.csv"], "--basket and --item"),
        (["build", *SHOP], "is not a store"),
        (["build", *SHOP, "--append"], "is not a store"),
        (["report", *WU, *SHOP_TREE], "--unplaced"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_output(cli, write, arguments, message):
    output = write("old", "out.csv")
    status, out, err = cli(*arguments, "-o", output, "-q")
    assert (status, out, err.count("bitmine: ")) == (2, "", 1)
    assert message in err
    assert (output.read_text(), os.listdir(output.parent)) == ("old", ["out.csv"])


def test_no_command_writes_over_its_input(cli, write):
    path = write("1 2\n", "a.dat")
    for command in (["maximal", path, "--min-count", 1], ["build", path]):
        assert "is also an input" in cli(*command, "-o", path).err
    assert path.read_text() == "1 2\n"


def test_frequent_sets_that_no_disk_holds_are_refused(cli, write):
    status, _, err = cli("frequent", write(" ".join(map(str, range(40))), "a.dat"), "--min-count", 1)
    assert status == 2
    assert "--max-len" in err


def test_the_same_bytes_for_any_hash_seed_and_threads(tmp_path):
    baskets = random_baskets(0, 3000, np.linspace(0.6, 0.97, 26))
    bitmine.read([[f"w{item}" for item in basket] for basket in baskets]).save(tmp_path / "store")
    outputs = set()
    for number in "123":
        command = [*BITMINE, "closed", tmp_path / "store", "--min-support", "25%", "--threads", number]
        outputs.add(subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": number}))
    assert len(outputs) == 1


def test_a_closed_pipe_ends_the_run_quietly(endless):
    with subprocess.Popen([*BITMINE, "maximal", endless, "--min-count", "30"], stdout=-1, stderr=-1) as process:
        assert process.stdout.readline() == b"items,count,support\n"
        process.stdout.close()
        assert process.wait(60) == 0
        assert all(line.startswith((b"bitmine: read", b"bitmine: compiling")) for line in process.stderr)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_progress_shows_and_ctrl_c_stops(endless, write, strategy):
    output = write("old", "out.csv")
    command = [*BITMINE, "maximal", endless, "--min-count", "30", "--strategy", strategy, "--progress", "-o", output]
    with subprocess.Popen(
        command, stderr=-1, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        shown = b""
        while b"% of the search" not in shown:
            shown += process.stderr.read1() or pytest.fail(shown.decode())
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        shown += process.communicate(timeout=60)[1]
    assert (process.returncode, output.read_text(), os.listdir(output.parent)) == (130, "old", ["out.csv"])
    assert b" sets in " in shown
    assert b"Traceback" not in shown
