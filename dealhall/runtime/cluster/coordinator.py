"""Cuts a run into batches, hands them to Dask, and gathers each into the run's journal exactly once."""

import asyncio
import logging
import math
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from dealhall.base.errors import Halted, UserError
from dealhall.base.version import VERSION
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import Plan
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.journal.study import Study
from dealhall.runtime.cluster.bundle import Bundle, pack
from dealhall.runtime.cluster.worker import Batch, Played, play_batch
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listen_config import LOOPBACK
from dealhall.runtime.run import Run, RunObserver
from dealhall.study.lineups import plans
from dealhall.study.loading import LoadedStudy

LOCAL = "local"
_BATCHES_A_WORKER = 2  # More would spread the work better, but each starts all its agents anew.
_EPISODES_A_BATCH = 2000  # At most, unless one block has more. It bounds what a killed worker loses.
_CONNECT_SECONDS = 10
_LOOK_SECONDS = 0.05
_EVERYTHING = range(2**53)


class ClusterRun(Run):
    _client: Any

    def __init__(self, loaded: LoadedStudy, out: Path | None, options: HostOptions, address: str) -> None:
        super().__init__(loaded, out, options)
        self._address = address

    def _check(self) -> None:
        """Each worker checks for itself that it can confine and reach what the agents need."""
        replace(self.options, trusted=True).check(self.study)
        if self.study.hub.token_budget:
            raise UserError("A token budget is kept by one hub, so it cannot be used with --cluster.")
        if self.options.local.broker:
            raise UserError("Each worker has a broker of its own, so --broker cannot be used with --cluster.")
        self._client = self._held.enter_context(_connected(self._address))

    async def _play(self, journal: Journal, writer: Writer, observer: RunObserver) -> None:
        from distributed import Event

        writer.append([Entry(Kind.START, 0, {"start": journal.count(Kind.START) + 1, "dealhall": VERSION})])
        client, bundle, halted = self._client, pack(self.loaded), None
        called_off, slots = Event(f"dealhall-{secrets.token_hex(8)}", client), max(1, self._workers())
        batches, out = _batches(self.study, journal, slots, self.options), dict[Any, int]()
        try:
            while True:
                room = 0 if halted else 2 * max(slots, self._workers()) - len(out)
                for batch, known in islice(batches, max(0, room)):
                    with self._reaching():
                        future = client.submit(_task, batch, bundle, called_off.name, pure=False, retries=2)
                    out[future] = known
                observer.gathered(journal.count(Kind.OUTCOME), self._workers())
                if not out:
                    break
                for future in await self._some_done(list(out)):
                    if reason := _gather(future, out.pop(future), writer, self.folder):
                        halted = halted or reason
                        with self._reaching():
                            called_off.set()
        except BaseException:
            with suppress(Exception):
                called_off.set()
            raise
        if halted:
            raise Halted(halted)
        writer.append([Entry(Kind.FINISH, 0, {"episodes": journal.count(Kind.OUTCOME)})])

    def _workers(self) -> int:
        with self._reaching():
            return sum(self._client.nthreads().values())

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask has many kinds for it, by how far its client has got in closing.
            raise Halted(f"The Dask scheduler at {self._address} no longer answers: {error}") from None

    async def _some_done(self, futures: list[Any]) -> list[Any]:
        """Or none after a second, since workers come and go."""
        limit = time.monotonic() + 1
        while not self._stops:
            if (done := [future for future in futures if future.done()]) or time.monotonic() > limit:
                return done
            await asyncio.sleep(_LOOK_SECONDS)
        raise self._stops.popleft()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A Dask client."""
    try:
        from dask.system import CPU_COUNT  # Those that this process may use, by its affinity and cgroup.
        from distributed import Client, LocalCluster
    except ImportError:
        raise UserError(
            "--cluster needs Dask. Install dealhall with its extra: pip install '.[cluster]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        target: Any = address
        if address.casefold() == LOCAL:
            workers = {"n_workers": max(2, CPU_COUNT // 2), "threads_per_worker": 1}
            private = {
                "host": LOOPBACK,
                "dashboard_address": f"{LOOPBACK}:0",
                "silence_logs": logging.CRITICAL,
            }
            target = stack.enter_context(LocalCluster(**workers, **private))
        try:
            client = stack.enter_context(Client(target, timeout=_CONNECT_SECONDS))
        except (OSError, ValueError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
        yield client


def _task(batch: Batch, bundle: Bundle, name: str) -> Played:
    from distributed import Event

    return play_batch(batch, bundle, Event(name).is_set)


def _batches(study: Study, journal: Journal, slots: int, options: HostOptions) -> Iterator[tuple[Batch, int]]:
    """Each with the count of entries that it starts from. Blocks of one number stay together, for `after`."""
    closed, opened = (set(journal.episodes_with(kind)) for kind in (Kind.CLOSE, Kind.BLOCK))
    left = study.episodes - journal.count(Kind.OUTCOME)
    size = min(_EPISODES_A_BATCH, math.ceil(left / (slots * _BATCHES_A_WORKER)))
    linked = any(condition.after for condition in study.conditions)
    groups = groupby(plans(study), key=lambda plan: plan.block if linked else plan.first)
    while True:
        chosen: list[Plan] = []
        for _, group in groups:
            chosen += (plan for plan in group if plan.first not in closed)
            if chosen and sum(plan.length for plan in chosen) >= size:
                break
        if not chosen:
            return
        begun = {
            one.first: one for plan in chosen for one in (plan.after, plan) if one and one.first in opened
        }
        history = [entry for plan in begun.values() for entry in journal.of_episodes(plan.episodes)]
        with tempfile.TemporaryDirectory() as scratch:
            Writer.create(path := Path(scratch, FILE), journal.header, history)
            batch = Batch(chosen, path.read_bytes(), list(options.local.transports), options.trusted)
        yield batch, 1 + len(history)


def _gather(future: Any, known: int, writer: Writer, folder: Path) -> str | None:
    """Commit a batch whole. Return why the run must halt, if it must."""
    try:
        played: Played = future.result()
    except Exception as error:
        return f"Some blocks failed on the cluster, though tried again: {error}"
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, FILE)).write_bytes(played.journal)
        with Journal(path) as journal:
            entries = islice(journal.of_episodes(_EVERYTHING), known, None)
            writer.append((e for e in entries if e.episode or e.kind == Kind.INCIDENT), keep_times=True)
    for name, text in played.logs.items():
        (folder / "logs").mkdir(exist_ok=True)
        with (folder / "logs" / Path(name).name).open("ab") as file:
            file.write(text)
    return played.halted
