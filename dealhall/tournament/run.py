"""Carries out a study from start to results, or takes it up where it stopped."""

import asyncio
import gc
import resource
import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, closing, contextmanager, suppress
from pathlib import Path

from dealhall import log
from dealhall.broker.entries import Kind
from dealhall.broker.hub import Hub, Past
from dealhall.broker.journal import FILE, Journal, Writer
from dealhall.broker.member import token_hash
from dealhall.broker.server import Server
from dealhall.broker.transports.zeromq import ZeroMQ
from dealhall.market.game import rules_half
from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE
from dealhall.tournament.launcher import Launcher
from dealhall.tournament.lineups import plans
from dealhall.tournament.processes import Processes
from dealhall.tournament.study import LoadedStudy

_FAREWELL_SECONDS = 2.0  # For agents to end by themselves after the hub's goodbye.


class Stopped(Exception):
    """A signal stopped the run. It can be resumed."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.strsignal(number))
        self.signal = number


def play_study(loaded: LoadedStudy, folder: Path, watch: Callable[[Hub], None] = lambda hub: None) -> bool:
    """Play what is left of the run in a claimed folder. Return False if there was nothing left."""
    with Journal(folder) as journal:
        if journal.finished:
            return False
    with _tuned(), closing(Writer(folder / FILE)) as writer, Journal(folder) as journal:
        past = Past(
            journal.of_episodes,
            starts=journal.count(Kind.START),
            episodes=journal.count(Kind.OUTCOME),
            opened=set(journal.episodes_with(Kind.BLOCK)),
            closed=set(journal.episodes_with(Kind.CLOSE)),
        )
        asyncio.run(_play(loaded, folder, writer, past, watch))
    return True


async def _play(
    loaded: LoadedStudy, folder: Path, writer: Writer, past: Past, watch: Callable[[Hub], None]
) -> None:
    study = loaded.study
    tokens = {entrant.who: secrets.token_hex(16) for entrant in study.agents}
    hashes = {who: token_hash(token) for who, token in tokens.items()}
    hub = Hub(rules_half(study.game), plans(study), hashes, study.hub, past)

    def after_each() -> None:
        if not hub.started and not hub.awaited:
            log.info("all agents are in", episodes_done=hub.episodes)
            hub.start()
        watch(hub)

    async with AsyncExitStack() as stack:
        server = Server(hub, writer, after_each)
        stack.push_async_callback(server.close)
        _stop_on_signals(server)
        processes = Processes()
        stack.push_async_callback(processes.close)
        url = ZeroMQ(server).url
        launcher = Launcher(server, processes, study.hub, loaded.folder, folder.resolve() / "logs")
        keepers = [
            server.spawn(launcher.keep(entrant, {URL_VARIABLE: url, TOKEN_VARIABLE: tokens[entrant.who]}))
            for entrant in study.agents
        ]
        stack.callback(server.cancel_tasks)
        await server.done
        await asyncio.wait(keepers, timeout=_FAREWELL_SECONDS)


def _stop_on_signals(server: Server) -> None:
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
                asyncio.get_running_loop().add_signal_handler(number, server.fail, Stopped(number))


@contextmanager
def _tuned() -> Iterator[None]:
    """Room for a thousand agents' sockets, and fewer searches for cycles among short-lived events."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000) if hard > 0 else 10_000), hard)
        )
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
