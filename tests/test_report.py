import re
import shutil

import pytest

import bitmine
from tests.helpers import SHOP, SHOP_TREE

MARKUP = ["<b>", "</script><i>", '" title="x', "a" * 300]


def test_the_page_is_self_contained_and_holds_the_top_k(cli, tmp_path, shop, shop_tree):
    assert cli("report", *SHOP, *SHOP_TREE, "--min-count", 10, "-k", 4, "-o", tmp_path / "a.html").status == 0
    page = (tmp_path / "a.html").read_text("utf-8")
    assert not re.search(r"https?:|src=|href=|url\(", page)
    assert page.count("<article") == 4
    assert f"<dd>{len(bitmine.maximal(shop, min_count=10)):,}</dd>" in page
    assert all(name in page for name in bitmine.explain(bitmine.diverse(shop, shop_tree, min_count=10))[0].names)


def test_an_empty_report_says_why(tmp_path):
    assert len(bitmine.report([["a"]], {"a": "A"}, tmp_path / "a.html", min_count=2)) == 0
    assert "the best count is 1" in (tmp_path / "a.html").read_text("utf-8")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def visit(browser, path, width):
    page, problems = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message))
    page.goto(path.as_uri())
    assert not problems
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 360])
def test_the_table_sorts_and_filters(browser, tmp_path, shop, shop_tree, width):
    bitmine.report(shop, shop_tree, tmp_path / "a.html", min_count=8)
    page = visit(browser, tmp_path / "a.html", width)
    for descending in (True, False):
        page.click("#sets button:text('baskets')")
        counts = [int(text) for text in page.locator("#sets td:nth-child(5)").all_inner_texts()]
        assert counts == sorted(counts, reverse=descending)
    page.fill("#filter", "CHARCOAL dairy")
    shown = page.locator("#sets tbody tr:visible").all_inner_texts()
    assert 0 < len(shown) < len(counts)
    assert all("charcoal" in row for row in shown)


@pytest.mark.browser
def test_labels_stay_text(browser, tmp_path):
    tree = bitmine.read_tree({label: [label, "<u>"] for label in MARKUP}, levels=["<s>", '"'])
    bitmine.report([MARKUP], tree, tmp_path / "a.html", min_count=1, title="<b>", contains="<b>")
    page = visit(browser, tmp_path / "a.html", 360)
    assert page.locator("b, i, u, s").count() == 0
    assert sorted(page.locator(".item").all_inner_texts()) == sorted(MARKUP)
