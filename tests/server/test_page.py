import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

QUIET = ["background-networking", "component-update", "sync", "gpu", "quic", "dev-shm-usage"]


@pytest.fixture
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in QUIET)]
    for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def test_type_point_correct_and_teach(browser, serve, copy):
    address = serve(copy.folder, "--system", "rnnsearch+advice", "--threads", "1")
    browser.get(address)

    def part(name):
        return browser.find_element(By.ID, name)

    def shows(name, text):
        WebDriverWait(browser, 30).until(lambda _: text in part(name).text)

    def retype(name, text):
        part(name).send_keys(Keys.CONTROL, "a")
        part(name).send_keys(text)

    retype("source", "La kato granda vidas la hundo")
    shows("translation", "The big cat sees the dog")
    ActionChains(browser).move_to_element(browser.find_elements(By.CLASS_NAME, "word")[1]).perform()
    shows("details", "Recommended")
    assert "granda" in [each.text for each in browser.find_elements(By.TAG_NAME, "mark")]

    retype("correction", "The huge c")
    shows("suggestion", "The huge cat")
    part("correction").send_keys(Keys.TAB)
    assert part("correction").get_property("value").startswith("The huge cat sees")

    hostile = "<img src=x onerror=alert(1)> <b>dog</b> &amp;"
    retype("correction", hostile)
    part("teach").click()
    shows("translation", hostile)
    assert [pair.target for pair in copy.taught] == [hostile]
    assert not browser.find_elements(By.CSS_SELECTOR, "img, #translation b")

    browser.set_window_size(360, 700)
    assert browser.execute_script("return document.body.scrollWidth <= window.innerWidth")
    fetched = browser.execute_script(
        "return performance.getEntriesByType('resource').map(e => e.name)"
    )
    assert all(url.startswith(address) for url in fetched)
    assert not browser.get_log("browser")
