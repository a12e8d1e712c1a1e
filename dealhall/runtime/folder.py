"""A run's folder: choosing it, having it to ourselves, and never mixing two runs in it."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count, product
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError
from dealhall.journal.entries import Entry
from dealhall.journal.header import ForkOrigin, Header, RunKind
from dealhall.journal.store import FILE, Journal, Writer, prepare_folder
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.study.preflight import prepared

_DIGESTS = {"sources": "", "packages": "the package ", "variables": "the variable "}


def fresh_folder(name: str) -> Path:
    stem = f"{name}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        with _as_mistake(Path("runs")):
            folder.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                folder.mkdir()
                break
    return folder


def is_finished(folder: Path) -> bool:
    if not (folder / FILE).is_file():
        return False
    with Journal(folder) as journal:
        return journal.finished


def study_in(folder: Path | None) -> Study | None:
    """Of the run that a folder holds, if it holds one."""
    if not (folder and (folder / FILE).is_file()):
        return None
    with Journal(folder) as journal:
        _check_kind(folder, journal.header, None)
        return journal.header.study


@contextmanager
def _as_mistake(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UserError(
            f"Cannot use {folder} as the run's folder: {cause}. Name another with --out."
        ) from None


@contextmanager
def claim(folder: Path, header: Header, history: Sequence[Entry] = ()) -> Iterator[None]:
    """Hold the folder against other hubs. Inside, it has a sound journal of this very run.

    A new journal begins with `history`.
    """
    with _as_mistake(folder):
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)  # The system lets go of it if we are killed.
        except BlockingIOError:
            raise UserError(f"Another dealhall is at work in {folder}. Wait for it, or stop it.") from None
        prepare_folder(folder)
        if (folder / FILE).exists():
            with Journal(folder) as journal:
                _check_kind(folder, journal.header, header.fork)
                _check_same(folder, journal, header.study)
                journal.check()
        elif found := _results_in(folder, header.study.game):
            raise UserError(
                f"{folder} holds a {found[0]} that would be overwritten. Name another with --out."
            )
        elif not os.access(folder, os.W_OK):
            raise UserError(f"{folder} cannot be written to. Name another with --out.")
        else:
            Writer.create(folder / FILE, header, history)
        yield
    finally:
        os.close(handle)


def _results_in(folder: Path, game: str) -> list[str]:
    if not any(folder.iterdir()):
        return []
    from dealhall.analysis.files import result_files  # A hub that only plays starts sooner without it.

    return [name for name in result_files(game) if (folder / name).exists()]


def _identity(study: Study) -> dict[str, Any]:
    """The study, less what may change when a run resumes."""
    found = study.model_dump(
        exclude={"hub": {"token_budget", "journal_mb", "blocks_at_once"}, "agents": {"__all__": {"capacity"}}}
    )
    for entrant in study.agents:
        local = kind.local_options if (kind := prepared(entrant.use)) else ()
        for condition, key in product(found["conditions"], local):
            condition["roster"].get(entrant.role, {}).get(entrant.name, {}).pop(key, None)
    for stand_in, kept in zip(study.stand_ins, found["stand_ins"], strict=True):
        for key in kind.local_options if (kind := prepared(stand_in.agent.use)) else ():
            kept["options"].pop(key, None)
    return found


def _check_kind(folder: Path, header: Header, fork: ForkOrigin | None) -> None:
    if header.kind is RunKind.IMPORT:
        held = "imported conversations, which cannot be played on"
    elif not header.fork:
        held = "a run that is no fork" if fork else ""
    elif not fork:
        held = "a fork, which only the same `dealhall fork` command resumes"
    else:
        difference = next(_differences(header.fork.model_dump(), fork.model_dump(), ""), None)
        held = f"a different fork: {difference}" if difference else ""
    if held:
        raise UserError(f"{folder} holds {held}. Name another folder with --out.")


def _check_same(folder: Path, journal: Journal, study: Study) -> None:
    recorded = journal.header.study
    if difference := next(_differences(_identity(recorded), _identity(study), ""), None):
        if ".rules.scenarios" in difference:
            difference += ". To resume it, put its scenario files back as they were"
        raise UserError(f"{folder} holds a different run: {difference}. Name another folder with --out.")
    if not journal.finished and journal.header.versions.rules != rules_half(study.game).version:
        began = journal.header.versions.dealhall
        raise UserError(f"The run in {folder} began under other rules. Finish it with dealhall {began}.")


def _changes(there: dict[str, str], here: dict[str, str], kind: str) -> Iterator[str]:
    """An edited file is named first, since its edit may be what added or dropped the others."""
    yield from (
        f"{kind}{name} has changed since" for name in there if here.get(name) not in (None, there[name])
    )
    yield from (f"{kind}{name} is no longer given to its agent" for name in there if name not in here)
    yield from (f"{kind}{name} was not given to its agent then" for name in here if name not in there)


def _differences(there: Any, here: Any, place: str) -> Iterator[str]:
    if isinstance(there, dict) and isinstance(here, dict):
        if (kind := _DIGESTS.get(place.rpartition("].")[2].removeprefix("agent."))) is not None:
            yield from _changes(there, here, kind)
        for key in {**there, **here}:
            yield from _differences(there.get(key), here.get(key), f"{place}.{key}")
    elif isinstance(there, list) and isinstance(here, list):
        if len(there) != len(here):
            yield f"it has {len(there)} under {place[1:]}, and this one has {len(here)}"
        for index, (old, new) in enumerate(zip(there, here, strict=False), start=1):
            yield from _differences(old, new, f"{place}[{index}]")
    elif there != here:
        yield f"its {place[1:]} is {there!r:.80}, and this one's is {here!r:.80}"
