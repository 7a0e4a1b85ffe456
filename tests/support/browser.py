"""Chromium, driven by Playwright."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 60_000
DESKTOP = {"viewport": {"width": 1360, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True}
# Without these, Chromium calls its maker's servers.
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*_QUIET, "--disable-gpu"])
        try:
            yield browser
        finally:
            browser.close()


def settled(page):
    """Wait until the view has loaded and each of its charts is drawn."""
    page.evaluate("new Promise(requestAnimationFrame)")  # by then a change of address has been heard
    page.locator("main[aria-busy=false]:not(:has(.loading, .chart:not(.js-plotly-plot)))").wait_for()
    return page


def number(text):
    """The first one in a text of the page."""
    return float(re.search(r"[-+]?\d+\.?\d*", text.replace("\N{MINUS SIGN}", "-"))[0])
