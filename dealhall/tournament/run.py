"""Carries out a study from start to results, or takes it up where it stopped."""

import asyncio
import gc
import resource
import shutil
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
from dealhall.market.game import rules_half
from dealhall.tournament.doors import LOCAL_MOSQUITTO, Doors
from dealhall.tournament.hosting import Hosting, Invitation
from dealhall.tournament.keys import PRIVATE, Keys
from dealhall.tournament.launcher import Launcher
from dealhall.tournament.lineups import plans
from dealhall.tournament.processes import Processes
from dealhall.tournament.study import Entrant, LoadedStudy
from dealhall.tournament.venue import Venue

_FAREWELL_SECONDS = 2.0  # For agents to end by themselves after the hub's goodbye.

MakeServer = Callable[[Hub, Writer, Callable[[], None]], Server]


class Stopped(Exception):
    """A signal stopped the run. It can be resumed."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.strsignal(number))
        self.signal = number


def play_study(loaded: LoadedStudy, folder: Path, hosting: Hosting, make_server: MakeServer = Server) -> bool:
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
        asyncio.run(
            _play(loaded, folder.resolve(), hosting, lambda hub, then: make_server(hub, writer, then), past)
        )
    return True


async def _play(
    loaded: LoadedStudy,
    folder: Path,
    hosting: Hosting,
    serve: Callable[[Hub, Callable[[], None]], Server],
    past: Past,
) -> None:
    study = loaded.study
    remote = [entrant for entrant in study.agents if entrant.remote]
    launched = [entrant for entrant in study.agents if not entrant.remote]
    keys = {True: Keys.load(folder), False: Keys()}  # Launched agents get new tokens at every start.
    for entrant in study.agents:
        keys[entrant.remote].issue(entrant.who, chosen=entrant.remote)
    hashes = {e.who: token_hash(keys[e.remote].tokens[e.who.slug]) for e in study.agents}
    hub = Hub(rules_half(study.game), plans(study), hashes, study.hub, past)

    def after_each() -> None:
        if not hub.started and not hub.awaited:
            log.info("all agents are in", episodes_done=hub.episodes)
            hub.start()
        hosting.watch(hub)

    async def invitations(venue: Venue, entrants: list[Entrant], public: bool) -> list[Invitation]:
        doors = Doors(server, processes, folder, venue, keys[public], public=public)
        await doors.open(hosting.transports(study, remote=public))
        return [
            Invitation(e.who, doors.keys.tokens[e.who.slug], hosting.transport_of(e), doors.urls(e.who))
            for e in entrants
        ]

    async with AsyncExitStack() as stack:
        stack.callback(_tidy, folder)
        processes = Processes()
        stack.push_async_callback(processes.close)
        server = serve(hub, after_each)
        stack.push_async_callback(server.close)
        _stop_on_signals(server)
        if remote and hosting.public:
            invited = await invitations(hosting.public, remote, True)
            keys[True].save(folder)
            for invitation in invited:
                invitation.save(folder)
            hosting.invite(invited)
            if hosting.wait_seconds is not None:
                server.spawn(_start_without_stragglers(server, remote, hosting.wait_seconds))
        launcher = Launcher(server, processes, study.hub, loaded.folder, folder / "logs")
        own = await invitations(hosting.local, launched, False)
        keepers = [server.spawn(launcher.keep(e, i.variables)) for e, i in zip(launched, own, strict=True)]
        await server.done
        await asyncio.wait(
            [*keepers, server.spawn(asyncio.sleep(0.2 if remote else 0))], timeout=_FAREWELL_SECONDS
        )


async def _start_without_stragglers(server: Server, remote: list[Entrant], seconds: float) -> None:
    await asyncio.sleep(seconds)
    for member in (server.hub.members[entrant.who] for entrant in remote):
        if member.awaited and not server.hub.started:
            member.presence.stayed_away()
            server.hub.incident(
                member, "absent", f"It had not joined after {seconds:g} seconds.", server.now()
            )


def _tidy(folder: Path) -> None:
    shutil.rmtree(folder / PRIVATE / LOCAL_MOSQUITTO, ignore_errors=True)
    with suppress(OSError):
        (folder / PRIVATE).rmdir()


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
