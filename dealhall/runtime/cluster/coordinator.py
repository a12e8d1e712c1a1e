"""A run on Dask workers, with no shared disk. Each task starts a hub for one batch, and returns it whole."""

import asyncio
import logging
import math
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.errors import Halted, UserError
from dealhall.base.version import VERSION
from dealhall.journal.store import Journal, Stored, Writer
from dealhall.runtime.cluster.batches import Batch, Batches
from dealhall.runtime.cluster.bundle import Bundle, for_workers, pack, unpack
from dealhall.runtime.cluster.hub_process import Report, Setup, hub_process
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listen_config import LOOPBACK
from dealhall.runtime.machine import Machine
from dealhall.runtime.run import Run, RunObserver
from dealhall.runtime.workload import expelled
from dealhall.study.loading import LoadedStudy

LOCAL = "local"
_BATCHES_A_WORKER = 2  # More would spread the work better, but each starts all its agents anew.
_EPISODES_A_BATCH = 2000  # At most, unless one block has more. It bounds what a killed worker loses.
_CONNECT_SECONDS = 10
_LOOK_SECONDS = 0.05
_LOG_BYTES = 2**16  # The end of each agent's log that comes back.


class Played(NamedTuple):
    rows: list[Stored]
    logs: dict[str, bytes]
    halted: str | None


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

        client, bundle, halted = self._client, pack(self.loaded), None
        called_off, slots = Event(f"dealhall-{secrets.token_hex(8)}", client), max(1, self._workers())
        batches, out = Batches(self.study, journal, writer), list[Any]()
        size = min(_EPISODES_A_BATCH, (self.study.episodes - batches.played) / (slots * _BATCHES_A_WORKER))
        loaded, version = for_workers(self.loaded, self.folder), journal.header.versions.dealhall
        setup = Setup(journal.header, loaded, self.options, expelled(journal), Path())
        try:
            while True:
                room = 0 if halted else 2 * max(slots, self._workers())
                while len(out) < room and (batch := batches.take(size, math.inf)):
                    task = partial(_task, setup, batch, bundle, called_off.name, version)
                    with self._reaching():
                        out.append(client.submit(task, key=f"batch-{secrets.token_hex(8)}", retries=2))
                observer.gathered(batches.played, self._workers())
                if not out:
                    break
                for future in await self._some_done(out):
                    out.remove(future)
                    if reason := _gather(future, batches, self.logs):
                        halted = halted or reason
                        with self._reaching():
                            called_off.set()
        except BaseException:
            with suppress(Exception):
                called_off.set()
            raise
        if halted:
            raise Halted(halted)
        batches.finish()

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
        from distributed import Client, LocalCluster
    except ImportError:
        raise UserError(
            "--cluster needs Dask. Install dealhall with its extra: pip install '.[cluster]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        target: Any = address
        if address.casefold() == LOCAL:
            workers = {"n_workers": max(2, Machine().cores // 2), "threads_per_worker": 1}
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


def _task(setup: Setup, batch: Batch, bundle: Bundle, name: str, version: str) -> Played:
    from distributed import Event

    if version != VERSION:
        return Played([], {}, f"A worker has dealhall {VERSION}, and the run {version}.")
    with tempfile.TemporaryDirectory(prefix="dealhall-") as scratch:
        loaded, logs = replace(setup.loaded, folder=unpack(bundle, Path(scratch))), Path(scratch, "logs")
        playing = _play_batch(setup._replace(loaded=loaded, logs=logs), batch, Event(name).is_set)
        rows, halted = asyncio.run(playing)
        return Played(
            rows, {path.name: path.read_bytes()[-_LOG_BYTES:] for path in logs.glob("*.log")}, halted
        )


async def _play_batch(
    setup: Setup, batch: Batch, is_called_off: Callable[[], bool]
) -> tuple[list[Stored], str | None]:
    async with hub_process(setup) as hub:

        async def reports() -> list[Report]:
            return [report async for report in hub.reports()]

        hub.send(batch)
        hub.send(None)
        reading = asyncio.create_task(reports())
        while (await asyncio.wait([reading], timeout=1))[1]:
            if is_called_off():
                hub.stop()
    return [row for report in reading.result() for row in report.rows], reading.result()[-1].halted


def _gather(future: Any, batches: Batches, logs: Path) -> str | None:
    """Commit a batch whole. Return why the run must halt, if it must."""
    try:
        played: Played = future.result()
    except Exception as error:
        return f"Some blocks failed on the cluster, though tried again: {error}"
    batches.gather(played.rows)
    for name, text in played.logs.items():
        logs.mkdir(exist_ok=True)
        with (logs / Path(name).name).open("ab") as file:
            file.write(text)
    return played.halted
