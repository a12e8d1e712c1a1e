"""Real Chromium, whose pages fail a test if they throw, break their policy or reach beyond loopback."""

import asyncio
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.commands import ROOT, program

AXE = ROOT / "node_modules/axe-core/axe.min.js"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]

expect.set_options(timeout=30_000)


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
def shared_chromium():
    """Gives a function that lends one Chromium to a test, as `Browsers`.

    Playwright leaves its event loop marked as running, which would keep any other test from starting one.
    """
    with sync_playwright() as playwright:
        shell = program("chromium-headless-shell")  # It takes half the processor time of the full browser.
        chromium = playwright.chromium.launch(executable_path=shell, args=_QUIET)
        loop = asyncio.get_running_loop()

        @contextmanager
        def lend():
            asyncio._set_running_loop(loop)
            try:
                yield (opened := Browsers(chromium))
                for context in chromium.contexts:
                    context.close()
            finally:
                asyncio._set_running_loop(None)
            assert opened.faults == []

        asyncio._set_running_loop(None)
        yield lend
        asyncio._set_running_loop(loop)
        chromium.close()


def barriers(page, only=None):
    """What axe-core finds wrong with the page as it stands, and whether it is wider than its window."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed: make node_modules")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    options = {"resultTypes": ["violations"]} | ({"runOnly": only} if only else {})
    found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    wide = page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
    return [(one["id"], one["nodes"][0]["html"][:200]) for one in found] + ["scrolls sideways"] * wide
