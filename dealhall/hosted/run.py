"""A run with people: its hub takes seats as they come, and it keeps the table of who took part."""

import asyncio
import json
from collections.abc import Callable, Mapping

from dealhall.analysis.files import write_results
from dealhall.analysis.results import Results
from dealhall.base.errors import Stopped
from dealhall.broker.server import Appender, Server
from dealhall.hosted.data import EPISODES, TABLE, read_private, write_for_analysis, write_people
from dealhall.hosted.debrief import FILE as DEBRIEF
from dealhall.hosted.debrief import write_debrief
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.participants import FILE as PARTICIPANTS
from dealhall.hosted.participants import read_participants
from dealhall.hosted.pay_files import BONUS, write_pay
from dealhall.hosted.resuming import check_has_journal, check_whole
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.journal.study import Entrant
from dealhall.runtime.keys import PRIVATE
from dealhall.runtime.processes import Child
from dealhall.runtime.run import Run
from dealhall.runtime.supervisor import Supervisor
from dealhall.runtime.workload import Workload

Variables = Mapping[AgentId, Mapping[str, str]]


class EventRun(Run):
    """A subclass lets people reach `event` in `_beside_the_hub`, and closes it afterwards."""

    event: LiveEvent  # While it plays.

    def write_results_so_far(self) -> Results | None:
        """None if no episode is over. Final files stay. A server killed as it closed left earlier ones."""
        private, stale = self.folder / PRIVATE, not self.was_finished or self._files_say_finished() is False
        journal = self._held.enter_context(Journal(self.folder))
        kept = not stale and self._files_say_finished() and (private / TABLE).exists()
        if (private / PARTICIPANTS).exists() and not kept:
            write_people(journal, read_participants(self.folder))
        elif (private / TABLE).exists() and not (private / EPISODES).exists():
            write_for_analysis(journal, read_private(journal))
        if (private / PARTICIPANTS).exists() and not (kept and (private / BONUS).exists()):
            write_pay(journal, read_participants(self.folder))
        if not journal.count(Kind.OUTCOME):
            return None
        write_results(results := Results(journal), replace=stale)
        if (private / PARTICIPANTS).exists() and not (kept and (private / DEBRIEF).exists()):
            write_debrief(journal, read_participants(self.folder))
        return results

    def _files_say_finished(self) -> bool | None:
        try:
            return bool(json.loads((self.folder / "run.json").read_bytes())["finished"])
        except (OSError, ValueError, KeyError):
            return None

    def _claim(self) -> None:
        check_has_journal(self.folder)
        super()._claim()
        check_whole(self.folder)

    def _start_server(
        self,
        journal: Journal,
        workload: Workload,
        hashes: Mapping[AgentId, str],
        writer: Appender,
        after_each: Callable[[], None],
    ) -> Server:
        """Markets bring their plans. None waits for a fresh process, since each round has its own seed."""
        programs = {entrant.who: hashes[entrant.who] for entrant in self.study.programs}
        self.event = LiveEvent(self.loaded, journal, workload.past, programs, writer, after_each)
        self._launching = asyncio.Future[tuple[Supervisor, Variables]]()
        self.event.seating.stand_ins.add_own(self.study, hashes, self._launch, journal.of_kind(Kind.TAKEOVER))
        return self.event.server

    def _may_launch(self, supervisor: Supervisor, variables: Variables) -> None:
        self._launching.set_result((supervisor, variables))

    async def _launch(self, stand_in: Entrant) -> Child:
        supervisor, variables = await asyncio.shield(self._launching)
        return await supervisor.start(stand_in, variables[stand_in.who])

    def _on_stop(self, reason: Stopped) -> None:
        self.event.interrupt(reason)
