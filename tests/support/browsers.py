"""Real browsers, whose pages fail a test if they throw, break their policy or reach beyond loopback."""

import asyncio
import os
import shutil
import socket
from contextlib import ExitStack, contextmanager
from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.commands import ROOT, program

AXE = ROOT / "node_modules/axe-core/axe.min.js"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
_QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
]
# Playwright itself turns off updates, health reports and safe browsing.
_QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}

expect.set_options(timeout=30_000)


class Browsers:
    def __init__(self, browser):
        self._browser = browser
        self.faults = []

    def open(self, url, *, beside=None, **options):
        """A browser with storage of its own, or another tab `beside` a page."""
        context = beside.context if beside else self._browser.new_context(**options)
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
def _chromium(playwright):
    shell = program("chromium-headless-shell")  # It takes half the processor time of the full browser.
    with playwright.chromium.launch(executable_path=shell, args=_QUIET_CHROMIUM) as browser:
        yield browser


@contextmanager
def _firefox(playwright):
    """The system's own, over WebDriver BiDi. Its proxy for all but loopback is a port that refuses."""
    path = shutil.which("firefox") or program("firefox-esr")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = {"type": 1, "failover_direct": False, "allow_bypass": False}
        for scheme in ("http", "ssl"):
            proxy[scheme], proxy[f"{scheme}_port"] = closed.getsockname()
        with playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=path,
            firefox_user_prefs=_QUIET_FIREFOX | {f"network.proxy.{k}": v for k, v in proxy.items()},
            env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # Or it ignores the settings' server.
        ) as browser:
            yield browser


@contextmanager
def shared_browsers():
    """Gives a function that lends "chromium" or "firefox" to a test, as `Browsers`. Each is started once.

    Playwright leaves its event loop marked as running, which would keep any other test from starting one.
    """
    with sync_playwright() as playwright, ExitStack() as started:
        loop = asyncio.get_running_loop()

        @cache
        def launch(name):
            return started.enter_context({"chromium": _chromium, "firefox": _firefox}[name](playwright))

        @contextmanager
        def lend(name):
            asyncio._set_running_loop(loop)
            try:
                yield (opened := Browsers(launch(name)))
                for context in launch(name).contexts:
                    context.close()
            finally:
                asyncio._set_running_loop(None)
            assert opened.faults == []

        asyncio._set_running_loop(None)
        yield lend
        asyncio._set_running_loop(loop)


def in_firefox(page):
    return page.context.browser.browser_type.name == "firefox"


def tap(target):
    """Playwright's own does nothing in Firefox, and says nothing."""
    return target.click() if in_firefox(target.page) else target.tap()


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
