"""The process of one hub among several. It plays the batches that it is sent, with one set of agents.

It has a journal of its own, from which it retells blocks to its agents, and reports that journal's new rows.
"""

import asyncio
import os
import pickle
import socket
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dealhall.base import log
from dealhall.base.collector import rare_collections
from dealhall.base.errors import Halted, Stopped, UserError
from dealhall.base.version import VERSION
from dealhall.broker.hub import Hub
from dealhall.broker.schedule import BatchSchedule, Schedule
from dealhall.journal.entries import Kind
from dealhall.journal.header import Header
from dealhall.journal.store import CannotWrite, Journal, Stored, Writer
from dealhall.market.game import rules_half
from dealhall.runtime.cluster.batches import Batch
from dealhall.runtime.cluster.hub_process import LENGTH_BYTES, Report, Setup, framed
from dealhall.runtime.run import Run, RunObserver
from dealhall.runtime.workload import Workload, resume_state
from dealhall.study.agent_files.packages import digest

_REPORT_SECONDS = 0.1  # About the most play that a kill loses.


class _WorkerRun(Run):
    _journal: Journal
    _writer: Writer

    def __init__(self, setup: Setup, out: Path, channel: socket.socket) -> None:
        super().__init__(setup.loaded, out, setup.options)
        self.inbox: deque[Batch | None] = deque()
        self.unsent: list[Stored] = []
        self._setup, self._channel = setup, channel
        self._rules = {condition.name: condition.rules for condition in self.study.conditions}
        self._batches, self._opened = BatchSchedule(), set[int]()
        self._rows_seen, self._next_report = 0, 0.0

    @property
    def logs(self) -> Path:
        return self._setup.logs

    def _check(self) -> None:
        """Results from other rules or other code must not pass for this study's."""
        versions = self._setup.header.versions
        if versions.rules != rules_half(self.study.game).version:
            raise UserError(f"A worker has dealhall {VERSION}, with other rules than the run's.")
        for name, recorded in (pair for entrant in self.study.agents for pair in entrant.sources.items()):
            if os.path.isabs(name) and not ((path := Path(name)).is_file() and digest(path) == recorded):
                raise UserError(
                    f"A worker lacks {name}, or has another. Name it from the study's folder, and it is sent."
                )
        super()._check()

    def _header(self) -> Header:
        return self._setup.header

    def _workload(self, journal: Journal) -> Workload:
        past = resume_state(journal, self.study)
        return Workload((), replace(past, opened=self._opened, expelled=self._setup.expelled))

    def _schedule(self, workload: Workload) -> Schedule:
        return self._batches

    async def _play(self, journal: Journal, writer: Writer, observer: RunObserver) -> None:
        self._journal, self._writer = journal, writer
        try:
            await super()._play(journal, writer, observer)
        finally:
            self._collect()

    def _after_each(self, hub: Hub, observer: RunObserver) -> None:
        super()._after_each(hub, observer)
        while self.inbox:
            self._take(self.inbox.popleft(), hub)
        if (now := time.monotonic()) >= self._next_report or (hub.started and not hub.blocks):
            self._next_report = now + _REPORT_SECONDS
            self._collect()
            if rows := self.unsent:
                self.unsent = []
                self._channel.sendall(framed(Report(rows)))  # It waits, so that no hub runs far ahead.

    def _take(self, batch: Batch | None, hub: Hub) -> None:
        hub.recheck_schedule()
        if batch is None:
            self._batches.expects_more = False
            return
        opened, closed = (
            {entry.episode for entry in batch.history if entry.kind == kind}
            for kind in (Kind.BLOCK, Kind.CLOSE)
        )
        if batch.history:
            self._collect()
            self._writer.append(batch.history, keep_times=True)
            self._rows_seen += len(batch.history)
            self._opened |= opened
            hub.to_reopen.update(opened - closed)
        self._batches.add(batch.plans(self._rules), closed)

    def _collect(self) -> None:
        self.unsent += (rows := self._journal.stored(skipping=self._rows_seen))
        self._rows_seen += len(rows)


def _messages(channel: socket.socket) -> Iterator[Any]:
    with suppress(ConnectionError), channel.makefile("rb") as file:
        while len(head := file.read(LENGTH_BYTES)) == LENGTH_BYTES:
            if len(data := file.read(length := int.from_bytes(head))) == length:
                yield pickle.loads(data)


def _listen(messages: Iterator[Batch | None], run: _WorkerRun) -> None:
    try:
        for message in messages:
            run.inbox.append(message)
    finally:
        run.stop(Stopped())


def _main(channel: socket.socket) -> None:
    messages = _messages(channel)
    if not (setup := next(messages, None)):
        return
    if setup.log_level:
        log.enable(setup.log_level)
    with tempfile.TemporaryDirectory(
        prefix="dealhall-", dir=setup.scratch, ignore_cleanup_errors=True
    ) as own:
        run, halted = _WorkerRun(setup, Path(own, "run"), channel), None
        threading.Thread(target=_listen, args=(messages, run), daemon=True).start()
        try:
            with rare_collections(), run:
                asyncio.run(run.play())
        except (Halted, Stopped, UserError, CannotWrite, OSError) as stop:
            halted = str(stop) or repr(stop)
    with suppress(OSError):
        channel.sendall(framed(Report(run.unsent, ended=True, halted=halted)))


if __name__ == "__main__":
    _main(socket.socket(fileno=sys.stdin.fileno()))
    os._exit(0)  # Everything is closed, and its starter is waiting.
