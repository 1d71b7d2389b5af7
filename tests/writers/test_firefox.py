"""Behaviour that differs in Firefox: MathML rendering, printing of closed `details`, and key events."""

import base64
import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import evalsheet
from support import PATIENTS, extract_pdf_text


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if not executable:
        pytest.skip("needs Firefox")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        free_port = listener.getsockname()[1]
    workspace = tmp_path_factory.mktemp("firefox")
    browser = Marionette(
        bin=executable,
        port=free_port,
        headless=True,
        workspace=str(workspace),
        gecko_log=str(workspace / "log"),
    )
    browser.start_session()
    yield browser
    browser.quit(in_app=False)


def test_summation_sign_is_upright_and_closed_details_are_printed(firefox, tmp_path, write_file):
    path = evalsheet.evaluate(list("aabbcc"), list("abbbca")).save(tmp_path / "page.html")
    firefox.navigate(path.as_uri())
    sign = firefox.find_element(By.CSS_SELECTOR, ".sum")
    assert sign.value_of_css_property("font-style") == "normal"
    assert sign.value_of_css_property("text-transform") == "none"
    encoded_pdf = firefox._send_message("WebDriver:Print", {}, key="value")
    pdf_path = write_file(base64.b64decode(encoded_pdf), "page.pdf")
    assert extract_pdf_text(pdf_path).count("Markedness") >= 3


def test_slider_responds_to_keyboard(firefox, tmp_path):
    path = evalsheet.evaluate(PATIENTS.actual, scores=PATIENTS.a).save(tmp_path / "page.html")
    firefox.navigate(path.as_uri())
    firefox.execute_script("document.querySelector('.slider input').focus()")
    firefox.actions.sequence("key", "keyboard").key_down(Keys.HOME).key_up(Keys.HOME).perform()

    def is_every_positive_detected(browser):
        true_positives = browser.find_element(By.CSS_SELECTOR, ".step td.tp").text.split()[0]
        return true_positives == str(PATIENTS.actual.sum())

    assert Wait(firefox).until(is_every_positive_detected)
