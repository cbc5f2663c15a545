"""A report in a real browser."""

import shutil

import pytest

import bitmine
from tests.helpers import DATASETS

pytestmark = pytest.mark.browser

ODD = ["<b>", "</script><i>", '" title="x', "{{ 7 }}", "a" * 300, "no\xa0break", "抹茶\u3000ラテ", "👩\u200d🍳", "شاي"]
PAIRS = {"ham": "rye", "hamburger buns": "beef", "cola": "rum", "chocolate": "cream", "Café": "milk"}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser, tmp_path, shop_tree):
    """Open a report, by default of the shop. The page may neither log a problem nor ask for anything."""
    path, problems, pages = tmp_path / "a.html", [], []
    columns = {"basket": "order_id", "item": "product_id", "customer": "customer_id", "value": "sales"}

    def visit(data=None, tree=shop_tree, width=1280, device=(), **options):
        bitmine.report(data or bitmine.read(DATASETS / "shop-orders.csv", **columns), tree, path, **options)
        page = browser.new_page(viewport={"width": width, "height": 800}, **dict(device))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or problems.append(request))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not problems


def cards(page):
    names = "cards => cards.map(card => [...card.querySelectorAll('.name')].map(name => name.textContent))"
    return list(map(set, page.locator(".card").evaluate_all(names)))


def await_heading(page, heading):
    page.locator("#bundles h2:visible").get_by_text(heading).wait_for(timeout=5000)


def pick(page, typed, heading=None):
    page.fill("#search", typed)
    page.get_by_role("listbox").get_by_role("option").first.click()
    await_heading(page, heading or typed)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_picking_is_exact_and_reaches_past_the_rows_on_show(visit):
    baskets = [list(pair) for pair in PAIRS.items()] * 30 + [["salt"]]
    tree = {**dict.fromkeys([*PAIRS, "salt"], "Left"), **dict.fromkeys(PAIRS.values(), "Right"), "cream": "Left"}
    page = visit(baskets, tree, k=1)
    assert len(cards(page)) == 1
    for typed, name in ("ham", "ham"), ("COLA", "cola"), ("cafe", "Café"), ("choc", "chocolate"):
        pick(page, typed, name)
        assert cards(page) == [{name, PAIRS[name]}]
    pick(page, "Right")
    assert len(cards(page)) == 4
    pick(page, "salt")
    assert (cards(page), page.inner_text("#summary")) == ([], "Bought in 1 basket. No bundle on this page has it.")
    page.click("#wider")
    await_heading(page, "Left")
    page.fill("#search", "pepper")
    assert page.is_visible("#unknown")


def test_what_was_left_out_says_so_when_picked(visit):
    page = visit(exclude_category="Drinks")
    for name in "cola", "Drinks":
        pick(page, name)
        assert "left out of this report" in page.inner_text("#summary").lower()


def test_products_of_one_name_are_told_apart(visit):
    tree = bitmine.read_tree({1: "A", 2: "A", 3: "B", 4: "B"}, name={1: "tea", 2: "tea", 3: "jam", 4: "oats"})
    page = visit([[1, 3], [2, 4]] * 30, tree)
    pick(page, "tea 2", "tea (2)")
    assert cards(page) == [{"tea (2)", "oats"}]
    pick(page, "3", "jam")


def test_sorting_keeps_each_bundles_rank(visit):
    page = visit(min_count=8, k=20)
    ranked = cards(page)
    for figure in "count", "customers", "value", "lift", "surprise", "score":
        page.locator(".card").first.evaluate("card => card.classList.add('stale')")
        page.select_option("#sort", figure)
        page.locator(".card.stale").first.wait_for(state="detached")
        texts = page.locator(f"[data-figure={figure}]").all_inner_texts()
        numbers = [float(text.rstrip("×%").replace(",", "")) for text in texts]  # noqa: RUF001
        assert numbers == sorted(numbers, reverse=True)
        assert [ranked[int(rank) - 1] for rank in page.locator(".rank").all_inner_texts()] == cards(page)


def test_back_and_forward_restore_the_view(visit):
    page = visit()
    leaders = cards(page)
    pick(page, "tomatoes")
    picked = cards(page)
    page.get_by_role("link", name="The data").click()
    assert cards(page) == picked != leaders
    page.fill("#search", "half a word")
    page.go_back()
    await_heading(page, "The top")
    assert (cards(page), page.input_value("#search")) == (leaders, "")
    page.go_forward()
    await_heading(page, "tomatoes")
    assert cards(page) == picked


def test_a_pair_of_the_picture_leads_to_its_bundles(visit):
    page = visit(min_count=8)
    link = page.locator(".links a").first
    link.click()
    await_heading(page, link.locator(".ends").inner_text())
    assert f", {len(cards(page))} bundles" in link.inner_text()


def test_a_phone_needs_no_hover_and_no_sideways_scroll(visit):
    page = visit(width=320, device={"has_touch": True}, min_count=8)
    assert fits(page)
    assert page.locator("[title]").count() == 0
    assert all(part.is_visible() for part in page.locator(".card .trail, .card dd, .links .quiet").all())
    page.tap("#search")
    page.get_by_role("listbox").get_by_role("option").filter(has_text="Dairy").tap()
    await_heading(page, "Dairy")
    assert fits(page)


def test_the_keyboard_alone(visit):
    page = visit()
    for _ in range(4):
        page.keyboard.press("Tab")
    page.keyboard.type("ch")
    second = page.locator("#choices .name").nth(1).inner_text()
    for key in "ArrowDown", "ArrowDown", "ArrowUp", "Enter":
        page.keyboard.press(key)
    await_heading(page, second)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    await_heading(page, "The top")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.wait_for_url("**#sort=count")


@pytest.mark.parametrize(
    ("scheme", "media", "dark"), [("light", "screen", 0), ("dark", "screen", 1), ("dark", "print", 0)]
)
def test_colours(visit, scheme, media, dark):
    page = visit(min_count=8)
    page.emulate_media(color_scheme=scheme, media=media)

    def brightness(selector, style):
        colour = page.locator(selector).first.evaluate(f"part => getComputedStyle(part).{style}")
        return sum(map(int, colour[4:-1].split(","))) / 3

    ground = brightness(".card", "backgroundColor")
    assert (ground < 128) == dark
    assert all(abs(brightness(text, "color") - ground) > 128 for text in (".name", ".trail", ".minor dd"))


def test_print_has_the_whole_list(visit):
    page = visit(min_count=5, k=188)
    shown = len(cards(page))
    page.click("#more")
    assert shown < len(cards(page)) < 188
    assert page.pdf().startswith(b"%PDF")
    page.emulate_media(media="print")
    assert page.locator(".card:visible").count() == 188
    assert not page.is_visible("#search")


def test_without_a_script_the_first_cards_are_the_same(visit):
    plain, scripted = visit(device={"java_script_enabled": False}, min_count=8), visit(min_count=8)
    assert plain.inner_text("#cards") == scripted.inner_text("#cards")
    assert not plain.is_visible("#search")


def test_an_empty_result(visit):
    page = visit([["a"]], {"a": "A"}, min_count=2)
    await_heading(page, "No bundle stands out")
    assert page.locator(".card, svg, select:visible").count() == 0
    pick(page, "a")


def test_odd_names_stay_as_typed(visit):
    tree = bitmine.read_tree({name: [name, "<u>"] for name in ODD}, levels=["<s>", '"'])
    page = visit([ODD] * 2 + [ODD[:1]], tree, width=320, min_count=1, title="<b>", contains="<b>", notes=ODD)
    assert (cards(page), page.title()) == ([set(ODD)], "<b>")
    assert page.locator(".doubt").inner_text().startswith("Too large to test")
    for name in ODD:
        pick(page, name)
        assert page.locator("b, i, u, s").count() == 0
        assert fits(page)
