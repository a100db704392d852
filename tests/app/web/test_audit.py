from playwright.sync_api import expect

from app.change import changing
from app.domain.events import CLI
from app.ingest.registering import RegisterCleared
from tests.app.web.browsing import press


def test_the_trail_goes_back_to_its_first_event(server, page):
    with changing(server.app.state.site, CLI) as change:
        events = (RegisterCleared("demo", number) for number in range(205))
        change.record_all(change.campaign("demo"), events)
    page.goto("/audit?campaign=demo")
    details = page.locator("#events tbody tr td:last-child")
    expect(details).to_have_count(200)
    press(page, "Show older")
    expect(details).to_have_text([f"Samples: {number}" for number in range(205)[::-1]])
    expect(page.get_by_role("button", name="Show older")).to_be_hidden()
