"""Driving the pages in Chromium."""

import re
import time

from playwright.sync_api import expect

from app.acquisition.serial import SerialStation
from tests.app.service import wait_for

PATIENCE_MS = 60_000


class Tabs:
    def __init__(self, browser):
        self._browser, self._contexts = browser, []
        self._allowed = []
        self.faults = []

    def open(self, api, link=None, **options):
        """Signed in by `link`, or else as the admin."""
        origin = str(api.base_url).rstrip("/")
        context = self._browser.new_context(base_url=origin, **options)
        context.set_default_timeout(PATIENCE_MS)
        self._contexts.append(context)

        def requested(request):
            if not request.url.removeprefix("blob:").startswith((f"{origin}/", "data:")):
                self.faults.append(f"Outside request: {request.url}")

        context.on("request", requested)
        # Chromium reports each breach of the content security policy as a console error.
        context.on("console", self._logged)
        context.on("weberror", lambda event: self.faults.append(str(event.error)))
        page = context.new_page()
        page.goto(link or f"/signin?token={api.app.state.access.new_link_token()}")
        return page

    def allow(self, cause):
        """Chromium logs each failed request as an error, even a refusal that the test asks for."""
        self._allowed.append(str(cause))

    def close(self):
        while self._contexts:
            self._contexts.pop().close()

    def _logged(self, message):
        text = message.text
        allowed = text.startswith("Failed to load") and any(each in text for each in self._allowed)
        if message.type == "error" and not allowed:
            self.faults.append(f"{text} at {message.location['url']}")


def station_on(bench):
    return lambda site: SerialStation(site, bench.instrument)


def wait_until_ready(page):
    """Presses wait for this by themselves, as controls are unseen until then. Bare keys don't."""
    expect(page.locator("html")).to_have_attribute("data-state", "ready")


def when_idle(control):
    """A form or a section takes one action at a time, and dims its buttons until that has ended."""
    return control.and_(control.page.locator(":not([aria-busy=true] *)"))


def choose(field, files):
    """Playwright would give files to a field that no user could see yet."""
    expect(when_idle(field)).to_be_visible()
    field.set_input_files(files)


def press(page, name):
    when_idle(page.get_by_role("button", name=name, exact=True)).click()


def go_to(page, name):
    link = page.get_by_role("navigation").get_by_role("link", name=name, exact=True)
    link.click()
    expect(link).to_have_attribute("aria-current", "page")
    wait_until_ready(page)


def hold(page, pattern):
    """Keeps back the next request for `pattern`. Returns what lets it go, once it has come."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def let_go():
        wait_for(lambda: page.wait_for_timeout(1) or held)  # Only a call to Playwright hears of it.
        held[0].continue_()

    return let_go


def upload(content, name):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def take_reference(page):
    expect(page.locator("#connection")).to_have_text("Connected")
    press(page, "Take reference")
    expect(page.locator("#countdown")).to_contain_text("left")


def beep(page, code, typed=""):
    """A scanner's keys, stamped 5 ms apart however busy this computer is, after a hand's."""
    session, start_s = page.context.new_cdp_session(page), time.time()
    for index, key in enumerate(typed, start=-len(typed)):
        event = {"type": "keyDown", "key": key, "text": key, "timestamp": start_s + index * 0.15}
        session.send("Input.dispatchKeyEvent", event)
    for index, (key, text) in enumerate([*zip(code, code, strict=True), ("Enter", "\r")]):
        event = {"type": "keyDown", "key": key, "text": text, "timestamp": start_s + index / 200}
        session.send("Input.dispatchKeyEvent", event)


def scan(page, sample_id):
    """As a barcode scanner does it: into whatever has the focus, and then Enter."""
    beep(page, sample_id)
    verdict = page.locator("#verdict")
    expect(verdict.locator(".sample:has(time) b")).to_have_text(sample_id)
    return verdict


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()


def stat(page, name):
    label = page.locator("dt", has_text=re.compile(f"^{re.escape(name)}$"))
    return page.locator(".stats > div", has=label).locator("dd")
