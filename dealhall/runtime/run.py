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

from dealhall.analysis.outcomes import in_blocks, incidents
from dealhall.base import log
from dealhall.broker.event_hub import EventHub
from dealhall.broker.halting import budget_spent, tokens_in
from dealhall.broker.hub import Hub
from dealhall.broker.resuming import ResumeState
from dealhall.broker.server import Appender, Halted, Server
from dealhall.broker.session import token_hash
from dealhall.broker.state import Injected
from dealhall.hosted.live_event import LiveEvent
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId, Plan
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.journal.study import Entrant, LoadedStudy, Study
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.runtime.confinement.hints import Hinting
from dealhall.runtime.confinement.sandbox import Sandboxes, environment, obstacle
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listeners import Listeners
from dealhall.runtime.processes import Processes
from dealhall.runtime.supervisor import Supervisor
from dealhall.study.lineups import in_order_of_play, plans

_FAREWELL_SECONDS = 2.0  # For agents to end by themselves after the hub's goodbye.

MakeServer = Callable[[Hub, Appender, Callable[[], None]], Server]


class Stopped(Exception):
    """A signal stopped the run. It can be resumed."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.strsignal(number))
        self.signal = number


class Workload(NamedTuple):
    """What a hub is to play, and how much of it is done."""

    plans: Iterable[Plan]
    past: ResumeState
    injected: Injected | None = None


def study_workload(journal: Journal, study: Study) -> Workload:
    return Workload(() if study.people else plans(study), _past(journal, study))


def play_study(
    loaded: LoadedStudy,
    folder: Path,
    hosting: HostOptions,
    make_server: MakeServer = Server,
    read_workload: Callable[[Journal, Study], Workload] = study_workload,
) -> bool:
    """Play what is left of the run in a claimed folder. Return False if there was nothing left."""
    with Journal(folder) as journal:
        if journal.finished:
            return False
    with _tuned(), closing(Writer(folder / FILE)) as writer, Journal(folder) as journal:
        workload = read_workload(journal, loaded.study)
        if reason := budget_spent(workload.past.tokens_spent, loaded.study.hub.token_budget):
            raise Halted(reason)
        asyncio.run(_play(loaded, folder.resolve(), hosting, make_server, journal, writer, workload))
    return True


def _built_in(study: Study) -> set[AgentId]:
    return {entrant.who for entrant in study.programs if entrant.built_in}


def _past(journal: Journal, study: Study) -> ResumeState:
    built_in, records = _built_in(study), in_blocks(journal, Kind.RECORD) if study.hub.token_budget else ()
    return ResumeState(
        journal.of_episodes,
        starts=journal.count(Kind.START),
        episodes=journal.count(Kind.OUTCOME),
        opened=set(journal.episodes_with(Kind.BLOCK)),
        closed=set(journal.episodes_with(Kind.CLOSE)),
        expelled={
            AgentId(found.agent, found.role) for found in incidents(journal) if found.kind == "expelled"
        },
        tokens_spent=sum(
            tokens_in(entry.body) for plan, entry in records if plan.place(entry.body["seat"]).who in built_in
        ),
    )


async def _play(
    loaded: LoadedStudy,
    folder: Path,
    hosting: HostOptions,
    make_server: MakeServer,
    journal: Journal,
    writer: Writer,
    workload: Workload,
) -> None:
    study = loaded.study
    public, local = (Listeners(study, folder, hosting, public=side) for side in (True, False))
    hashes = {who: token_hash(token) for who, token in (public.tokens | local.tokens).items()}
    game = rules_half(study.game)
    confined = {entrant.who: environment(entrant.grants) for entrant in study.agents if entrant.confined}
    hub = (EventHub if study.people else Hub)(
        game,
        in_order_of_play(workload.plans, study),
        hashes,
        study.hub,
        workload.past,
        _built_in(study),
        workload.injected,
        # A live event cannot wait for a fresh process, and each of its rounds has a seed of its own.
        () if study.people else confined,
    )

    referee = hub.sessions.get(AgentId(REFEREE, REFEREE))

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
            event = stack.enter_context(closing(LiveEvent(loaded, folder, journal, server)))
            public.share(await stack.enter_async_context(hosting.front(event, hosting.public, public.keys)))
            stop = event.interrupt
        _stop_on_signals(stop)
        if invitations := await public.open(server, processes):
            hosting.invite(invitations)
            if hosting.wait_seconds is not None:
                server.spawn(_start_without_stragglers(server, public.entrants, hosting.wait_seconds))
        supervisor = Supervisor(server, processes, sandboxes, study.hub, loaded.folder, folder / "logs")
        launches = zip(local.entrants, await local.open(server, processes), strict=True)
        keepers = [server.spawn(supervisor.keep(entrant, invited.variables)) for entrant, invited in launches]
        await server.done
        if keepers:
            await asyncio.wait(keepers, timeout=_FAREWELL_SECONDS)


async def _start_without_stragglers(server: Server, remote: list[Entrant], seconds: float) -> None:
    await asyncio.sleep(seconds)
    for session in (server.hub.sessions[entrant.who] for entrant in remote):
        if session.awaited and not server.hub.started:
            session.presence.stayed_away()
            server.hub.incident(
                session, "absent", f"It had not joined after {seconds:g} seconds.", server.now()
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
