"""Real browsers, whose pages fail a test if they throw, break their policy or reach beyond loopback."""

import asyncio
import os
import re
import shutil
import socket
from contextlib import ExitStack, contextmanager
from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.commands import ROOT, program, until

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

# Spare processes and 60 frames a second only cost time.
_LEAN_FIREFOX = {
    "browser.newtab.preload": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "layout.frame_rate": 15,
    "ui.caretBlinkTime": 0,
    "ui.prefersReducedMotion": 1,
}
# Firefox logs these as errors of the page.
_LOST_SOCKET = re.compile(
    r"establish a connection to the server at wss?:|connection to wss?:\S+ was interrupted"
)

expect.set_options(timeout=30_000)


class Browsers:
    def __init__(self, browser, downloads):
        self._browser = browser
        self._downloads = downloads
        self.faults = []

    def open(self, url, *, beside=None, **options):
        """A browser with storage of its own, or another tab `beside` a page."""
        context = beside.context if beside else self._browser.new_context(**options)
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", self._check_error)
        page.on("console", self._check_message)
        page.on("request", self._check_request)
        page.goto(url)
        return page

    def download(self, control):
        """Clicks it, and returns the file that the browser saves, under the name that the page gave it."""
        for earlier in self._downloads.iterdir():
            earlier.unlink()
        if in_firefox(control.page):  # It does not tell Playwright of a file that a script made.
            control.click()
            return until(self._saved_file, 120)
        with control.page.expect_download(timeout=120_000) as download:
            control.click()
        return download.value.path().rename(self._downloads / download.value.suggested_filename)

    def _saved_file(self):
        files = list(self._downloads.iterdir())
        whole = len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size
        return files[0] if whole else None

    def _check_error(self, error):
        if not _LOST_SOCKET.search(str(error)):
            self.faults.append(str(error))

    def _check_message(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.faults.append(message.text)

    def _check_request(self, request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            self.faults.append(request.url)


@contextmanager
def _chromium(playwright, **options):
    shell = program("chromium-headless-shell")  # It takes half the processor time of the full browser.
    with playwright.chromium.launch(executable_path=shell, args=_QUIET_CHROMIUM, **options) as browser:
        yield browser


@contextmanager
def _firefox(playwright, **options):
    """The system's own, over WebDriver BiDi. Its proxy for all but loopback is a port that refuses."""
    path = shutil.which("firefox") or program("firefox-esr")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = {"type": 1, "failover_direct": False, "allow_bypass": False}
        for scheme in ("http", "ssl"):
            proxy[scheme], proxy[f"{scheme}_port"] = closed.getsockname()
        settings = _QUIET_FIREFOX | _LEAN_FIREFOX | {f"network.proxy.{k}": v for k, v in proxy.items()}
        with playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=path,
            firefox_user_prefs=settings,
            env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # Or it ignores the settings' server.
            **options,
        ) as browser:
            yield browser


@contextmanager
def shared_browsers(downloads):
    """Gives a function that lends "chromium" or "firefox" to a test, as `Browsers`. Each is started once.

    Playwright leaves its event loop marked as running, which would keep any other test from starting one.
    """
    with sync_playwright() as playwright, ExitStack() as started:
        loop = asyncio.get_running_loop()

        @cache
        def launch(name):
            start = {"chromium": _chromium, "firefox": _firefox}[name]
            return started.enter_context(start(playwright, downloads_path=downloads))

        @contextmanager
        def lend(name):
            asyncio._set_running_loop(loop)
            try:
                yield (opened := Browsers(launch(name), downloads))
                for context in launch(name).contexts:
                    context.close()
            finally:
                asyncio._set_running_loop(None)
            assert not opened.faults, opened.faults

        asyncio._set_running_loop(None)
        try:
            yield lend
        finally:
            asyncio._set_running_loop(loop)


def in_firefox(page):
    return page.context.browser.browser_type.name == "firefox"


def resize(page, width, height):
    """Playwright's own can return before the page has heard of it, which is at the start of a frame."""
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_function("([w, h]) => innerWidth === w && innerHeight === h", arg=[width, height])
    page.evaluate("new Promise((done) => requestAnimationFrame(done))")


def tap(target):
    """Playwright's own does nothing in Firefox, and says nothing."""
    return target.click() if in_firefox(target.page) else target.tap()


def double_click(target):
    """Firefox's driver counts clicks by the clock, so on a busy machine its second is a first again."""
    if not in_firefox(target.page):
        return target.dblclick()
    target.click(trial=True)
    box = target.bounding_box()
    target.click()
    return target.page.evaluate(
        """([x, y]) => document.elementFromPoint(x, y)?.dispatchEvent(
            new MouseEvent("click", { bubbles: true, cancelable: true, detail: 2 }))""",
        [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2],
    )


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
