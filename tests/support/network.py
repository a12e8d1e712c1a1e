"""A network between a browser and a site on loopback, which fails in the ways that a phone's does."""

import asyncio
import socket
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests.support.threads import in_thread


@dataclass(eq=False)
class _Line:
    browser: asyncio.StreamWriter
    site: asyncio.StreamWriter
    sends: bool = True
    hears: bool = True
    cut_at_answer: bool = False


class Network(ExitStack):
    """Relays TCP from `url` to a site. A connection that has gone silent stays so, and is never closed."""

    def __init__(self, site):
        super().__init__()
        self._site, self._port = site, urlsplit(site).port
        bound = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        self.refused = []  # The method and path of each request.
        self._lines, self._state, self._cut_after = [], "up", None
        self.enter_context(in_thread(self._serve(bound)))

    def reach(self, link):
        return link.replace(self._site, self.url)

    def go_silent(self, *, sends=False):
        """Nothing reaches the browser. With `sends`, what it sends on an open connection still arrives."""
        self._state = "silent"
        for line in list(self._lines):
            line.hears, line.sends = False, sends and line.sends

    def give_up_at_the_site(self):
        """The site closes its ends, as it does after a time. The browser cannot learn of it."""
        for line in list(self._lines):
            self._loop.call_soon_threadsafe(line.site.close)

    def refuse(self):
        """Cuts every connection, and each new one at once."""
        self._state = "refusing"
        for line in list(self._lines):
            self._loop.call_soon_threadsafe(line.browser.close)

    def come_back(self):
        self._state = "up"

    def cut_the_answer_to(self, words):
        """The next request with these words arrives, and its connection breaks before the answer does."""
        self._cut_after = words

    async def _serve(self, bound):
        self._loop = asyncio.get_running_loop()
        async with await asyncio.start_server(self._relay, sock=bound):
            try:
                await asyncio.Future()
            finally:
                for line in self._lines:
                    line.browser.close()
                    line.site.close()

    async def _relay(self, from_browser, to_browser):
        if self._state == "refusing":
            self.refused.append((await from_browser.readline()).partition(b" HTTP")[0])
            to_browser.close()
            return
        with suppress(OSError, asyncio.CancelledError):
            from_site, to_site = await asyncio.open_connection("127.0.0.1", self._port)
            self._lines.append(line := _Line(to_browser, to_site))
            line.sends = line.hears = self._state == "up"
            await asyncio.gather(self._send(line, from_browser), self._answer(line, from_site))

    async def _send(self, line, from_browser):
        async for data in _chunks(from_browser):
            if self._cut_after and self._cut_after in data:
                self._cut_after, line.cut_at_answer = None, True
            if line.sends:
                line.site.write(data)
        if line.sends:
            line.site.close()

    async def _answer(self, line, from_site):
        async for data in _chunks(from_site):
            if line.cut_at_answer:
                break
            if line.hears:
                line.browser.write(data)
        if line.hears:
            line.browser.close()


async def _chunks(reader):
    with suppress(ConnectionError):
        while data := await reader.read(2**16):
            yield data
