"""The HTML pages in Chromium: the system's build, or else the one from `playwright install chromium`."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urldefrag, urljoin
from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sklearn import metrics

import evalsheet
from support import ABC, LANGUAGES, PATIENTS, format_predictions_csv, run_command

EXPAND_DETAILS_SCRIPT = "document.querySelectorAll('details').forEach(details => details.open = true)"
SCROLL_WIDTH_SCRIPT = "document.documentElement.scrollWidth"
PHONE_VIEWPORT = {"width": 360, "height": 740}
MAX_TAB_PRESSES = 40
parametrize_viewport = pytest.mark.parametrize(
    "viewport", [{"width": 375, "height": 700}, {"width": 1280, "height": 800}]
)


@contextmanager
def serve_directory(directory):
    """Serve `directory` on a free loopback port, and yield its URL."""
    handler = partial(SimpleHTTPRequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture(params=["file", "http_subdirectory"])
def home_url(request, example_site):
    if request.param == "file":
        yield (example_site / "index.html").as_uri()
        return
    with serve_directory(example_site.parent) as root_url:
        yield f"{root_url}site/"


def list_rendered_fonts(page, selector):
    """Return the fonts with which Chromium draws the elements that match `selector`."""
    session = page.context.new_cdp_session(page)
    session.send("DOM.enable")
    session.send("CSS.enable")
    root_id = session.send("DOM.getDocument")["root"]["nodeId"]
    node_ids = session.send("DOM.querySelectorAll", {"nodeId": root_id, "selector": selector})["nodeIds"]
    return [
        *session.send("CSS.getPlatformFontsForNode", {"nodeId": node_id})["fonts"] for node_id in node_ids
    ]


def press_enter_on_link(page, text_suffix):
    """Press Tab until the text of the focused element ends with `text_suffix`, and then press Enter."""
    for _ in range(MAX_TAB_PRESSES):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent").endswith(text_suffix):
            page.keyboard.press("Enter")
            return
    pytest.fail(f"No element ending in {text_suffix!r} was focused within {MAX_TAB_PRESSES} presses of Tab.")


def click_without_scrolling(page, locator):
    """Click `locator` at its current position. `Locator.click` would scroll first."""
    bounds = locator.bounding_box()
    page.mouse.click(bounds["x"] + 9, bounds["y"] + bounds["height"] / 2)


@pytest.mark.parametrize("class_count", [2, 10, 30])
def test_phone_page_has_no_horizontal_overflow_and_makes_no_requests(class_count, open_page, tmp_path):
    prefixes = ("W" * 70, "ゴールデン・レトリーバーの子犬", "시베리안 허스키")
    labels = [f"{prefixes[index % 3]}{index}" for index in range(class_count)]
    matrix = np.random.default_rng(0).integers(10**6, size=(class_count, class_count))
    evalsheet.from_matrix(matrix, rows="actual", labels=labels).save(tmp_path, title="W" * 60)
    for file in ("index.html", *(f"{language}/index.html" for language in LANGUAGES)):
        page = open_page(tmp_path / file, viewport=PHONE_VIEWPORT)
        page.evaluate(EXPAND_DETAILS_SCRIPT)
        assert page.evaluate(SCROLL_WIDTH_SCRIPT) == PHONE_VIEWPORT["width"]
        assert [url for url in page.requests if not url.startswith("data:")] == [page.url]


@pytest.mark.parametrize("language", LANGUAGES)
def test_text_is_complete_without_javascript_and_uses_embedded_fonts(example_site, language, open_page):
    path = example_site / "spam" / language / "index.html"
    static_page = open_page(path, java_script_enabled=False)
    for summary in static_page.locator("main summary").all():
        summary.click()
    scripted_page = open_page(path)
    scripted_page.evaluate(EXPAND_DETAILS_SCRIPT)
    scripted_page.evaluate("document.querySelectorAll('.copy').forEach(button => button.remove())")
    assert static_page.inner_text("main").split() == scripted_page.inner_text("main").split()

    fonts = list_rendered_fonts(scripted_page, "h1, h2, p, th, text, .steps > math > mo")
    assert fonts
    assert {font["familyName"] for font in fonts if not font["isCustomFont"]} == set()


def test_site_is_navigable_by_mouse_and_language_switch_keeps_scroll_position(home_url, open_page):
    page = open_page(home_url)
    page.get_by_role("link", name="Three classifiers, evaluated").click()
    page.get_by_role("link", name="Telling rhizomes apart").click()
    page.locator(".contents").get_by_role("link", name="turmeric").click()
    page.locator(".contents").get_by_role("link", name="日本語").click()
    expect(page.get_by_role("heading", name="ウコン")).to_be_in_viewport()
    page.locator(".top > a").click()
    expect(page.locator("h1")).to_have_text("3つの分類器の評価")


def test_site_is_navigable_by_keyboard(home_url, open_page):
    page = open_page(home_url)
    for link_text, expected_heading in (
        ("evaluated", "Three classifiers, evaluated"),
        ("spam filter", "A spam filter"),
        ("한국어", "스팸 필터"),
    ):
        with page.expect_navigation():
            press_enter_on_link(page, link_text)
        expect(page.locator("h1")).to_have_text(expected_heading)


def test_sorting_highlighting_copying_and_expanding(open_page, tmp_path):
    result = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C")
    page = open_page(result.save(tmp_path / "page.html"), permissions=["clipboard-read", "clipboard-write"])
    for expected_order in ("CAB", "BAC", "ABC"):
        page.locator("#glance").get_by_role("button", name="Recall").click()
        expect(page.locator("#glance tbody th")).to_have_text(list(expected_order))

    cell = page.locator("#class-1 td.fp").first
    count = page.locator("#class-1 .count > .fp").first
    for highlight in (count.hover, count.focus):
        expect(cell).to_have_css("box-shadow", "none")
        highlight()
        expect(cell).not_to_have_css("box-shadow", "none")
        page.mouse.move(0, 0)

    page.locator("#class-1-precision").get_by_role("button", name="Copy for Word").click()
    equation = ElementTree.fromstring(page.evaluate("navigator.clipboard.readText()"))
    assert equation.tag == "{http://www.w3.org/1998/Math/MathML}math"
    assert "".join(equation.itertext()) == "Precision=TPTP+FP=5050+11=5061≈0.820"
    page.locator("#class-1-precision").get_by_role("button", name="Copy as LaTeX").click()
    expected_latex = (
        r"\text{Precision} = \frac{\text{TP}}{\text{TP} + \text{FP}} = \frac{50}{50 + 11} = \frac{50}{61} "
        r"\approx 0.820"
    )
    assert page.evaluate("navigator.clipboard.readText()") == expected_latex

    page.locator("#kappa").get_by_role("link").click()
    expect(page.locator("#meaning-kappa")).to_be_in_viewport()


def test_search_finds_class_on_another_page(open_page, tmp_path):
    labels = [f"breed_{index}" for index in range(120)]
    page = open_page(evalsheet.evaluate(labels, labels).save(tmp_path, "en") / "en/index.html")
    page.get_by_role("searchbox").press_sequentially("Breed 77")
    page.keyboard.press("Enter")
    page.wait_for_url("**/classes-2.html#*")
    expect(page.get_by_role("heading", name="breed_77", exact=True)).to_be_in_viewport()


def test_search_box_handles_backspace_and_does_not_trap_focus(open_page, tmp_path):
    labels = [f"breed {index}" for index in range(8)]
    page = open_page(evalsheet.evaluate(labels, labels).save(tmp_path / "page.html"))
    page.get_by_role("searchbox").press_sequentially("breed 55")
    page.keyboard.press("Backspace")
    page.keyboard.press("Tab")
    expect(page.get_by_role("search").get_by_role("link", name="breed 5")).to_be_focused()


def test_search_ranks_current_model_first_and_counts_omitted_matches(open_page, tmp_path):
    labels = [f"breed {index}" for index in range(101)]
    evalsheet.evaluate(labels, {"old": labels[::-1], "new": labels}).save(tmp_path, "en")
    page = open_page(tmp_path / "en/index.html")
    assert not Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag22aa"]}).violations_count
    page.locator("main ul.index a").last.click()
    page.get_by_role("searchbox").press_sequentially("breed 7")
    expect(page.get_by_role("status")).to_have_text("… and 12 more")
    page.keyboard.press("Enter")
    page.wait_for_url("**/model-2-classes-1.html#model-2-class-8")


def test_notebook_view_isolates_its_styles_and_its_links_work(open_page, write_file):
    view = evalsheet.from_matrix(ABC, rows="actual")._repr_html_()
    page = open_page(write_file(f"<meta charset=utf-8><h1>Notebook</h1>{view}", "notebook.html"))
    frame = page.frame_locator("iframe")
    frame.locator(".contents").get_by_role("link", name="Method").click()
    expect(frame.locator("#method h2")).to_be_visible()
    expect(page.locator("h1")).to_have_css("color", "rgb(0, 0, 0)")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(
    "file", ["index.html", "id/index.html", "spam/ko/index.html", "rhizomes/en/index.html"]
)
def test_axe_finds_no_wcag_violation(example_site, file, scheme, open_page):
    viewport = PHONE_VIEWPORT if "spam" in file else None
    page = open_page(example_site / file, color_scheme=scheme, viewport=viewport)
    page.evaluate(EXPAND_DETAILS_SCRIPT)
    audit = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]})
    assert audit.violations_count == 0, audit.generate_report()


@parametrize_viewport
def test_slider_updates_table_derivations_and_markers(viewport, open_page, tmp_path):
    path = evalsheet.evaluate(PATIENTS.actual, scores=PATIENTS.a).save(tmp_path / "page.html")
    page = open_page(path, viewport=viewport)
    page.get_by_role("slider").focus()
    marker_offsets = set()
    for key in ("Home", "ArrowRight", "PageUp", "PageUp", "End", "ArrowLeft"):
        page.keyboard.press(key)
        y_pred = float(page.inner_text(".slider output")) <= PATIENTS.a

        counts = [int(text.split()[0]) for text in page.locator(".step tbody td").all_inner_texts()]
        assert counts == metrics.confusion_matrix(PATIENTS.actual, y_pred, labels=[1, 0]).ravel().tolist()

        # The last step is a relation sign followed by the result.
        last_step = page.locator(".step .working").first.locator("math").last.text_content()
        expected_recall = metrics.recall_score(PATIENTS.actual, y_pred)
        assert float(last_step[1:]) == pytest.approx(expected_recall, abs=5.1e-4)

        expect(page.locator("[id*='.step-']:visible")).to_have_count(2)
        marker_x = page.locator(".chosen").first.bounding_box()["x"]
        chart_x = page.locator("#ranking svg").first.bounding_box()["x"]
        marker_offsets.add(marker_x - chart_x)
    assert len(marker_offsets) > 3
    assert page.evaluate(SCROLL_WIDTH_SCRIPT) == viewport["width"]

    static_page = open_page(path, java_script_enabled=False)
    expect(static_page.locator(".step table")).to_be_visible()
    expect(static_page.get_by_role("slider")).to_be_hidden()


@parametrize_viewport
def test_language_switch_keeps_visible_derivation_and_expanded_details(viewport, example_site, open_page):
    page = open_page((example_site / "rhizomes/en/index.html").as_uri() + "#summary", viewport=viewport)
    page.locator("#class-2 summary").click()
    derivation = page.locator("#class-2 details .working >> nth=5")
    derivation.evaluate("element => scrollBy(0, element.getBoundingClientRect().top - 100)")
    contents = page.locator(".contents")
    is_contents_collapsed = viewport["width"] < 1000
    if is_contents_collapsed:
        click_without_scrolling(page, contents.locator("summary"))
    click_without_scrolling(page, contents.get_by_role("link", name="한국어"))
    page.wait_for_url("**/ko/index.html")
    expect(derivation).to_be_in_viewport()
    assert derivation.bounding_box()["y"] == pytest.approx(100, abs=5)
    assert page.locator("main details[open]").count() == 1


@parametrize_viewport
def test_back_navigation_restores_scroll_position_and_sort_order(viewport, example_site, open_page):
    page = open_page(example_site / "rhizomes/en/index.html", viewport=viewport)
    page.locator("#glance").get_by_role("button", name="Precision").click()
    order = page.locator("#glance tbody th").all_inner_texts()
    assert order == ["ginger", "galangal", "turmeric"]
    page.locator("#kappa").get_by_role("link").click()
    expect(page.locator("#meaning-kappa")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#kappa")).to_be_in_viewport()
    page.locator(".top > a").click()
    page.wait_for_url("**/site/en/index.html")
    page.go_back()
    expect(page.locator("#glance tbody th")).to_have_text(order)


@parametrize_viewport
def test_search_box_stays_visible_and_finds_class_by_original_label(viewport, open_page, tmp_path):
    labels = [f"n0{index}" for index in range(8)]
    path = evalsheet.evaluate(labels, labels).save(tmp_path / "page.html", class_names={"n05": "otter"})
    page = open_page(path, viewport=viewport)
    page.mouse.wheel(0, 3000)
    expect(page.get_by_role("searchbox")).to_be_in_viewport()
    page.get_by_role("searchbox").click()
    page.keyboard.type("N05")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="otter")).to_be_in_viewport()


def test_site_with_mixed_languages_and_formats_has_no_broken_link_or_orphan(write_file, tmp_path, open_page):
    write_file(format_predictions_csv(ABC))
    project = 'format_version = 1\ninput = "results.csv"\ndetail = "brief"\nexamples = "actual"\n'
    for slug, languages, formats in (
        ("web", "en,ja", "html,docx,xlsx,md"),
        ("紙", "ko", "pdf,handout"),
        ("kit", "id", "paper"),
    ):
        project += f'[[report]]\nslug = "{slug}"\nlang = "{languages}"\nformat = "{formats}"\n'
    write_file(project, "evalsheet.toml")
    run_command("build", cwd=tmp_path, check=True)

    with serve_directory(tmp_path) as root_url:
        site_url = f"{root_url}report/"
        page = open_page(site_url)
        # A breadth-first crawl: the loop appends to the list that it iterates over.
        urls = [f"{site_url}index.html"]
        for url in urls:
            response = page.goto(url) if url.endswith(".html") else page.request.get(url)
            assert response.ok, url
            links = page.eval_on_selector_all("a", "links => links.map(link => link.href)")
            urls += {urldefrag(link).url for link in links}.difference(urls)

    output_directory = tmp_path / "report"
    files = [path.relative_to(output_directory) for path in output_directory.rglob("*.*")]
    linked_files = [file for file in files if "paper" not in file.parts and not file.name.startswith(".")]
    assert set(urls) == {urljoin(site_url, quote(file.as_posix())) for file in linked_files}
