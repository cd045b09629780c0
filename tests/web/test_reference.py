"""Swagger UI at /docs. The `page` fixture fails a test that breaches the content policy or calls another host."""

import json

import pytest
from playwright.sync_api import Locator, Page, expect

from tests.web.driving import hold_searches, release, until


def send_search(page: Page) -> Locator:
    search = page.locator(".opblock").filter(has=page.locator('[data-path="/api/v1/search"]'))
    search.locator(".opblock-summary-control").click()
    search.get_by_role("button", name="Try it out").click()
    search.locator("[data-param-name=q] input").fill("addUse in:legalize*")
    search.get_by_role("button", name="Execute").click()
    return search.locator(".live-responses-table")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_reference_shows_every_route_and_can_send_one(page, scheme):
    described = page.request.get("/openapi.json").json()
    page.emulate_media(color_scheme=scheme)
    page.goto("/docs")
    expect(page.locator(".opblock")).to_have_count(sum(map(len, described["paths"].values())))
    expect(send_search(page)).to_contain_text('"query": "addUse in:legalize*"')


def test_every_route_opens(page):
    page.goto("/docs")
    routes = page.locator(".opblock-summary-control")
    expect(routes.first).to_be_visible()
    # Each click draws all that is open again, so one route is open at a time.
    for route in routes.all():
        route.dispatch_event("click")
        expect(page.locator(".responses-wrapper")).to_have_count(1)
        assert "Could not render" not in page.text_content("body")
        route.dispatch_event("click")
        expect(page.locator(".responses-wrapper")).to_have_count(0)


def test_every_schema_opens(page):
    schemas = page.request.get("/openapi.json").json()["components"]["schemas"]
    page.goto("/docs")
    models = page.locator(".models article[data-json-schema-level='0']")
    expect(models).to_have_count(len(schemas))
    # A schema opens with those that it refers to.
    texts = {name: json.dumps(schema) for name, schema in schemas.items()}
    for number, name in enumerate(schemas):
        if not any(f'/schemas/{name}"' in text for other, text in texts.items() if other != name):
            model = models.nth(number)
            button = model.locator(".json-schema-2020-12-expand-deep-button").first
            button.dispatch_event("click")
            expect(model.locator(".json-schema-2020-12-property").first).to_be_attached()
            assert "Could not render" not in model.text_content()
            button.dispatch_event("click")


def test_the_reference_sends_a_token(page, guarded_server):
    page.goto(f"{guarded_server}/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    dialog = page.locator(".modal-ux")
    dialog.locator("input").first.fill("to-read")
    dialog.locator("button.authorize").first.click()
    dialog.locator(".close-modal").click()
    expect(send_search(page)).to_contain_text('"query": "addUse in:legalize*"')


def test_both_pages_work_under_a_proxys_prefix(page, server):
    page.route("**/*", lambda route: route.abort())
    page.route(
        f"{server}/tools/**",
        lambda route: route.fulfill(response=route.fetch(url=route.request.url.replace("/tools/", "/", 1))),
    )
    page.goto("/tools/docs")
    expect(send_search(page)).to_contain_text('"query": "addUse in:legalize*"')
    page.goto("/tools/")
    expect(page.locator(".terms dt").first).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")


def test_a_second_request_cannot_overtake_the_first(page):
    held = hold_searches(page, "addUse in:legalize*")
    page.goto("/docs")
    answer = send_search(page)
    until(page, lambda: held)
    expect(page.get_by_role("button", name="Execute")).to_be_disabled()
    release(page, held[0])
    expect(answer).to_contain_text('"query": "addUse in:legalize*"')
