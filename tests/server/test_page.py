import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from toy_language import quick, toy_pairs, write_corpus

import jethro

QUIET = ["background-networking", "component-update", "sync", "gpu", "quic", "dev-shm-usage"]
LINE, TEXT = "La kato granda vidas la hundo", "The big cat sees the dog"

# The server answers at once, but the page gets a reply to these calls only when it is released.
HOLD = """
const paths = [...arguments], send = window.fetch;
window.held = Object.fromEntries(paths.map((path) => [path, []]));
window.fetch = async (path, options) => {
  const reply = await send(path, options);
  if (!paths.includes(path)) return reply;
  const content = await reply.json();
  await new Promise((release) => held[path].push(release));
  return { ok: reply.ok, status: reply.status, json: async () => content };
};
"""
# A timer runs only after the page has done all that it does with the reply.
RELEASE = "const [path, done] = arguments; held[path].shift()(); setTimeout(done);"


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get(address)
        self.wait(lambda: self["models"].text or self["key"].is_displayed())

    def __getitem__(self, name):
        return self.browser.find_element(By.ID, name)

    def wait(self, condition):
        WebDriverWait(self.browser, 30, poll_frequency=0.05).until(lambda _: condition())

    def shows(self, name, text):
        self.wait(lambda: text in self[name].text)

    def retype(self, name, *keys):
        self[name].send_keys(Keys.CONTROL, "a")
        self[name].send_keys(*keys)

    def point_at(self, word):
        words = self.browser.find_elements(By.CLASS_NAME, "word")
        ActionChains(self.browser, duration=0).move_to_element(words[word]).perform()

    def choose_alternative(self):
        self.point_at(1)
        button = self["details"].find_element(By.TAG_NAME, "button")
        button.click()
        return button.text

    def hold(self, *paths):
        self.browser.execute_script(HOLD, *paths)

    def wait_until_held(self, path):
        self.wait(lambda: self.browser.execute_script("return held[arguments[0]].length", path))

    def release(self, path):
        self.wait_until_held(path)
        self.browser.execute_async_script(RELEASE, path)


@pytest.fixture(scope="module")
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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A model that has an alternative to "big"."""
    folder, pairs = tmp_path_factory.mktemp("page"), toy_pairs(200)
    pairs[::4] = [(source, target.replace("big", "large")) for source, target in pairs[::4]]
    options = {"source": "eo", "target": "en", "systems": "phrase", "config": quick()}
    corpus = write_corpus(folder / "train", pairs)
    return jethro.train(corpus, out=folder / "first", threads=1, **options).folder


@pytest.fixture
def page(browser, serve, folder, tmp_path):
    """Two models, of which the one that may be taught has translated a line."""
    page = Page(browser, serve(shutil.copytree(folder, tmp_path / "own"), folder, "--threads", "1"))
    page.retype("source", LINE)
    page.shows("translation", TEXT)
    return page


def test_type_point_correct_and_teach(browser, serve, copy):
    address = serve(copy.folder, "--system", "rnnsearch+advice", "--threads", "1")
    browser.get_log("browser")  # Reading it drops what other tests have left.
    page = Page(browser, address)

    page.retype("source", LINE)
    page.shows("translation", TEXT)
    page.point_at(1)
    page.shows("details", "Recommended")
    assert "granda" in [each.text for each in browser.find_elements(By.TAG_NAME, "mark")]

    page.retype("correction", "The huge c")
    page.shows("suggestion", "The huge cat")
    page["correction"].send_keys(Keys.TAB)
    assert page["correction"].get_property("value").startswith("The huge cat sees")

    hostile = "<img src=x onerror=alert(1)> <b>dog</b> &amp;"
    page.retype("correction", hostile)
    page["teach"].click()
    page.shows("translation", hostile)
    assert page["status"].text == "Learnt."
    assert [pair.target for pair in copy.taught] == [hostile]
    assert not browser.find_elements(By.CSS_SELECTOR, "img, #translation b")

    size = browser.get_window_size()
    browser.set_window_size(360, 700)
    assert browser.execute_script("return document.body.scrollWidth <= window.innerWidth")
    browser.set_window_size(**size)
    fetched = browser.execute_script(
        "return performance.getEntriesByType('resource').map(e => e.name)"
    )
    assert all(url.startswith(address) for url in fetched)
    assert not browser.get_log("browser")


EDITS = {
    "text": lambda page: page["source"].send_keys(" granda"),
    "model": lambda page: Select(page["models"]).select_by_index(1),
    "correction": lambda page: page["correction"].send_keys("a"),
    "alternative": Page.choose_alternative,
}
WITHDRAWALS = EDITS | {"escape": lambda page: page["correction"].send_keys(Keys.ESCAPE)}


@pytest.mark.parametrize("change", WITHDRAWALS)
@pytest.mark.parametrize("is_late", [False, True], ids=["shown", "late"])
def test_a_change_withdraws_the_suggestion(page, change, is_late):
    page.retype("correction", "The huge c")
    page.shows("suggestion", "The huge cat")
    page.hold("complete", "explain")
    if is_late:
        page["correction"].send_keys("a")
        page.wait_until_held("complete")
    WITHDRAWALS[change](page)
    if is_late:
        page.release("complete")
    assert not page["suggestion"].is_displayed()


def test_an_alternative_put_into_an_empty_correction_can_be_taught(page):
    page.retype("correction", Keys.DELETE)
    assert not page["teach"].is_enabled()
    alternative = page.choose_alternative()
    assert page["correction"].get_property("value") == alternative
    assert page["teach"].is_enabled()


def test_a_suggestion_taken_before_the_translation_has_come_can_be_taught(page):
    page.hold("explain")
    EDITS["text"](page)
    page.retype("correction", "The huge c")
    page.shows("suggestion", "The huge cat")
    page["correction"].send_keys(Keys.TAB)
    assert page["teach"].is_enabled()


def test_a_late_translation_is_not_shown(page):
    page.hold("explain")
    page["source"].send_keys(" granda")
    page.wait_until_held("explain")
    EDITS["model"](page)
    page.release("explain")
    assert page["translation"].text == TEXT
    page.release("explain")
    assert page["translation"].text != TEXT


def paste_too_much(page, name):
    script = "arguments[0].value = 'a'.repeat(5001); arguments[0].oninput()"
    page.browser.execute_script(script, page[name])


def test_a_late_failure_is_not_shown(page):
    page.hold("explain")
    paste_too_much(page, "source")
    page.wait_until_held("explain")
    page.retype("source", LINE)
    page.release("explain")
    assert not page["error"].is_displayed()


def test_a_late_reply_hides_no_newer_failure(page):
    page.hold("complete")
    page.retype("correction", "The huge c")
    page.wait_until_held("complete")
    paste_too_much(page, "source")
    page.shows("error", "5,000")
    page.release("complete")
    assert page["error"].is_displayed()


def test_a_late_reply_does_not_hide_that_teaching_has_failed(page):
    page.hold("complete")
    page.retype("correction", "The huge c")
    page.wait_until_held("complete")
    page.browser.execute_script("window.fetch = () => Promise.reject(new Error('Not learnt'))")
    page["teach"].click()
    page.shows("error", "Not learnt")
    page.release("complete")
    assert page["error"].is_displayed()


@pytest.mark.parametrize("edit", EDITS)
def test_learnt_is_not_said_of_a_pair_that_has_changed_since(page, edit):
    page.hold("suggest")
    page["teach"].click()
    page.wait_until_held("suggest")
    EDITS[edit](page)
    page.release("suggest")
    assert not page["status"].text


def test_the_refusal_of_an_earlier_key_is_not_shown(browser, serve, folder):
    page = Page(browser, serve(folder, "--api-key", "right"))
    page.retype("key", "right", Keys.ENTER)
    page.shows("models", folder.name)
    page.hold("models")
    page.retype("key", "wrong", Keys.ENTER)
    page.wait_until_held("models")
    page.retype("key", "right", Keys.ENTER)
    page.release("models")
    assert not page["error"].is_displayed()
