"""The docs' examples run, and the reference is whole."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bitmine
from bitmine.cli.parser import COMMANDS
from tests.helpers import DATASETS, ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@every_page
def test_examples(page, tmp_path, monkeypatch):
    """Blocks marked `console` need a network, a cluster or minutes, and CI runs the README's own two commands."""
    shutil.copytree(DATASETS, tmp_path / "datasets")
    shutil.copytree(ROOT / "tests", tmp_path / "tests", ignore=shutil.ignore_patterns("*.py*"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "python")), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(session).failed == 0
    for script in blocks(page, "sh") if page.name != "README.md" else ():
        subprocess.run(["bash", "-ec", script], check=True)


@pytest.mark.parametrize(("output", "language"), [(0, "sh"), (1, "console")])
def test_the_readmes_output(cli, monkeypatch, output, language):
    monkeypatch.chdir(ROOT)
    arguments = blocks(PAGES[0], language)[0].partition(".venv/bin/bitmine")[2].replace("\\\n", " ").split()
    assert cli(*arguments, "--format", "table").out == blocks(PAGES[0], "text")[output]


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or re.search(rf"^#+ {anchor.replace('-', '.')}$", path.read_text("utf-8"), re.I | re.M)


def test_the_reference_has_every_public_name():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "reference.md").read_text("utf-8")))
    assert all(getattr(bitmine, name) for name in bitmine.__all__)
    assert {*bitmine.__all__, *inspect.signature(bitmine.maximal).parameters.keys() - {"options"}, *COMMANDS} <= words
