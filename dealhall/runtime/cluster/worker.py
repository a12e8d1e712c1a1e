"""A batch: some whole blocks, played on one worker into a journal of their own.

The worker's task only unpacks and watches. The hub is a process of its own, this module, which ends when
its standard input closes, as it does however the worker dies.
"""

import asyncio
import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dealhall.base.errors import Halted, Stopped, UserError
from dealhall.base.version import VERSION
from dealhall.journal.plan import Plan
from dealhall.journal.store import FILE, Journal
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.runtime.cluster.bundle import Bundle, unpack
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listen_config import ListenConfig
from dealhall.runtime.run import Run
from dealhall.runtime.workload import Workload, resume_state
from dealhall.study.agent_files.packages import digest
from dealhall.study.loading import LoadedStudy

_LOG_BYTES = 2**16  # The end of each agent's log that comes back.
_HALTED = 3


@dataclass(frozen=True)
class Batch:
    plans: list[Plan]
    journal: bytes  # The run's header, and whatever these blocks, or those they come after, hold already.
    transports: list[str]
    trusted: bool


class Played(NamedTuple):
    journal: bytes
    logs: dict[str, bytes]
    halted: str | None  # Why it stopped short. What it played until then is sound.


def play_batch(batch: Batch, bundle: Bundle, is_called_off: Callable[[], bool]) -> Played:
    with tempfile.TemporaryDirectory(prefix="dealhall-") as scratch:
        (run := Path(scratch, "run")).mkdir()
        (run / FILE).write_bytes(batch.journal)
        folder = unpack(bundle, Path(scratch))
        (run / "batch").write_bytes(pickle.dumps((batch.plans, batch.transports, batch.trusted)))
        command = sys.executable, "-P", "-m", __name__, run, folder
        with (
            (run / "said").open("wb") as said,
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=said, start_new_session=True) as hub,
        ):
            while hub.poll() is None:
                if is_called_off():
                    hub.terminate()
                with suppress(subprocess.TimeoutExpired):
                    hub.wait(1)
        words = (run / "said").read_text(errors="replace").strip()
        if hub.returncode not in (0, _HALTED):
            raise RuntimeError(f"A worker's hub ended with status {hub.returncode}. {words[-1000:]}".strip())
        logs = {path.name: path.read_bytes()[-_LOG_BYTES:] for path in run.glob("logs/*.log")}
        halted = json.loads(words.rpartition("\n")[2]) if hub.returncode else None
        return Played((run / FILE).read_bytes(), logs, halted)


def _check_machine(journal: Journal, study: Study, folder: Path) -> None:
    """Results from other rules or other code must not pass for this study's."""
    versions = journal.header.versions
    if (versions.dealhall, versions.rules) != (VERSION, rules_half(study.game).version):
        raise UserError(f"A worker has dealhall {VERSION}, and the run {versions.dealhall}, or other rules.")
    for name, recorded in (pair for entrant in study.agents for pair in entrant.sources.items()):
        path = folder / name
        if os.path.isabs(name) and not (path.is_file() and digest(path) == recorded):
            raise UserError(
                f"A worker lacks {name}, or has another. Name it from the study's folder, and it is sent."
            )


class _BatchRun(Run):
    def __init__(self, loaded: LoadedStudy, out: Path, options: HostOptions, plans: list[Plan]) -> None:
        super().__init__(loaded, out, options)
        self._plans = plans

    def _workload(self, journal: Journal) -> Workload:
        return Workload(self._plans, resume_state(journal, self.study))


def _stop_with_the_worker(run: Run) -> None:
    os.read(sys.stdin.fileno(), 1)
    run.stop(Stopped())


def _main(out: Path, folder: Path) -> None:
    plans, transports, trusted = pickle.loads((out / "batch").read_bytes())
    try:
        with Journal(out) as journal:
            _check_machine(journal, study := journal.header.study, folder)
        options = HostOptions(ListenConfig(transports), trusted=trusted)
        run = _BatchRun(LoadedStudy(study, "", "", folder), out, options, plans)
        threading.Thread(target=_stop_with_the_worker, args=(run,), daemon=True).start()
        with run:
            asyncio.run(run.play())
    except (Halted, Stopped, UserError) as stop:
        print(json.dumps(str(stop)), file=sys.stderr)
        sys.exit(_HALTED)


if __name__ == "__main__":
    _main(*map(Path, sys.argv[1:3]))
