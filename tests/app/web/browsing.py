"""Driving the pages in Chromium."""

import re

from playwright.sync_api import expect

from app.acquisition.serial import SerialStation

PATIENCE_MS = 60_000


class Tabs:
    def __init__(self, browser):
        self._browser, self._contexts = browser, []
        self._allowed = []
        self.faults = []

    def open(self, api, **options):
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
        page.goto(f"/signin?token={api.app.state.access.new_link_token()}")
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


def choose(field, files):
    """Playwright would give files to a field that no user could see yet."""
    expect(field).to_be_visible()
    field.set_input_files(files)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
    wait_until_ready(page)


def upload(content, name):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def take_reference(page):
    expect(page.locator("#connection")).to_have_text("Connected")
    press(page, "Take reference")
    expect(page.locator("#countdown")).to_contain_text("left")


def scan(page, sample_id):
    """As a barcode scanner does it: into whatever has the focus, and then Enter."""
    page.keyboard.type(f"{sample_id}\n")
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
