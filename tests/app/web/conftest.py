import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from drivers.clock import ManualClock
from drivers.simulator.bench import Bench
from tests.app.service import serving
from tests.app.web.browsing import PATIENCE_MS, Tabs, station_on

# The first draws no window of its own, which spares a third of the time.
CHROMIUMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "msedge",
)


@pytest.fixture(scope="module")
def browser():
    """For a module only: while Playwright runs, no other test could start an event loop."""
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if not program:
        pytest.skip("Chromium is not on PATH, and CHROMIUM is not set")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tabs(browser):
    """Opens pages, and fails the test on any console error or outside request."""
    opened = Tabs(browser)
    yield opened
    opened.close()
    assert opened.faults == []


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def bench(clock):
    return Bench(clock, scan_time_s=0.005, seed=1, patience_s=5)


@pytest.fixture
def server(sqlite_env, bench):
    with serving(sqlite_env, station_on(bench)) as api:
        yield api


@pytest.fixture
def page(server, tabs):
    """The Scan screen, as the admin sees it after following the link shown at start."""
    yield tabs.open(server)
    tabs.close()
