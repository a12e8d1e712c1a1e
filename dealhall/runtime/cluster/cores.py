"""A run that uses this machine's cores, with as many hubs as pay and leave its outcomes as they are.

Hubs count an agent's restarts, misses and room in the journal apart, and many can overload a machine. So at
the first sign of such trouble they all end, before that report is kept, and one hub resumes the run.
"""

import asyncio
import logging
import math
import shutil
from dataclasses import replace
from pathlib import Path

from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.journal.entries import Kind
from dealhall.journal.packing import unpack
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal, Writer
from dealhall.runtime.cluster.batches import Batches
from dealhall.runtime.cluster.hub_process import HubDied, HubProcess, Report, Setup, hub_process
from dealhall.runtime.cluster.sizing import MOST_HUBS, hubs_for
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.machine import Machine
from dealhall.runtime.run import Run, RunObserver
from dealhall.runtime.workload import expelled
from dealhall.study.loading import LoadedStudy

SCRATCH = "hubs.tmp"
_OF_ONE_MOVE = ("error", "failed", "refused")  # Incidents that have no bearing on any other block.
_LOOK_SECONDS = 0.1
_LEAST_FREE = 0.25  # Of the memory that was free at the start.


class _Trouble(Exception):
    """Why one hub must play on."""


class SpreadRun(Run):
    def __init__(
        self,
        loaded: LoadedStudy,
        out: Path | None = None,
        options: HostOptions | None = None,
        hubs: int | None = None,
    ) -> None:
        """Without `hubs`, it chooses."""
        if hubs is not None and not (type(hubs) is int and 1 <= hubs <= MOST_HUBS):
            raise UserError(f"hubs must be a whole number from 1 to {MOST_HUBS}, not {hubs!r:.80}.")
        super().__init__(loaded, out, options)
        self._hubs = hubs

    @property
    def _needs_one_hub(self) -> str | None:
        if self.study.hub.token_budget:
            return "A token budget is kept by one hub"
        if self.options.local.broker:
            return "Your own broker serves one hub"
        return "Remote agents and people join one hub" if self.options.public else None

    def _check(self) -> None:
        if (self._hubs or 1) > 1 and (why := self._needs_one_hub):
            raise UserError(f"{why}, so this run cannot have {self._hubs}.")
        super()._check()

    def _count(self, journal: Journal) -> int:
        if self._hubs or self._needs_one_hub:
            blocks = sum(one.blocks * one.lineups for one in self.study.conditions)
            return min(self._hubs or 1, blocks - journal.count(Kind.CLOSE))
        left = self.study.episodes - journal.count(Kind.OUTCOME)
        return hubs_for(self.study, self.loaded.folder, Machine(), left)

    async def _play(self, journal: Journal, writer: Writer, observer: RunObserver) -> None:
        shutil.rmtree(scratch := self.folder.resolve() / SCRATCH, ignore_errors=True)  # Of a killed run.
        if (count := self._count(journal)) > 1:
            scratch.mkdir(mode=0o700, exist_ok=True)
            batches = Batches(self.study, journal, writer)
            try:
                await self._play_on(count, self._setup(journal, count, scratch), batches, observer)
            except (_Trouble, HubDied) as trouble:
                log.info("going on with one hub", reason=str(trouble))
                observer.narrowed(str(trouble))
            else:
                batches.finish()
                return
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
        await super()._play(journal, writer, observer)

    def _setup(self, journal: Journal, count: int, scratch: Path) -> Setup:
        settings = self.study.hub.model_copy(update={"journal_mb": self.study.hub.journal_mb // count})
        study = self.study.model_copy(update={"hub": settings})
        loaded = replace(self.loaded, study=study).hiding(scratch.parent)
        level = logging.getLogger("dealhall").level
        verbose = logging.getLevelName(level) if level else None
        return Setup(journal.header, loaded, self.options, expelled(journal), self.logs, scratch, verbose)

    async def _play_on(self, count: int, setup: Setup, batches: Batches, observer: RunObserver) -> None:
        log.info("starting hubs", hubs=count)
        hubs, machine, trouble = list[HubProcess](), Machine(), list[BaseException]()
        least_free = _LEAST_FREE * machine.free_bytes

        def stop_all(why: BaseException) -> None:
            trouble.append(why)
            for hub in hubs:
                hub.stop()

        async def serve() -> None:
            async with hub_process(setup) as hub:
                hubs.append(hub)
                try:
                    if not trouble:
                        await self._feed(hub, count, batches)
                except Exception as error:
                    stop_all(error)

        tasks = [asyncio.create_task(serve()) for _ in range(count)]
        try:
            await asyncio.sleep(_LOOK_SECONDS)  # For those tasks to send their hubs' setups.
            observer.launched()
            while (await asyncio.wait(tasks, timeout=_LOOK_SECONDS))[1]:
                observer.spread(batches.played, count)
                if self._stops and not trouble:
                    stop_all(self._stops[0])
                elif machine.free_bytes < least_free and not trouble:
                    stop_all(_Trouble("Memory is running short."))
        finally:
            for task in tasks:
                task.cancel()
            failures = await asyncio.gather(*tasks, return_exceptions=True)
        observer.spread(batches.played, count)
        if not batches.blocks_left:
            return
        if self._stops:
            raise self._stops.popleft()
        if trouble:
            raise trouble[0]
        raise _Trouble(f"A hub could not be started: {next(filter(None, failures), 'no cause is known')}.")

    async def _feed(self, hub: HubProcess, count: int, batches: Batches) -> None:
        """Keep a hub's blocks at its fair share of those left, and at what it can play at once."""
        most, in_hand, more = 1.5 * self.study.hub.blocks_at_once, 0, True

        def top_up() -> None:
            nonlocal in_hand, more
            if more and (room := min(most, max(1, batches.blocks_left // count)) - in_hand) > 0:
                hub.send(batch := batches.take(math.inf, room))
                in_hand += len(batch.bare_plans) if batch else 0
                more = batch is not None

        top_up()
        async for report in hub.reports():
            _check_calm(report)
            in_hand -= batches.gather(report.rows)
            if report.halted:
                raise _Trouble(report.halted)
            top_up()


def _check_calm(report: Report) -> None:
    incident = Kind.INCIDENT.value
    for body in (unpack(row[3])[0] for row in report.rows if row[0] == incident):
        if body["kind"] not in _OF_ONE_MOVE:
            raise _Trouble(f"{AgentId(body['agent'], body['role'])}: {body['detail']}")
