"""Keeps an agent connected to a hub until the run is over."""

import asyncio
import gc
from collections.abc import Callable

from dealhall.agents.agent import Agent
from dealhall.agents.client import QUIET, Client
from dealhall.agents.clock import running_clock
from dealhall.agents.dispatch import Dispatcher
from dealhall.agents.links import open_link
from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.protocol.shapes import Message

PATIENCE = 600.0  # Seconds without a word from a hub that the agent had joined. It may be restarting.
FIRST_PATIENCE = 30.0
_SILENCE_TO_RECONNECT = 5 * QUIET

Greeting = Callable[[Message], None]  # Called with the first welcome.


async def play(
    kind: type[Agent],
    url: str,
    token: str,
    patience: float | None = None,
    on_joining: Greeting | None = None,
    *,
    alone: bool = False,
) -> None:
    """Play every block that the hub at `url` has for this token, and return when it says goodbye.

    `alone` says that the event loop runs nothing else.
    """
    link = open_link(url, token)
    client = Client(token, kind.capacity, link.codec, link.send, running_clock())
    client.drain = link.drain
    dispatcher = Dispatcher(kind, client)
    link.may_block = alone and not dispatcher.concurrent
    warned = False
    try:
        await link.connect()
        client.hello()
        silent_since = reconnected_at = client.clock()
        while not client.finished:
            frames = await link.receive(QUIET)
            greeted = 0
            # The greeting may raise, and then nothing must have been played.
            while on_joining and greeted < len(frames):
                await dispatcher.take([frames[greeted]])
                greeted += 1
                if client.welcome:
                    on_joining(client.welcome)
                    on_joining = None
            await dispatcher.take(frames[greeted:])
            now = client.clock()
            if frames:
                # An idle agent rests, and only then is the hub's silence held against it.
                rest = client.rest if link.lossless and dispatcher.idle else QUIET
                silent_since, warned = now + rest - QUIET, False
                continue
            if link.broken:
                silent_since = min(silent_since, now)
            elif now < silent_since + QUIET:
                continue
            if not warned and now - silent_since > _SILENCE_TO_RECONNECT:
                warned = True
                log.warning("no answer from the hub, still trying", address=str(link.address))
            limit = patience or (PATIENCE if client.welcome else FIRST_PATIENCE)
            if now - silent_since > limit:
                raise UserError(
                    f"No answer from a hub at {link.address} in {limit:g} seconds. {link.trouble}"
                )
            if link.broken or now - max(silent_since, reconnected_at) > _SILENCE_TO_RECONNECT:
                await link.connect()
                client.hello()
                reconnected_at = client.clock()
            else:
                client.tick()
    finally:
        dispatcher.stop()
        await link.close()


def run(
    kind: type[Agent], url: str, token: str, patience: float | None = None, on_joining: Greeting | None = None
) -> None:
    """`play`, for a process that does nothing else."""
    gc.freeze()  # What is loaded by now lives for good, and need not be searched for cycles again and again.
    gc.set_threshold(60_000)
    asyncio.run(play(kind, url, token, patience, on_joining, alone=True))
