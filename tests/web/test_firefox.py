"""The page's main path in Firefox. Playwright drives only its own build of that, so these tests use Selenium."""

import os
import shutil
from urllib.parse import urlencode

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import alert_is_present
from selenium.webdriver.support.wait import WebDriverWait

from deploy.local.packages import geckodriver_prefix
from tests.api.harness import serving, tar_of, unserved_port
from tests.web.corpus import LISTING, ROOT
from tests.web.driving import HOST_NAME, MISSION, by_name

BOX = "input[role=combobox]"


@pytest.fixture(scope="module")
def driver():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("no Firefox found: install firefox-esr or firefox")
    # With both programs named, Selenium downloads nothing itself.
    geckodriver = shutil.which("geckodriver") or geckodriver_prefix() / "bin/geckodriver"
    service = webdriver.FirefoxService(str(geckodriver))
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    options.enable_bidi = True
    options.unhandled_prompt_behavior = "ignore"
    # The example host page has no icon, and its own policy forbids looking for one.
    options.set_preference("browser.chrome.site_icons", False)
    with unserved_port() as nowhere:
        # Firefox's own requests go to a proxy that is not there, and so never leave the machine.
        proxy = f"127.0.0.1:{nowhere}"
        options.proxy = webdriver.Proxy({"httpProxy": proxy, "sslProxy": proxy, "noProxy": [HOST_NAME]})
        options.set_preference("network.proxy.failover_direct", False)
        options.set_preference("network.proxy.allow_bypass", False)
        options.set_preference("network.dns.localDomains", HOST_NAME)
        with webdriver.Firefox(options, service) as launched:
            launched.set_window_size(1280, 900)
            yield launched


class Firefox:
    """Each step waits for what it needs, as Playwright's do."""

    def __init__(self, driver):
        self.driver = driver
        self.until = WebDriverWait(driver, 45, 0.05, [StaleElementReferenceException]).until

    def visit(self, server, **parameters):
        self.driver.get(f"{server}/?{urlencode(parameters)}")

    def find(self, selector, text="", within=None):
        def first(driver):
            found = (within or driver).find_elements(By.CSS_SELECTOR, selector)
            return next((each for each in found if each.is_displayed() and text in each.text), None)

        return self.until(first, f"no {selector} with {text!r}")

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


@pytest.fixture
def firefox(driver):
    errors = []
    handler = driver.script.add_javascript_error_handler(lambda error: errors.append(error.text))
    yield Firefox(driver)
    driver.script.remove_javascript_error_handler(handler)
    assert errors == []


def test_from_a_query_to_a_line_its_callers_and_back(firefox, server):
    firefox.visit(server)
    firefox.find(BOX).send_keys(MISSION, Keys.ENTER)
    firefox.find(".totals", "8 lines in 5 functions, 2 files")
    firefox.find(".facet[data-by=function] .value", "legalizeRotate").click()
    firefox.find(".totals", "2 lines in 1 function")
    firefox.find(".hit .number").click()
    line = firefox.find(".line.selected", "addUse")
    firefox.find("span:not(:has(span))", "addUse", line).click()
    firefox.find("[role=dialog] a", "Callers").click()
    firefox.find(".caller b", "legalizeRotate")
    firefox.driver.back()
    firefox.find(".line.selected", "addUse")
    firefox.driver.back()
    firefox.find(".hit .number:focus")


def test_a_mend_a_completion_and_the_keyboard(firefox, server):
    firefox.visit(server, q="addUse pth:Toy")
    firefox.find(".underlay u", "pth:Toy")
    firefox.find(".advice a", "addUse path:Toy").click()
    firefox.find(".understood", "addUse path:Toy")
    firefox.find(BOX).send_keys(" in:legalizeRo")
    firefox.find("[role=option]", "legalizeRotate")
    firefox.press(Keys.DOWN, Keys.ENTER)
    firefox.find(".totals", "2 lines in 1 function")
    firefox.press(Keys.DOWN, Keys.ENTER)
    firefox.find(".line.selected", "addUse")


def test_a_listing_is_copied_on_plain_http_and_located(firefox, server):
    firefox.visit(by_name(server), q="addUse in:legalizeRotate")
    firefox.find("button", "Copy listing").click()
    firefox.find(".outcome", "Copied 2 lines")
    firefox.find(BOX).send_keys(Keys.CONTROL, "v")
    firefox.find(".candidate .score", "2 of 2 rows match")


def test_uploads_and_the_question_before_a_replacement(firefox, tmp_path):
    (archive := tmp_path / "tree.tar.gz").write_bytes(tar_of({"a.cpp": "int fresh;\n"}))
    with serving(store=tmp_path / "store") as server:
        firefox.visit(server.url, view="sources")
        firefox.find("[name=listing]").send_keys(LISTING)
        firefox.find("[name=source]").send_keys("mine", Keys.ENTER)
        firefox.find(".sources tr", "1 from listings")
        firefox.driver.find_element(By.CSS_SELECTOR, "[type=file]").send_keys(str(archive))
        question = firefox.until(alert_is_present())
        assert "remove 1 file" in question.text
        question.accept()
        firefox.find(".job", "1 analysed, 1 removed")


def test_the_component_on_another_origin(firefox, server, host):
    for file in (ROOT / "examples/embed").iterdir():
        (host.folder / file.name).write_text(file.read_text().replace("http://127.0.0.1:8000", server))
    firefox.driver.get(host.url)
    component = firefox.find("refscope-search").shadow_root
    firefox.find(BOX, within=component).send_keys("astral ")
    firefox.find(".hit", "astral", component).click()
    firefox.find("#attached li", "wide.cpp:2")
