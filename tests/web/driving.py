"""Steps that several browser tests take."""

import re
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import Dialog, Locator, Page, Route, expect

# The browsers resolve this name to the loopback address, but do not trust it as they do `localhost`.
HOST_NAME = "refscope.test"
MISSION = "all addUse in legalize* functions"
LEGALIZER = "lib/Target/Toy/ToyLegalizerInfo.cpp"


def visit(page: Page, server: str = "", **parameters: object) -> None:
    page.goto(f"{server}/?{urlencode(parameters)}")
    expect(page.locator("main h1")).to_be_attached()


def box(page: Page) -> Locator:
    return page.locator("input[role=combobox]")


def parameters_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def until(page: Page, condition) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(20)


def hold_searches(page: Page, query: str) -> list[Route]:
    """Keeps back the requests for one query. They ignore being aborted, as an answer already on its way would."""
    held: list[Route] = []
    page.add_init_script("const send = fetch; fetch = (url, options) => send(url, {...options, signal: null})")
    page.route(
        lambda url: "/api/v1/search" in url and parameters_of(url)["q"] == query, lambda route: held.append(route)
    )
    return held


def hold_uploads(page: Page) -> list[Route]:
    held: list[Route] = []
    page.route(re.compile("/api/v1/ingest"), lambda route: held.append(route))
    return held


def add_listing(page: Page, listing: str, source: str, path: str = "") -> None:
    page.get_by_label("Paste a listing").fill(listing)
    page.get_by_label("Source (optional)").fill(source)
    page.get_by_label("Path of the file").fill(path)
    page.get_by_role("button", name="Add").click()


def choose_files(page: Page, files: dict[str, bytes], source: str = "") -> None:
    page.get_by_label("Source (optional)").fill(source)
    chosen = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(chosen)


def answer_questions(page: Page, *answers: bool) -> list[str]:
    """Answers the page's questions in turn, and collects them. Any further one is declined."""
    asked: list[str] = []

    def answer(dialog: Dialog) -> None:
        agrees = len(asked) < len(answers) and answers[len(asked)]
        asked.append(dialog.message)
        (dialog.accept if agrees else dialog.dismiss)()

    page.on("dialog", answer)
    return asked


def by_name(url: str) -> str:
    return url.replace("127.0.0.1", HOST_NAME)


def release(page: Page, held: Route) -> None:
    with page.expect_request_finished(lambda request: request == held.request):
        held.continue_()
    page.evaluate("new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), 100))")


def make_inexact(page: Page, route_name: str) -> None:
    """Real answers, marked as a deadline would mark them: the test sources are too small to meet one."""

    def mark(route: Route) -> None:
        response = route.fetch()
        answer = response.json()
        answer.get("total", answer)["exact"] = False
        route.fulfill(response=response, json=answer)

    page.route(f"**/api/v1/{route_name}?*", mark)


def assert_accessible(page: Page, schemes=("light", "dark")) -> None:
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    for scheme in schemes:
        page.emulate_media(color_scheme=scheme)
        violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
        assert [
            (scheme, found["id"], node["html"], node["failureSummary"])
            for found in violations
            for node in found["nodes"][:2]
        ] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"


def paste(page, target, text):
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    target.focus()
    page.keyboard.press("ControlOrMeta+v")
