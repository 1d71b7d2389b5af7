"""The controls of a page in Chromium, driven by real keys, at the width of a phone and of a desktop."""

import numpy as np
import pytest
from playwright.sync_api import expect

import evalsheet
from support import ROOT

LESIONS = ROOT / "examples/guides/lesions.csv"
MAX_TAB_PRESSES = 150
LONG_URL = "https://example.com/" + "a1b2c3d4" * 16


@pytest.fixture(params=[375, 1280])
def viewport(request):
    return {"width": request.param, "height": 700}


@pytest.fixture(scope="module")
def binary_report(tmp_path_factory):
    directory = tmp_path_factory.mktemp("binary")
    return evalsheet.read(LESIONS, positive="malignant", threshold=0.3, where="split=test").save(
        directory, "en,id", format="html,md", sections="matrix,classes,scores,decisions"
    )


@pytest.fixture(scope="module")
def many_class_report(tmp_path_factory):
    labels = [f"breed {index}" for index in range(30)]
    return evalsheet.evaluate(labels, labels).save(
        tmp_path_factory.mktemp("many"),
        "en",
        format="html",
        sections="table,classes",
        metrics="recall,precision,f1",
        detail="brief",
    )


def press_until_focused(page, key, selector):
    for _ in range(MAX_TAB_PRESSES):
        page.keyboard.press(key)
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"{selector!r} was not focused within {MAX_TAB_PRESSES} presses of {key}.")


def scroll_to_offset(locator, offset):
    locator.evaluate("(element, offset) => scrollBy(0, element.getBoundingClientRect().top - offset)", offset)


def test_slider_stops_at_table_rows_and_leaves_no_marker_in_print(binary_report, viewport, open_page):
    page = open_page(binary_report / "en/index.html", viewport=viewport)
    slider = page.locator("#thresholds").get_by_role("slider")
    expect(page.locator("#thresholds tr.chosen th")).to_have_text("0.3")
    expect(page.locator(".slider > .aside")).to_contain_text("stays at the reported threshold, 0.3. A ring")
    slider.press("Home")
    true_positives_by_stop = {}
    for _ in range(int(slider.get_attribute("max")) + 1):
        stop, cell_text = page.locator(".slider output, .step td.tp").all_inner_texts()
        true_positives_by_stop[stop] = cell_text
        page.keyboard.press("ArrowRight")
    table_stops = set(page.locator("#thresholds .numbers tbody th").all_inner_texts())
    assert table_stops < set(true_positives_by_stop)
    other_counts = [count for stop, count in true_positives_by_stop.items() if stop not in table_stops]
    assert len(other_counts) == len(set(other_counts))

    expect(page.locator("[id*='.step-']:visible")).to_have_count(2)
    page.emulate_media(media="print")
    expect(page.locator("[id*='.step-']:visible, figcaption .see:visible")).to_have_count(0)


def test_state_survives_reload_and_keyboard_language_switch(binary_report, viewport, open_page):
    page = open_page(binary_report / "en/index.html", viewport=viewport)
    page.locator("main summary").first.press("Enter")
    page.locator("#thresholds th button").first.press("Enter")
    page.keyboard.press("Enter")
    slider = page.get_by_role("slider")
    slider.press("End")
    page.keyboard.press("ArrowLeft")
    expected_step = slider.input_value()
    box = page.locator(".slider")
    scroll_to_offset(box, 100)

    def assert_state_is_restored():
        expect(slider).to_have_value(expected_step)
        expect(page.locator("main details[open]")).to_have_count(1)
        expect(page.locator("#thresholds [aria-sort=descending]")).to_have_count(1)
        page.wait_for_function(
            "Math.abs(document.querySelector('.slider').getBoundingClientRect().top - 100) < 5"
        )

    page.reload()
    assert_state_is_restored()
    slider.focus()
    press_until_focused(page, "Shift+Tab", "a[hreflang=id]")
    page.keyboard.press("Enter")
    page.wait_for_url("**/id/index.html")
    assert_state_is_restored()
    page.keyboard.press("Tab")
    expect(slider).to_be_focused()


def test_counts_copy_buttons_and_markdown_link_of_two_classes(binary_report, viewport, open_page):
    page = open_page(
        binary_report / "en/index.html", viewport=viewport, permissions=["clipboard-read", "clipboard-write"]
    )
    expect(page.get_by_role("link", name="Markdown")).to_have_attribute("download", "")
    cell = page.locator("#matrix td.fp")
    for count in (page.locator("#matrix .count > .fp").first, page.locator(".workings math .fp").first):
        page.mouse.move(0, 0)
        expect(cell).to_have_css("box-shadow", "none")
        count.hover()
        expect(cell).not_to_have_css("box-shadow", "none")

    derivations = page.locator(".workings > .working")
    expect(derivations.locator(".copy button[tabindex='0']")).to_have_count(1)
    page.locator("#matrix .count > :first-child").last.focus()
    press_until_focused(page, "Tab", ".copy button")
    for key in ("ArrowDown", "ArrowRight", "ArrowDown", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(derivations.nth(2).get_by_role("button", name="Copied")).to_be_focused()
    assert page.evaluate("navigator.clipboard.readText()") == derivations.nth(2).get_attribute("data-latex")


def test_long_table_keeps_header_and_search_lists_every_match(many_class_report, viewport, open_page):
    page = open_page(many_class_report / "en/index.html", viewport=viewport)
    page.locator("#glance tbody a").nth(28).focus()
    page.keyboard.press("Tab")
    page.locator("#glance tbody tr").last.evaluate("row => row.scrollIntoView({block: 'end'})")
    heading = page.locator("#glance thead button").first
    expect(heading).to_be_in_viewport()
    assert heading.evaluate(
        "element => { const {x, y} = element.getBoundingClientRect();"
        " return element.contains(document.elementFromPoint(x + 3, y + 3)) }"
    )
    assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]

    search = page.get_by_role("search")
    search.get_by_role("searchbox").press_sequentially("breed")
    for key in ("ArrowDown", "ArrowUp", "Escape"):
        page.keyboard.press(key)
    expect(search.get_by_role("link")).to_have_count(0)
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("breed")
    press_until_focused(page, "ArrowDown", ".find button")
    expect(search.get_by_role("button")).to_have_text("Show all 30 matches")
    page.keyboard.press("Enter")
    expect(search.get_by_role("link")).to_have_count(30)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="breed 11", exact=True)).to_be_in_viewport()


def test_long_url_in_examples_wraps_on_a_phone(read_content, open_page, tmp_path):
    rows = "".join(f"{actual},{predicted},{LONG_URL}\n" for actual, predicted in np.ndindex(2, 2))
    result = read_content(f"actual,predicted,text\n{rows}", examples="text")
    page = open_page(result.save(tmp_path / "page.html"), viewport={"width": 375, "height": 700})
    bounds = page.get_by_role("cell", name=LONG_URL).first.bounding_box()
    assert bounds["x"] + bounds["width"] <= 375
