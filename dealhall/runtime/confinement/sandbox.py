"""Makes the commands that start a run's outside agents confined, from the files that the run began with."""

import json
import os
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dealhall.base.errors import Halted, UserError
from dealhall.journal.study import Entrant, Grants
from dealhall.protocol import URL_VARIABLE, WS_URL_VARIABLE
from dealhall.protocol.address import Address
from dealhall.protocol.registry import manifest_of
from dealhall.runtime.confinement.layout import Layout
from dealhall.runtime.processes import Processes, inherited
from dealhall.study.agent_files import installations
from dealhall.study.agent_files.own_files import Rivals, at, working_folder
from dealhall.study.agent_files.packages import Packages, digest
from dealhall.study.agent_files.variables import GIVEN_TO_ALL
from dealhall.study.loading import LoadedStudy

_MOST_THREADS = 8  # Numerical libraries start one for each core, and reserve memory for it.
_LARGEST_COPY = 2**26
_FEW_FILES = 50
_OUTSIDE_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)
_ENTER = (sys.executable, "-P", "-m", "dealhall.runtime.confinement.enter")


class Launch(NamedTuple):
    command: Sequence[str]
    folder: Path
    environment: Mapping[str, str]


def environment(grants: Grants) -> dict[str, str]:
    names = {*GIVEN_TO_ALL, *grants.env}
    usual = {"PYTHONUSERBASE": site.getuserbase()}
    if (os.cpu_count() or 1) > _MOST_THREADS:
        usual["OMP_NUM_THREADS"] = str(_MOST_THREADS)
    return usual | {name: value for name, value in inherited().items() if name in names}


@cache
def obstacle() -> str | None:
    """Why this system cannot confine, if it cannot."""
    if sys.platform != "linux":
        return "that needs Linux"
    with tempfile.TemporaryDirectory(prefix="dealhall-") as name:
        shown, command = list(map(str, installations.system_paths())), [sys.executable, "-S", "-c", ""]
        layout = Layout(command, "/", shown, [], {}, [], 2**30, 1, "")
        tried = subprocess.run(
            _entering(layout, Path(name)), cwd="/", env=environment(Grants()), capture_output=True, text=True
        )
    if -tried.returncode in _OUTSIDE_SIGNALS:  # No answer must be kept, or --trust would then confine nobody.
        raise UserError(f"The test of this system's sandbox was ended by signal {-tried.returncode}.")
    cause = tried.stderr.strip().rpartition("\n")[2]
    return f"that needs user namespaces, and making them gave {cause!r}" if tried.returncode else None


def _entering(layout: Layout, folder: Path) -> list[str]:
    (empty := folder / "empty").mkdir(exist_ok=True)
    (file := folder / "layout.json").write_text(json.dumps(layout._replace(empty=str(empty))))
    return [*_ENTER, str(file)]


def check_confinement(entrants: Sequence[Entrant]) -> None:
    outside = next((entrant for entrant in entrants if entrant.confined), None)
    if outside and (cause := obstacle()):
        raise UserError(
            f"This system cannot confine the agent {outside.name!r}: {cause}. Unconfined, it could read this "
            "run's secrets and your files. If you trust every agent of the study, add --trust."
        )


class Sandboxes:
    """Agents' files are copied, so that an author who edits on cannot change an agent in mid-run.

    What is too large to copy is watched instead, and so is everything on a system that cannot confine.
    """

    def __init__(self, loaded: LoadedStudy, run: Path, processes: Processes) -> None:
        self._loaded = loaded
        self._run = run
        self._processes = processes
        self._rivals = Rivals(loaded.study.agents, loaded.folder)
        self._uncopied: dict[Path, str] = {}
        self._next_check = 0.0
        alike = {e.who: e.model_copy(update={"name": ""}) for e in loaded.study.agents if e.confined}
        prepared = {
            key: self._prepare(e) for key, e in {e.model_dump_json(): e for e in alike.values()}.items()
        }
        self._prepared = {who: prepared[e.model_dump_json()] for who, e in alike.items()}  # Copies share one.

    def _prepare(self, entrant: Entrant) -> tuple[Layout, dict[Path, str]]:
        """Its layout, and the digest that each file which was not copied must keep."""
        folder, grants = self._loaded.folder, entrant.grants
        rivals = self._rivals.files_barred_to(entrant.owner)
        (packages := Packages(entrant, folder, rivals.__contains__)).add_recorded(entrant.packages)
        watched, copies = {path: digest(path) for path in packages.found.values()}, {}
        for name, recorded in entrant.sources.items():
            path, copy = at(folder, name), self._processes.temporary / recorded
            if obstacle() or not os.path.isfile(path) or path.stat().st_size > _LARGEST_COPY:
                self._uncopied[copy := path] = watched[path] = recorded
            elif not copy.exists():
                shutil.copyfile(path, copy)
                copy.chmod(0o555)
                _check_unchanged(copy, recorded, path)
            copies[str(path)] = str(copy)
        game = manifest_of(self._loaded.study.game)
        packages.add(game.target(game.public).partition(":")[0])  # The SDK loads it.
        shown = [*installations.system_paths(), *packages.found.values(), *packages.for_the_sdk()]
        if entrant.command:
            shown += installations.programs_on_path()
            if program := installations.find_program(entrant.command[0], folder):
                shown += installations.installation_of(program)
        devices = (folder / name for name in grants.files)
        shown += (path for path in devices if not path.is_file() and not path.is_dir())
        hidden = [folder, self._run, self._processes.temporary, *self._loaded.secrets, *rivals]
        layout = Layout(
            command=[],
            folder=str(working_folder(entrant, folder)),
            shown=list(map(str, shown)),
            hidden=list(map(str, hidden)),
            copies=copies,
            ports=None,
            memory=round(grants.memory_gib * 2**30),
            processes=grants.processes,
            empty="",
        )
        return layout, watched

    def check_files(self) -> None:
        """Call it before each commit, so that no move made from a changed file is kept.

        With so many files that this would take over a twentieth of the hub's time, it skips some calls.
        """
        if self._uncopied and (began := time.monotonic()) >= self._next_check:
            for path, recorded in self._uncopied.items():
                _check_unchanged(path, recorded, path)
            self._next_check = began + 20 * (time.monotonic() - began) * (len(self._uncopied) > _FEW_FILES)

    def start(self, entrant: Entrant, command: list[str], variables: Mapping[str, str]) -> Launch:
        """`variables` give the hub's addresses."""
        layout, watched = self._prepared[entrant.who]
        for path, recorded in watched.items():
            _check_unchanged(path, recorded, path)
        given = environment(entrant.grants) | dict(variables)
        if entrant.entry:  # Its code is named from the study's folder, and it starts in its own.
            start = entrant.use or command[-1]
            command = [str(self._loaded.folder / word) if word == start else word for word in command]
        if obstacle():
            return Launch(command, Path(layout.folder), given)
        if not entrant.grants.network:
            urls = (variables[name] for name in (URL_VARIABLE, WS_URL_VARIABLE) if name in variables)
            layout = layout._replace(ports=sorted({Address.parse(url).port for url in urls}))
        (folder := self._processes.temporary / entrant.who.slug).mkdir(exist_ok=True)
        # Not from the study's folder: with PYTHONPATH=".", an agent's file would run before it is confined.
        return Launch(_entering(layout._replace(command=command), folder), folder, given)


def _check_unchanged(path: Path, recorded: str, original: Path) -> None:
    if not path.exists() or digest(path) != recorded:
        raise Halted(f"{original} has changed since the run began. Put it back as it was.")
