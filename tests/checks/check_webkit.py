"""Formulas and the slider in WebKit. `make check-webkit` runs this file, and `make test` does not."""

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from sklearn import metrics

import evalsheet
from support import PATIENTS

# Returns the number of fractions, and the text of each that is not stacked or that leaves its container.
FRACTION_LAYOUT_SCRIPT = """
document.querySelectorAll("main details").forEach((details) => (details.open = true));
const fractions = [...document.querySelectorAll("mfrac")];
const brokenFractions = fractions.filter((fraction) => {
  const [numerator, denominator] = [...fraction.children].map((child) => child.getBoundingClientRect());
  const container = fraction.closest(".working").getBoundingClientRect();
  const isStacked = numerator.height > 0 && numerator.bottom <= denominator.top + 1;
  return !isStacked || numerator.top < container.top - 1 || denominator.bottom > container.bottom + 1;
});
return [fractions.length, brokenFractions.map((fraction) => fraction.textContent)];
"""


@pytest.fixture(scope="module")
def webkit(tmp_path_factory):
    path = tmp_path_factory.mktemp("webkit") / "page.html"
    evalsheet.evaluate(PATIENTS.actual, scores=PATIENTS.a).save(path)
    with webdriver.WebKitGTK() as driver:
        driver.get(path.as_uri())
        yield driver


def test_fractions_are_stacked_and_not_clipped(webkit):
    fraction_count, broken_fractions = webkit.execute_script(FRACTION_LAYOUT_SCRIPT)
    assert fraction_count > 50
    assert broken_fractions == []


def test_slider_responds_to_keys(webkit):
    webkit.execute_script("document.querySelector('.slider input').focus()")
    thresholds = set()
    for key in (Keys.HOME, Keys.ARROW_RIGHT, Keys.END, Keys.ARROW_LEFT):
        ActionChains(webkit).send_keys(key).perform()
        threshold = float(webkit.find_element(By.CSS_SELECTOR, ".slider output").text)
        cells = webkit.find_elements(By.CSS_SELECTOR, ".step tbody td")
        expected_counts = metrics.confusion_matrix(PATIENTS.actual, threshold <= PATIENTS.a, labels=[1, 0])
        assert [int(cell.text.strip("TFPN \n")) for cell in cells] == expected_counts.ravel().tolist()
        assert len(webkit.find_elements(By.CSS_SELECTOR, "svg .chosen")) == 2
        thresholds.add(threshold)
    assert len(thresholds) == 4
