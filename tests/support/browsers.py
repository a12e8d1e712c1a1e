"""Real Chromium, whose pages fail a test if they throw, break their policy or reach beyond loopback."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.support.commands import ROOT, program

AXE = ROOT / "node_modules/axe-core/axe.min.js"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Browsers:
    def __init__(self, chromium):
        self._chromium = chromium
        self.faults = []

    def open(self, url, *, beside=None, **options):
        """A browser with storage of its own, or another tab `beside` a page."""
        context = beside.context if beside else self._chromium.new_context(**options)
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._check_message)
        page.on("request", self._check_request)
        page.goto(url)
        return page

    def _check_message(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.faults.append(message.text)

    def _check_request(self, request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            self.faults.append(request.url)


@contextmanager
def browsers():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program("chromium"), args=_QUIET)
        yield (opened := Browsers(chromium))
        chromium.close()
    assert opened.faults == []


def barriers(page):
    """What axe-core finds wrong with the page as it stands, and whether it is wider than its window."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed: make node_modules")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run()")["violations"]
    wide = page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
    return [(one["id"], one["nodes"][0]["html"][:200]) for one in found] + ["scrolls sideways"] * wide
