"""Each test holds the work up, so that it lasts until Cancel has been pressed."""

import threading

import pytest
from playwright.sync_api import expect

from app.ingest import importing
from tests.app.api.user import get, listed
from tests.app.service import wait_for
from tests.app.web.browsing import choose, press, upload

SCAN = b"400,500,600\n0.1,0.2,0.3\n"


def cancelled(server):
    """Also if it has ended, as it does when the cancel comes before it reaches the hold-up."""
    return all(work.is_cancelled for work in [*server.app.state.under_way.values()])


def test_a_long_call_shows_itself_and_cancel_stops_it_on_the_server(server, page, tabs):
    tabs.allow(409)
    page.goto("/register?campaign=default")
    choose(page.locator("#file"), upload(b"Sample\nA\n", "plan.csv"))
    expect(page.locator("#store")).to_be_visible()
    with server.app.state.site.write():
        press(page, "Load the register")
        page.locator(".work").get_by_role("button", name="Cancel").click()
        wait_for(lambda: cancelled(server))
    expect(page.locator("#sheet .outcome")).to_have_text("Cancelled. Nothing was changed.")
    expect(page.locator(".work")).to_have_count(0)
    assert get(server, "campaigns/default/register")["registered"] == 0


@pytest.mark.parametrize("count", [1, 201], ids=["one call", "two calls"])
def test_a_cancelled_import_sends_no_more_and_can_go_on(server, page, tabs, count):
    tabs.allow(409)
    page.goto("/import?campaign=default")
    choose(page.locator("#files"), [upload(SCAN, f"A_{n}.csv") for n in range(count)])
    expect(page.locator("#progress-words")).to_contain_text("Preview")
    with server.app.state.site.write():
        press(page, "Import")
        expect(page.locator(".work")).to_be_attached()
        page.get_by_role("button", name="Cancel").click()  # There is only one to see.
        wait_for(lambda: cancelled(server))
    expect(page.locator("#upload .outcome")).to_contain_text("Cancelled")
    expect(page.locator("#findings")).to_be_empty()
    assert listed(server) == []
    press(page, "Import")
    expect(page.locator("#progress-words")).to_have_text("Import finished")
    assert len(listed(server)) == 1


def test_one_cancel_stops_an_import_that_overtook_its_preview(server, page, tabs, monkeypatch):
    tabs.allow(409)
    go_on, held = threading.Event(), []

    def grouped(*given, real=importing.grouped):
        held.append(given)
        go_on.wait(60)
        return real(*given)

    monkeypatch.setattr(importing, "grouped", grouped)
    page.goto("/import?campaign=default")
    choose(page.locator("#files"), upload(SCAN, "A.csv"))
    expect(page.locator(".work")).to_have_count(1)
    wait_for(lambda: len(held) == 1)
    press(page, "Import")
    expect(page.locator(".work")).to_have_count(2)
    wait_for(lambda: len(held) == 2)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".work").last).to_contain_text("Cancelling")
    wait_for(lambda: cancelled(server))
    go_on.set()
    expect(page.locator("#upload .outcome")).to_contain_text("Cancelled")
    assert listed(server) == []
