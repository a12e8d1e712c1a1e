"""Cuts a run into shifts, hands them to Dask, and gathers each into the run's journal exactly once."""

import logging
import math
import secrets
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError
from dealhall.base.version import VERSION
from dealhall.broker.server import Halted
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import Plan
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.journal.study import LoadedStudy, Study
from dealhall.runtime.cluster.bundle import Bundle, pack
from dealhall.runtime.cluster.worker import Batch, Played, play_batch
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listen_config import LOOPBACK
from dealhall.runtime.run import Stopped
from dealhall.study.lineups import plans

LOCAL = "local"
_SHIFTS_A_WORKER = 2  # More would spread the work better, but each starts all its agents anew.
_EPISODES_A_SHIFT = 2000  # At most, unless one block has more. It bounds what a killed worker loses.
_CONNECT_SECONDS = 10
_EVERYTHING = range(2**53)


def check_cluster(study: Study, hosting: HostOptions) -> None:
    if study.hub.token_budget:
        raise UserError("A token budget is kept by one hub, so it cannot be used with --cluster.")
    if hosting.local.broker:
        raise UserError("Each worker has a broker of its own, so --broker cannot be used with --cluster.")


@contextmanager
def connected(address: str) -> Iterator[Any]:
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


def play_on_cluster(
    client: Any, loaded: LoadedStudy, folder: Path, hosting: HostOptions, show: Callable[[int], None]
) -> bool:
    """As `play_study`. `show` is told how many episodes are in the journal."""
    from distributed import Event, wait

    with Journal(folder) as journal:
        if journal.finished:
            return False
    with closing(Writer(folder / FILE)) as writer, Journal(folder) as journal, _stoppable():
        writer.append([Entry(Kind.START, 0, {"start": journal.count(Kind.START) + 1, "dealhall": VERSION})])
        called_off, bundle = Event(f"dealhall-{secrets.token_hex(8)}", client), pack(loaded)
        slots, halted = max(1, sum(client.nthreads().values())), None
        batches, out = _batches(loaded.study, journal, slots, hosting), dict[Any, int]()
        try:
            while True:
                room = 0 if halted else 2 * max(slots, sum(client.nthreads().values())) - len(out)
                for batch, known in islice(batches, max(0, room)):
                    out[client.submit(_task, batch, bundle, called_off.name, pure=False, retries=2)] = known
                show(journal.count(Kind.OUTCOME))
                if not out:
                    break
                for future in wait(list(out), return_when="FIRST_COMPLETED").done:
                    if reason := _gather(future, out.pop(future), writer, folder):
                        halted = halted or reason
                        called_off.set()
        except BaseException:
            with suppress(Exception):
                called_off.set()
            raise
        if halted:
            raise Halted(halted)
        writer.append([Entry(Kind.FINISH, 0, {"episodes": journal.count(Kind.OUTCOME)})])
    return True


def _task(batch: Batch, bundle: Bundle, name: str) -> Played:
    from distributed import Event

    return play_batch(batch, bundle, Event(name).is_set)


def _batches(study: Study, journal: Journal, slots: int, hosting: HostOptions) -> Iterator[tuple[Batch, int]]:
    """Each with the count of entries that it starts from. Blocks of one number stay together, for `after`."""
    closed, opened = (set(journal.episodes_with(kind)) for kind in (Kind.CLOSE, Kind.BLOCK))
    left = study.episodes - journal.count(Kind.OUTCOME)
    size = min(_EPISODES_A_SHIFT, math.ceil(left / (slots * _SHIFTS_A_WORKER)))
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
            Writer.create(path := Path(scratch, FILE), journal.written, history)
            batch = Batch(chosen, path.read_bytes(), list(hosting.local.transports), hosting.trusted)
        yield batch, 1 + len(history)


def _gather(future: Any, known: int, writer: Writer, folder: Path) -> str | None:
    """Commit a shift whole. Return why the run must halt, if it must."""
    try:
        played: Played = future.result()
    except Stopped:
        raise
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


@contextmanager
def _stoppable() -> Iterator[None]:
    def stop(number: int, frame: object) -> None:
        raise Stopped(number)

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
