"""Carries out a study from start to results, or takes it up where it stopped."""

import asyncio
import gc
import resource
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AsyncExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from dealhall import log
from dealhall.analysis.outcomes import in_blocks, incidents
from dealhall.broker.desk import Injected
from dealhall.broker.entries import Kind
from dealhall.broker.halting import budget_spent, tokens_in
from dealhall.broker.history import Past
from dealhall.broker.hub import Hub
from dealhall.broker.journal import FILE, Journal, Writer
from dealhall.broker.member import token_hash
from dealhall.broker.plan import Plan, Who
from dealhall.broker.server import Appender, Halted, Server
from dealhall.broker.steered import SteeredHub
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.tournament.confinement.hints import Hinting
from dealhall.tournament.confinement.sandbox import Sandboxes, environment, obstacle
from dealhall.tournament.doors import Doors
from dealhall.tournament.event.event import Event
from dealhall.tournament.hosting import Hosting
from dealhall.tournament.launcher import Launcher
from dealhall.tournament.lineups import in_order_of_play, plans
from dealhall.tournament.processes import Processes
from dealhall.tournament.study import Entrant, LoadedStudy, Study

_FAREWELL_SECONDS = 2.0  # For agents to end by themselves after the hub's goodbye.

MakeServer = Callable[[Hub, Appender, Callable[[], None]], Server]


class Stopped(Exception):
    """A signal stopped the run. It can be resumed."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.strsignal(number))
        self.signal = number


class Agenda(NamedTuple):
    """What a hub is to play, and how much of it is done."""

    plans: Iterable[Plan]
    past: Past
    injected: Injected | None = None


def study_agenda(journal: Journal, study: Study) -> Agenda:
    return Agenda(() if study.people else plans(study), _past(journal, study))


def play_study(
    loaded: LoadedStudy,
    folder: Path,
    hosting: Hosting,
    make_server: MakeServer = Server,
    read_agenda: Callable[[Journal, Study], Agenda] = study_agenda,
) -> bool:
    """Play what is left of the run in a claimed folder. Return False if there was nothing left."""
    with Journal(folder) as journal:
        if journal.finished:
            return False
    with _tuned(), closing(Writer(folder / FILE)) as writer, Journal(folder) as journal:
        agenda = read_agenda(journal, loaded.study)
        if reason := budget_spent(agenda.past.tokens_spent, loaded.study.hub.token_budget):
            raise Halted(reason)
        asyncio.run(_play(loaded, folder.resolve(), hosting, make_server, journal, writer, agenda))
    return True


def _built_in(study: Study) -> set[Who]:
    return {entrant.who for entrant in study.programs if entrant.built_in}


def _past(journal: Journal, study: Study) -> Past:
    built_in, records = _built_in(study), in_blocks(journal, Kind.RECORD) if study.hub.token_budget else ()
    return Past(
        journal.of_episodes,
        starts=journal.count(Kind.START),
        episodes=journal.count(Kind.OUTCOME),
        opened=set(journal.episodes_with(Kind.BLOCK)),
        closed=set(journal.episodes_with(Kind.CLOSE)),
        expelled={Who(found.agent, found.role) for found in incidents(journal) if found.kind == "expelled"},
        tokens_spent=sum(
            tokens_in(entry.body) for plan, entry in records if plan.place(entry.body["seat"]).who in built_in
        ),
    )


async def _play(
    loaded: LoadedStudy,
    folder: Path,
    hosting: Hosting,
    make_server: MakeServer,
    journal: Journal,
    writer: Writer,
    agenda: Agenda,
) -> None:
    study = loaded.study
    public, local = (Doors(study, folder, hosting, public=side) for side in (True, False))
    hashes = {who: token_hash(token) for who, token in (public.tokens | local.tokens).items()}
    game = rules_half(study.game)
    confined = {entrant.who: environment(entrant.grants) for entrant in study.agents if entrant.confined}
    hub = (SteeredHub if study.people else Hub)(
        game,
        in_order_of_play(agenda.plans, study),
        hashes,
        study.hub,
        agenda.past,
        _built_in(study),
        agenda.injected,
        # A live event cannot wait for a fresh process, and each of its rounds has a seed of its own.
        () if study.people else confined,
    )

    referee = hub.members.get(Who(REFEREE, REFEREE))

    def after_each() -> None:
        if referee and referee.presence.absent:
            raise Halted("The referee has missed three deadlines in a row.")
        if not hub.started and hub.all_in:
            log.info("all agents are in", episodes_done=hub.episodes)
            hub.start()
        hosting.watch(hub)

    async with AsyncExitStack() as stack:
        stack.callback(local.tidy)
        processes = Processes()
        stack.push_async_callback(processes.close)
        sandboxes = Sandboxes(loaded, folder, processes.temporary)
        server = make_server(
            hub, Hinting(writer, confined) if confined and not obstacle() else writer, after_each
        )
        stack.push_async_callback(server.close)
        stop: Callable[[Stopped], None] = server.fail
        if study.people:
            assert hosting.front and hosting.public
            event = stack.enter_context(closing(Event(loaded, folder, journal, server)))
            public.share(await stack.enter_async_context(hosting.front(event, hosting.public, public.keys)))
            stop = event.interrupt
        _stop_on_signals(stop)
        if invitations := await public.open(server, processes):
            hosting.invite(invitations)
            if hosting.wait_seconds is not None:
                server.spawn(_start_without_stragglers(server, public.entrants, hosting.wait_seconds))
        launcher = Launcher(server, processes, sandboxes, study.hub, loaded.folder, folder / "logs")
        launches = zip(local.entrants, await local.open(server, processes), strict=True)
        keepers = [server.spawn(launcher.keep(entrant, invited.variables)) for entrant, invited in launches]
        await server.done
        if keepers:
            await asyncio.wait(keepers, timeout=_FAREWELL_SECONDS)


async def _start_without_stragglers(server: Server, remote: list[Entrant], seconds: float) -> None:
    await asyncio.sleep(seconds)
    for member in (server.hub.members[entrant.who] for entrant in remote):
        if member.awaited and not server.hub.started:
            member.presence.stayed_away()
            server.hub.incident(
                member, "absent", f"It had not joined after {seconds:g} seconds.", server.now()
            )


def _stop_on_signals(stop: Callable[[Stopped], None]) -> None:
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
                asyncio.get_running_loop().add_signal_handler(number, stop, Stopped(number))


@contextmanager
def _tuned() -> Iterator[None]:
    """Room for a thousand agents' sockets, and fewer searches for cycles among short-lived events."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000) if hard > 0 else 10_000), hard)
        )
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
