"""Plays a competition's final. Each step can be killed and done again, and the last one counts it."""

import asyncio
import os
import secrets
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import tomlkit

from dealhall.analysis.bundles.writing import write_bundles
from dealhall.analysis.results import Results
from dealhall.base.collector import rare_collections
from dealhall.base.errors import UserError
from dealhall.base.files import atomic_text, sync_to_disk
from dealhall.base.sources import ArgumentSource
from dealhall.broker.hub import Hub
from dealhall.broker.server import Appender, RunningTime, Server
from dealhall.hall.competitions import results as files
from dealhall.hall.competitions.design import ENTRIES, Plan, study_tables, with_enough_blocks
from dealhall.hall.competitions.entries import Entrant, entrants_of
from dealhall.hall.home import Hall
from dealhall.hall.tables import Competition, CompetitionStatus, Entry
from dealhall.journal.store import FILE
from dealhall.runtime.cluster.coordinator import ClusterRun
from dealhall.runtime.confinement.sandbox import check_confinement
from dealhall.runtime.folder import study_in
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.run import Run, RunObserver
from dealhall.runtime.trial import unfit_entries
from dealhall.study.field_design import check_design
from dealhall.study.loading import LoadedStudy, load_study, resolve_study

_ALONE = "It was the only entry that could play, and the final has no house bots."
_PACE_WHEN_BUSY = 0.1


def play_final(hall: Hall, number: int) -> None:
    """A job."""
    with hall.reading() as db:
        folder = hall.folder / db.get_one(Competition, number).folder
    folder.mkdir(parents=True, exist_ok=True)
    with files.locked(folder):
        with hall.reading() as db:
            competition = db.get_one(Competition, number)
            entrants = entrants_of(db, competition)
        if competition.status is CompetitionStatus.PLAYING:
            _play(hall, competition, entrants, folder)


def _play(hall: Hall, competition: Competition, entrants: list[Entrant], folder: Path) -> None:
    if begun := study_in(folder / files.RUN):
        loaded = load_study(folder / files.STUDY, begun=begun)
    else:
        plan, playing = Plan(**competition.plan), [one for one in entrants if one.version]
        _gather(hall, playing, folder)
        unfit = _unfit(hall, plan, folder) if playing else {}
        if (fit := len(playing) - len(unfit)) < (1 if plan.house else 2):
            reasons = {one.user.id: unfit.get(one.bot.name, _ALONE) for one in playing}
            _count(hall, competition, entrants, None, reasons)
            return
        tables = study_tables(plan, fit, competition.title, 2**52 + secrets.randbits(52))
        drafted = resolve_study(ArgumentSource(Path("final"), tables), folder, unfit=unfit).study
        with atomic_text(folder / files.STUDY, private=True) as file:
            file.write(tomlkit.dumps(with_enough_blocks(tables, plan, drafted)))
        loaded = load_study(folder / files.STUDY, unfit=unfit)
        check_design(loaded.study)
        _flush(folder)
    with rare_collections(), _run_of(hall, _hiding(hall, loaded), folder / files.RUN) as run:
        asyncio.run(run.play(_Watcher(folder, loaded.study.episodes)))
        files.write_progress(folder, files.Progress(loaded.study.episodes, loaded.study.episodes, -1))
        files.write_study_zip(folder)
        _count(hall, competition, entrants, run.write_results(), {})


def _gather(hall: Hall, playing: Sequence[Entrant], folder: Path) -> None:
    shutil.rmtree(folder / ENTRIES, ignore_errors=True)
    for _, bot, version, *_ in playing:
        assert version and version.upload
        try:
            shutil.copytree(hall.folder / version.upload / bot.name, folder / ENTRIES / bot.name)
        except OSError as error:
            cause = error.strerror or "some files cannot be read or written"
            raise UserError(f"The hall could not copy its files of {bot.name}: {cause}.") from None


def _unfit(hall: Hall, plan: Plan, folder: Path) -> dict[str, str]:
    """Those that passed their check and no longer load, by name. The design must not count on them."""
    tables = study_tables(plan, 1, "", 0)
    tables["conditions"] = [one | {"lineups": "rotate"} for one in tables["conditions"]]
    loaded = resolve_study(ArgumentSource(Path("final"), tables), folder)
    if not hall.settings.trusted:
        check_confinement(loaded.study.agents)
    return {one.name: one.reason for one in loaded.study.left_out} | unfit_entries(_hiding(hall, loaded))


def _hiding(hall: Hall, loaded: LoadedStudy) -> LoadedStudy:
    """A sandbox covers only the study's folder, and the hall may lie where agents read, as in /usr."""
    return loaded.hiding(hall.folder)


def _run_of(hall: Hall, loaded: LoadedStudy, out: Path) -> Run:
    options, cluster = HostOptions(trusted=hall.settings.trusted), hall.settings.cluster
    return ClusterRun(loaded, out, options, cluster) if cluster else _Final(loaded, out, options)


def _count(
    hall: Hall,
    competition: Competition,
    entrants: Sequence[Entrant],
    results: Results | None,
    unplayed: Mapping[int, str],
) -> None:
    folder = hall.folder / competition.folder
    rows = files.grades(results, entrants, unplayed)
    files.write_grade_sheet(folder, rows, results)
    bundles = write_bundles(results.journal, folder / files.BUNDLES) if results else {}
    _flush(folder)
    with hall.writing() as db:
        if (competition := db.get_one(Competition, competition.id)).status is not CompetitionStatus.PLAYING:
            return
        competition.status, competition.standings = CompetitionStatus.FINISHED, files.standings(rows)
        for row in (row for row in rows if "user" in row):
            entry = db.get_one(Entry, (competition.id, row["user"]))
            entry.reason = row["reason"] if row.get("score") is None else ""
            entry.bundle = bundles[row["agent"]].name if row.get("entry") else None


def _flush(folder: Path) -> None:
    """All but the journal, which may be open."""
    paths = folder, *folder.rglob("*")
    sync_to_disk(one for one in paths if not (one.name.startswith(FILE) and one.parent == folder / files.RUN))


class _Watcher(RunObserver):
    def __init__(self, folder: Path, episodes: int) -> None:
        self._folder, self._episodes, self._next = folder, episodes, 0.0

    def advanced(self, hub: Hub) -> None:
        self.gathered(hub.episodes, -1)

    def gathered(self, episodes: int, workers: int) -> None:
        if (now := time.monotonic()) >= self._next:
            self._next = now + 1
            files.write_progress(self._folder, files.Progress(episodes, self._episodes, workers))


def machine_is_busy() -> bool:
    """More threads want a core than there are cores."""
    with suppress(OSError):
        running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])
        return running - 1 > len(os.sched_getaffinity(0))
    return os.getloadavg()[0] > (os.cpu_count() or 1)


class PatientTime(RunningTime):
    """It runs slowly while the machine is busy, since a final gives way to everything else on it."""

    def __init__(self, is_busy: Callable[[], bool] = machine_is_busy) -> None:
        super().__init__()
        self._is_busy = is_busy
        self._pace, self._paced, self._read, self._next_look = 1.0, 0.0, 0.0, 0.0

    def now(self, longest: float = 1.0) -> float:
        before, self._read = self._read, super().now(longest)
        if self._read >= self._next_look:
            self._pace, self._next_look = _PACE_WHEN_BUSY if self._is_busy() else 1, self._read + 0.2
        self._paced += (self._read - before) * self._pace
        return self._paced


class _Final(Run):
    def _make_server(self, hub: Hub, writer: Appender, after_each: Callable[[], None]) -> Server:
        return Server(hub, writer, after_each, PatientTime())
