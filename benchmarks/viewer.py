"""The time from starting `dealhall view` to its first episode in Chromium, and to search a long run."""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from playing import played
from playwright.sync_api import Browser, Page, sync_playwright

from dealhall.web.viewer import listing
from dealhall.web.viewer.filters import Filter
from dealhall.web.viewer.findings import Examiner
from dealhall.web.viewer.reader import Reader
from dealhall.web.viewer.search import Search

MARKET = 'game = "freight"\nagents = [{{ name = "r", copies = 9 }}]\nconditions = [{{ {} }}]'
LONG, TINY = MARKET.format("blocks = 220"), MARKET.format("blocks = 1, episodes = 1")
_DRAWN = """() => new Promise((done) => {
  const look = () => (document.querySelector(".event") ? setTimeout(done) : requestAnimationFrame(look));
  requestAnimationFrame(look);
})"""
# Timed in the page, since Playwright looks only every so often.
_READ_THROUGH = """(link) => new Promise((done, fail) => {
  const start = performance.now();
  setTimeout(() => fail(new Error("The list was not read through.")), 90_000);
  new MutationObserver((changes, observer) => {
    if (!document.body.textContent.includes("were read")) return;
    observer.disconnect();
    done((performance.now() - start) / 1000);
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
  location.href = link;
})"""


@contextmanager
def opened(browser: Browser, folder: Path) -> Iterator[tuple[Page, float, int]]:
    """The page, the seconds until it was drawn, and the server's process id."""
    command = [sys.executable, "-m", "dealhall", "view", str(folder), "--no-open", "--port", "0"]
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                page.goto(server.stdout.readline().split()[-1], wait_until="commit")
                page.evaluate(_DRAWN)
                yield page, time.perf_counter() - start, server.pid
            finally:
                server.terminate()


def opening(browser: Browser, folder: Path) -> float:
    with opened(browser, folder) as (_, seconds, _):
        return seconds


def read_through(browser: Browser, folder: Path) -> None:
    """Filters that nothing passes, so that each reads every episode."""
    with opened(browser, folder) as (page, _, pid):
        page.get_by_text("Examining the episode").wait_for(state="detached")
        link = page.url
        for name, wanted in (("first search", "q=zebra"), ("filter by finding", "finding=diverged_beliefs")):
            seconds = page.evaluate(_READ_THROUGH, f"{link}&{wanted}")
            print(f"A {name} reads the whole run in {seconds:.2f} s.")
            page.goto(link)
            page.get_by_text("were read").wait_for(state="detached")
        if (status := Path(f"/proc/{pid}/status")).exists():
            peak = int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
            print(f"The server's memory peaks at {peak / 1024:.0f} MB.")


def searching(folder: Path) -> float:
    """The server's processor seconds for a search. Nothing is kept from one to the next."""
    start, page = time.process_time(), {"after": 0, "done": False}
    while not page["done"]:
        with Reader(folder) as reader:
            page = listing.page(reader, Examiner(), Filter(search=Search("zebra")), page["after"])
    return time.process_time() - start


def against_parsing(folder: Path) -> None:
    skimmed = statistics.median(searching(folder) for _ in range(3))
    with patch.object(listing, "may_match", lambda *_, **__: True):
        parsed = statistics.median(searching(folder) for _ in range(3))
    print(f"A search takes the server {skimmed:.2f} s, and {parsed:.2f} s if it parses every episode.")
    print(f"That is {parsed / skimmed:.1f} times as fast.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", type=Path, help="by default, a million moves of freight are played")
    folder = parser.parse_args().run
    with ExitStack() as stack:
        folder = folder or stack.enter_context(played(LONG))[0]
        tiny = stack.enter_context(played(TINY))[0]
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=shutil.which("chromium"))
        pairs = [(opening(browser, folder), opening(browser, tiny)) for _ in range(5)]
        long, short = (statistics.median(times) for times in zip(*pairs, strict=True))
        moves = json.loads((folder / "run.json").read_text())["moves"]
        print(f"{moves:,} moves open in {long:.2f} s (median of 5; slowest {max(pairs)[0]:.2f} s).")
        print(f"That is {long / short:.2f} times the {short:.2f} s of a run of one episode.")
        read_through(browser, folder)
        against_parsing(folder)


if __name__ == "__main__":
    main()
