"""The page's uploads and jobs, with the search server as the store and Celery workers doing the work."""

from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect

from tests.api.harness import tar_of
from tests.chaos.rig import Rig
from tests.ingest.harness import cpp_files, trapped
from tests.support.servers import private_redis
from tests.web.corpus import LISTING
from tests.web.driving import add_listing, answer_questions, box, choose_files, visit

# Its analysis stops at the gate until a test opens that.
GATED = trapped(cpp_files("gated", 4), "GATE")


@pytest.fixture(scope="module")
def running(browser, new_search_url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with private_redis() as redis, closing(Rig(folder, new_search_url(), {"broker": redis.url})) as rig:
        yield rig.launch(workers=2)


@pytest.fixture
def cluster(running, page):
    running.traps.close_gate()
    visit(page, running.url, view="sources")
    yield running
    running.traps.open_gate()


def card_of(page, source):
    return page.locator(".job").filter(has=page.get_by_text(source, exact=True)).first


def test_a_listing_is_pasted_searched_and_removed(page, cluster):
    answer_questions(page, True, True)
    add_listing(page, LISTING, "pasted", "lib/Rows.cpp")
    expect(page.get_by_role("row", name="pasted")).to_contain_text("1 from listings")
    box(page).fill("row source:pasted ")
    expect(page.locator(".totals")).to_have_text("3 lines in 2 functions, 1 file")
    box(page).press("Enter")
    page.locator(".hit .number").first.click()
    page.get_by_role("button", name="Remove file").click()
    expect(page.get_by_role("alert")).to_contain_text("remove the source instead")
    page.get_by_role("link", name="Sources").click()
    page.get_by_role("button", name="Remove pasted").click()
    expect(page.get_by_role("row", name="pasted")).to_have_count(0)


def test_a_job_is_followed_through_a_reload_cancelled_and_sent_again(page, cluster):
    archive = {"tree.tar.gz": tar_of(GATED)}
    choose_files(page, archive, "tree")
    cluster.traps.caught()
    page.reload()
    card = card_of(page, "tree")
    expect(card).to_contain_text("analysing")
    card.get_by_role("button", name="Cancel").click()
    expect(card.locator(".state")).to_have_text("cancelled")
    expect(page.get_by_role("row", name="tree")).to_have_count(0)

    cluster.traps.open_gate()
    choose_files(page, archive, "tree")
    expect(page.get_by_role("row", name="tree")).to_be_visible()
    box(page).fill("probe source:tree")
    expect(page.locator(".totals")).to_have_text("12 lines in 12 functions, 4 files")


def test_what_was_stored_while_a_job_ran_is_asked_about(page, cluster):
    asked = answer_questions(page, True)
    earlier = cluster.post(trapped(cpp_files("earlier", 1), "GATE"), "raced")
    cluster.traps.caught()
    cluster.traps.close_gate()  # It forgets who waits there, so the next one caught is the page's job.
    choose_files(page, {"later.tar.gz": tar_of(trapped({"later.cpp": "int probe;\n"}, "GATE"))}, "raced")
    later = psutil.Process(cluster.traps.caught())
    later.suspend()
    cluster.traps.open_gate()
    assert cluster.outcome(earlier)["state"] == "done" and asked == []
    later.resume()
    expect(page.locator(".job .state").nth(1)).to_have_text("failed")
    expect(card_of(page, "raced").locator(".state")).to_have_text("done")
    assert len(asked) == 1 and "lib/part0000.cpp" in asked[0]
    assert [hit["path"] for hit in cluster.page(q="probe source:raced")[1]["hits"]] == ["later.cpp"]
