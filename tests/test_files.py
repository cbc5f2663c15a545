"""Writing loses nothing, and leaves nothing behind."""

import os
import subprocess
import sys

import pytest

import bitmine
from tests.helpers import BITMINE


def test_the_next_write_removes_a_killed_writers_draft_but_not_a_live_ones(tmp_path):
    script = "import bitmine, os, sys; os.fsync = lambda _: os._exit(9); bitmine.read([[1]]).save(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, tmp_path / "store"])
    assert len(os.listdir(tmp_path)) == 1
    (live := tmp_path / f".store.0123abcd-{os.getpid()}.part").touch()
    bitmine.read([[1]]).save(tmp_path / "store")
    assert sorted(os.listdir(tmp_path)) == [live.name, "store"]


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="no such device")
def test_standard_output_by_its_path_is_appended_to(write):
    log = write("old\n", "log")
    with open(log, "a") as file:
        flags = ["--min-count", "1", "--format", "fimi", "-o", "/dev/stdout"]
        subprocess.run([*BITMINE, "maximal", write("1 2\n", "a.dat"), *flags], stdout=file, check=True)
    assert log.read_text() == "old\n1 2 (1)\n"


def test_a_result_spares_its_data_by_any_spelling(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = write("1 2\n", "a.dat")
    os.link(path, tmp_path / "b.dat")
    for output in (path, "~/a.dat", tmp_path / "b.dat"):
        with pytest.raises(bitmine.OptionError, match="also an input"):
            bitmine.maximal(path, min_count=1).write(output)
    assert path.read_text() == "1 2\n"


def test_a_program_without_standard_error(monkeypatch, write):
    monkeypatch.setattr(sys, "stderr", None)
    assert len(bitmine.maximal(write("1 2\n", "a.dat"), min_count=2, progress=True)) == 0
