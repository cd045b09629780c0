"""A real server and a real browser. Every test also fails on a script error or a breach of the content policy."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.harness import serving
from tests.support.browser import BROWSER_VARIABLE, find_browser
from tests.web.corpus import build_store
from tests.web.driving import HOST_NAME
from tests.web.hosting import host_site

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
NAMED_HOST = [f"--host-resolver-rules=MAP {HOST_NAME} 127.0.0.1", "--no-proxy-server"]
OUR_HOSTS = ("127.0.0.1", HOST_NAME)
REPORT_VIOLATIONS = "addEventListener('securitypolicyviolation', (event) => reportViolation(event.violatedDirective))"

expect.set_options(timeout=45_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        found = find_browser(playwright)
        if not found:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(f"no Chromium found: install it, or name a browser in {BROWSER_VARIABLE}")
        with playwright.chromium.launch(executable_path=found, args=QUIET + NAMED_HOST) as launched:
            yield launched


@pytest.fixture(scope="package")
def host(tmp_path_factory):
    """Another origin, which serves the files that a test writes to its folder."""
    with host_site(tmp_path_factory.mktemp("host")) as site:
        yield site


@pytest.fixture(scope="package")
def store(tmp_path_factory) -> Path:
    return build_store(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="package")
def server(browser, store, host):
    links = "Forge@toy=https://forge.invalid/toy/{path}#L{line}"
    with serving(store=store, cors_origins=host.url, links=links) as running:
        yield running.url


@pytest.fixture(scope="package")
def guarded_server(browser, store, host):
    with serving(store=store, cors_origins=host.url, token="to-write", read_token="to-read") as running:
        yield running.url


@pytest.fixture(scope="package")
def scratch(browser, host, tmp_path_factory):
    """A server whose store the tests change, each in sources of its own."""
    with serving(store=tmp_path_factory.mktemp("store"), cors_origins=host.url) as running:
        yield running


@pytest.fixture
def writable(scratch):
    return scratch.url


@pytest.fixture
def page(browser, server):
    faults = []
    size = {"width": 1280, "height": 800}
    with browser.new_context(
        base_url=server, viewport=size, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        context.expose_function("reportViolation", faults.append)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("request", lambda request: urlsplit(request.url).hostname in OUR_HOSTS or faults.append(request.url))
        yield context.new_page()
    assert faults == []
