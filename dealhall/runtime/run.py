"""A run: one study, carried out in one folder, from wherever its journal stands.

    with Run(load_study(path), folder) as run:    # checks it, and holds the folder
        await run.play()
        run.write_results()

It keeps nothing in the process, so any number can play in one event loop. Signals, limits on the process
and exit statuses are its caller's. Forks, checks, clusters and live events override its few hooks.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dealhall.base import log
from dealhall.base.errors import Halted, Stopped
from dealhall.broker.halting import budget_spent
from dealhall.broker.hub import Hub
from dealhall.broker.schedule import Schedule, StudySchedule
from dealhall.broker.server import Appender, Server
from dealhall.broker.session import token_hash
from dealhall.journal.entries import Entry
from dealhall.journal.header import Header, Versions
from dealhall.journal.plan import AgentId
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.journal.study import Entrant, Study
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.runtime.confinement.hints import ConfinedWriter
from dealhall.runtime.confinement.sandbox import Sandboxes
from dealhall.runtime.folder import claim, fresh_folder, is_finished
from dealhall.runtime.host_options import HostOptions, Invitation
from dealhall.runtime.launcher import Launcher
from dealhall.runtime.listeners import Listeners
from dealhall.runtime.processes import LOG_BYTES, Processes
from dealhall.runtime.supervisor import Supervisor
from dealhall.runtime.workload import Workload, resume_state
from dealhall.study.lineups import in_order_of_play, plans
from dealhall.study.loading import LoadedStudy
from dealhall.study.preflight import is_own_script, preflight

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

_FAREWELL_SECONDS = 2.0  # For agents to end by themselves after the hub's goodbye.
_REFEREE = AgentId(REFEREE, REFEREE)


class RunObserver:
    """Is told how play goes. This one does nothing about it."""

    def listening(self, invitations: list[Invitation]) -> None:
        """The hub's ports are open. There is an invitation for each remote agent."""

    def launched(self) -> None:
        """Other processes are starting, so this one has a moment to spare."""

    def advanced(self, hub: Hub) -> None:
        """Called after each batch of moves, and several times a second in any case."""

    def gathered(self, episodes: int, workers: int) -> None:
        """In place of both, on a cluster."""

    def spread(self, episodes: int, hubs: int) -> None:
        """In place of both, while several hubs play on this machine."""

    def narrowed(self, reason: str) -> None:
        """Those hubs have ended, and one plays on."""


class Run:
    log_bytes = LOG_BYTES  # Of each agent's output.
    writer_type = Writer

    def __init__(
        self, loaded: LoadedStudy, out: Path | None = None, options: HostOptions | None = None
    ) -> None:
        self.loaded, self.study, self.out = loaded, loaded.study, out
        self.options = options or HostOptions()
        self.was_finished = bool(out and is_finished(out))
        self.files_written: list[str] = []
        self._held = ExitStack()
        self._stops: deque[Stopped] = deque()

    @cached_property
    def folder(self) -> Path:
        """Without `out`, a new one is made when it is first asked for."""
        return self.out or fresh_folder(self.loaded.name)

    @property
    def logs(self) -> Path:
        return self.folder.resolve() / "logs"

    def __enter__(self) -> Self:
        """Raise UserError if it cannot be played. Nothing is written before that is known."""
        with self._held:
            if not self.was_finished:
                self._check()
            self._claim()
            self.was_finished = is_finished(self.folder)
            self._held = self._held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    async def __aenter__(self) -> Self:
        return await asyncio.to_thread(self.__enter__)

    async def __aexit__(self, *_: object) -> None:
        self._held.close()

    async def play(self, observer: RunObserver | None = None) -> None:
        """Play whatever is left. After Halted or Stopped, another Run on the folder goes on from there."""
        if not self.was_finished:
            with closing(self.writer_type(self.folder / FILE)) as writer, Journal(self.folder) as journal:
                await self._play(journal, writer, observer or RunObserver())

    def stop(self, reason: Stopped) -> None:
        """Have `play` raise the reason within a moment. Any thread or signal handler may call it."""
        self._stops.append(reason)

    def write_results(self) -> "Results":
        """Of a run that was finished already, only the missing files. The results are good until exit."""
        # A hub that only plays starts sooner without them.
        from dealhall.analysis.files import write_results
        from dealhall.analysis.results import Results

        results = Results(self._held.enter_context(Journal(self.folder)))
        self.files_written = write_results(results, replace=not self.was_finished)
        return results

    # Hooks.

    def _to_host(self) -> Study:
        """With the agents that it is to start, or to let in at its ports."""
        return self.study.as_hosted()

    def _check(self) -> None:
        self.options.check(self._to_host())
        preflight(self.study)

    def _claim(self) -> None:
        self._held.enter_context(claim(self.folder, self._header(), self._history()))

    def _header(self) -> Header:
        scenarios = any(condition.rules.get("scenarios") for condition in self.study.conditions)
        versions = Versions.present(rules_half(self.study.game).version, scenarios=scenarios)
        study = Study.model_validate(
            self.study.model_dump()
        )  # Defaults are stored too, since they may change.
        return Header(
            title=self.loaded.title,
            study=study,
            episodes=study.episodes,
            versions=versions,
            command=list(self.loaded.command),
            study_digest=self.loaded.digest,
        )

    def _history(self) -> Sequence[Entry]:
        return ()

    def _workload(self, journal: Journal) -> Workload:
        return Workload(plans(self.study), resume_state(journal, self.study))

    def _schedule(self, workload: Workload) -> Schedule:
        return StudySchedule(in_order_of_play(workload.plans, self.study), workload.past.closed)

    def _other_token_hashes(self) -> Mapping[AgentId, str]:
        """Of the agents that it neither starts nor lets in at its ports."""
        return {}

    def _start_server(
        self,
        journal: Journal,
        workload: Workload,
        hashes: Mapping[AgentId, str],
        writer: Appender,
        after_each: Callable[[], None],
    ) -> Server:
        study, past = self.study, workload.past
        confined = [entrant.who for entrant in study.agents if entrant.confined]
        hub = self._make_hub(
            rules_half(study.game),
            self._schedule(workload),
            hashes,
            study.hub,
            past,
            study.built_in,
            workload.injected,
            confined,
        )
        return self._make_server(hub, writer, after_each)

    def _make_hub(self, *arguments: Any) -> Hub:
        return Hub(*arguments)

    def _make_server(self, hub: Hub, writer: Appender, after_each: Callable[[], None]) -> Server:
        return Server(hub, writer, after_each)

    @asynccontextmanager
    async def _beside_the_hub(
        self, server: Server, journal: Journal, public: Listeners
    ) -> AsyncIterator[None]:
        """Whatever else is served while the hub plays. It is entered before any port is opened."""
        yield

    def _may_launch(self, supervisor: Supervisor, variables: Mapping[AgentId, Mapping[str, str]]) -> None:
        """The ports for launched agents are open, and those with seats of their own are starting."""

    def _on_stop(self, reason: Stopped) -> None:
        raise reason

    async def _play(self, journal: Journal, writer: Writer, observer: RunObserver) -> None:
        study, folder, workload = self._to_host(), self.folder.resolve(), self._workload(journal)
        if reason := budget_spent(workload.past.tokens_spent, study.hub.token_budget):
            raise Halted(reason)
        public, local = (Listeners(study, folder, self.options, public=side) for side in (True, False))
        hashes = {who: token_hash(token) for who, token in (public.tokens | local.tokens).items()}
        hashes |= self._other_token_hashes()
        async with AsyncExitStack() as stack:
            stack.callback(local.tidy)
            stack.push_async_callback((processes := Processes(self.log_bytes)).close)
            launcher = Launcher(processes, self.loaded.folder, self.logs / "launcher.log")
            stack.push_async_callback(launcher.close)
            prepare = partial(Sandboxes, replace(self.loaded, study=study), folder, processes)
            copies_files = any(entrant.confined for entrant in study.agents)
            sandboxes = await asyncio.to_thread(prepare) if copies_files else prepare()
            appender = ConfinedWriter(writer, sandboxes, study.agents)
            server: Server = self._start_server(
                journal, workload, hashes, appender, lambda: self._after_each(server.hub, observer)
            )
            stack.push_async_callback(server.close)
            await stack.enter_async_context(self._beside_the_hub(server, journal, public))
            observer.listening(await public.open(server, processes))
            if self.options.wait_seconds is not None:
                server.spawn(_start_without_stragglers(server, public.entrants, self.options.wait_seconds))
            supervisor = Supervisor(
                server, processes, launcher, sandboxes, study.hub, self.loaded.folder, self.logs
            )
            invited = {one.who: one.variables for one in await local.open(server, processes)}
            launched = (one for one in self.study.programs if one.who in invited)
            agents = [(one, server.spawn(supervisor.supervise(one, invited[one.who]))) for one in launched]
            self._may_launch(supervisor, invited)
            await asyncio.sleep(0)  # For those tasks to start their processes.
            observer.launched()
            await server.done
            if tidying := [task for one, task in agents if self._may_tidy_up(one)]:
                await asyncio.wait(tidying, timeout=_FAREWELL_SECONDS)

    def _may_tidy_up(self, entrant: Entrant) -> bool:
        """Our own scripted agents hold nothing, and killing hundreds is quicker than waiting for them."""
        return (
            not is_own_script(entrant)
            or entrant.role == REFEREE
            or self.options.transport_of(entrant) != "zmq"
        )

    def _after_each(self, hub: Hub, observer: RunObserver) -> None:
        while self._stops and not hub.finished:
            self._on_stop(self._stops.popleft())
        if (referee := hub.sessions.get(_REFEREE)) and referee.status.absent:
            raise Halted("The referee has missed three deadlines in a row.")
        if not hub.started and hub.all_in:
            log.info("all agents are in", episodes_done=hub.episodes)
            hub.start()
        observer.advanced(hub)


async def _start_without_stragglers(server: Server, remote: list[Entrant], seconds: float) -> None:
    await asyncio.sleep(seconds)
    for session in (server.hub.sessions[entrant.who] for entrant in remote):
        if session.awaited and not server.hub.started:
            server.hub.play_without(session)
            server.hub.incident(
                session, "absent", f"It had not joined after {seconds:g} seconds.", server.now()
            )
