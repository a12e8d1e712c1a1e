"""Reads a folder of entries as a field: an entrant for each file or sub-folder, or the reason for none."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath, Source
from dealhall.journal.outcomes import IDLE
from dealhall.journal.plan import STAND_IN
from dealhall.journal.study import Entrant, LeftOut, Study
from dealhall.protocol import REFEREE
from dealhall.protocol.games import listed
from dealhall.protocol.registry import short_name
from dealhall.study.agent_files import imports
from dealhall.study.agent_files.installations import find_program
from dealhall.study.agent_files.own_files import at, find_own_files
from dealhall.study.agent_files.packages import digest
from dealhall.study.entry_code import SCRIPTS, NoAgent, find_agent_in, is_litter
from dealhall.study.file_format import AgentTable

MOST_ENTRIES = 1000
_LONGEST_NAME = 72
_NOT_WITH_ENTRIES = ("use", "command", "remote", "human", "stand_in", "copies", "owner")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
_DATA = (".json", ".csv", ".tsv", ".toml", ".yaml", ".yml", ".npy", ".npz", ".pt", ".pkl", ".md")


@dataclass
class Field:
    entrants: dict[int, list[Entrant]] = field(default_factory=dict)  # By their table, and with no role yet.
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def secrets(self, folder: Path) -> list[Path]:
        """An entry that does not play is as private as any other."""
        return [at(folder, one.entry) for one in self.left_out]


def read_field(
    source: Source, tables: list[dict[str, Any]], folder: Path, begun: Study | None, unfit: Mapping[str, str]
) -> Field:
    """`unfit` gives, by name, why some entries failed their trial. A run that has begun keeps its field."""
    found = Field()
    checked = [source.validate(AgentTable, raw, ("agents", index)) for index, raw in enumerate(tables)]
    names = (
        one.name or short_name((one.use or "").rpartition(":")[2]) or Path(one.entries or "").name
        for one in checked
    )
    taken = {name.casefold() for name in (*names, STAND_IN, IDLE, REFEREE, "people", "*")}
    for index, table in enumerate(checked):
        if table.entries is None:
            continue
        here, home = ("agents", index, "entries"), at(folder, table.entries)
        for key in (key for key in _NOT_WITH_ENTRIES if key in table.model_fields_set):
            raise source.error(("agents", index, key), "It has no meaning for a folder of entries.")
        if not home.is_dir():
            raise source.error(here, f"There is no folder {home}." + " Unpack it first." * home.is_file())
        if folder.is_relative_to(home.resolve()):
            raise source.error(here, "The entries need a folder of their own, which does not hold the study.")
        if not (read := _as_begun(source, here, begun, folder, home, found.notes) if begun else []):
            paths = _paths(source, here, home, [at(folder, name) for name in table.files], found.notes)
            read = [_read(path, _name(path, taken), folder, unfit) for path in paths]
        found.entrants[index] = [one for one in read if isinstance(one, Entrant)]
        found.left_out += (left_out := [one for one in read if isinstance(one, LeftOut)])
        if not found.entrants[index]:
            causes = "".join(f" {one.name}: {one.reason}" for one in left_out[:3])
            raise source.error(here, f"{home} has no entry that can play.{causes}")
    found.notes += (f"{one.name} is left out. {one.reason}" for one in found.left_out)
    return found


def _as_begun(
    source: Source, here: KeyPath, begun: Study, folder: Path, home: Path, notes: list[str]
) -> list[Entrant | LeftOut]:
    everyone: list[Entrant | LeftOut] = [*begun.agents, *begun.left_out]
    own = {
        at(folder, one.entry): one for one in everyone if one.entry and at(folder, one.entry).parent == home
    }
    for path, one in own.items():
        if isinstance(one, Entrant) and not path.exists():
            raise source.error(here, f"The run began with {path}, which is gone. Put it back to resume.")
    if own:
        notes.append("The run keeps the field that it began with. To admit an entry, begin another run.")
    return list(own.values())


def _paths(source: Source, here: KeyPath, home: Path, granted: list[Path], notes: list[str]) -> list[Path]:
    """Whatever may be somebody's entry, so that nobody is missing from the grade sheet."""
    try:
        paths = [path for path in sorted(home.iterdir()) if not is_litter(path) and path not in granted]
    except OSError as error:
        raise source.error(here, f"Cannot read {home}: {error.strerror}.") from None
    shared = {
        *_helpers(paths),
        *(path for path in paths if path.suffix.casefold() in _DATA and path.is_file()),
    }
    if names := [_printable(path.name) for path in paths if path in shared]:
        notes.append(f"Taken for helpers or data, and not for entries: {listed(names[:20])}.")
    if len(paths := [path for path in paths if path not in shared]) > MOST_ENTRIES:
        raise source.error(here, f"{home} has {len(paths):,} entries, and a field may have {MOST_ENTRIES:,}.")
    return paths


def _helpers(paths: list[Path]) -> Iterator[Path]:
    """Modules with no agent, which a file beside them imports."""
    modules = [path for path in paths if path.suffix == ".py" and path.is_file() and os.access(path, os.R_OK)]
    imported = {name.partition(".")[0] for path in modules for name in imports.read_uses(path).modules}
    for path in (path for path in modules if path.stem in imported):
        try:
            find_agent_in(path)
        except UserError as mistake:
            if isinstance(mistake, NoAgent):
                yield path


def _printable(words: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in words)


def _name(path: Path, taken: set[str]) -> str:
    """Its own, on one line, and no formula to a spreadsheet."""
    words = unicodedata.normalize("NFC", _printable(path.name if path.is_dir() else path.stem))
    name = stem = words.lstrip("=+-@ ")[:_LONGEST_NAME].strip() or "entry"
    number = 1
    while name.casefold() in taken:
        name = f"{stem} ({(number := number + 1)})"
    taken.add(name.casefold())
    return name


def check_entry(path: Path, folder: Path) -> None:
    """Raise UserError with the reason for which a field would leave it out before any trial."""
    if isinstance(read := _read(path, "entry", folder, {}), LeftOut):
        raise UserError(read.reason)


def _read(path: Path, name: str, folder: Path, unfit: Mapping[str, str]) -> Entrant | LeftOut:
    entry = os.path.relpath(path, folder)
    try:
        if name not in unfit:
            return _entrant(path, name, entry, folder)
        reason = unfit[name]
    except UserError as mistake:
        reason = str(mistake)
    except OSError as error:
        reason = f"It cannot be read: {error.strerror}."
    reason = _printable(reason.replace(f"{path.parent}{os.sep}", ""))
    return LeftOut(name=name, entry=entry.encode(errors="replace").decode(), reason=reason)


def _entrant(path: Path, name: str, entry: str, folder: Path) -> Entrant:
    suffix = path.suffix.casefold()
    if path.is_symlink():
        raise UserError("It is a link. Put the entry itself in the folder.")
    if not path.is_dir() and suffix not in (".py", *SCRIPTS):
        advice = (
            "Unpack it into a sub-folder." if suffix in _ARCHIVES else "An entry is Python or JavaScript."
        )
        raise UserError(f"It is {f'a {suffix} file' if suffix else 'a file with no suffix'}. {advice}")
    file, kind = find_agent_in(path)
    start = os.path.relpath(file, folder)
    if not kind and not find_program("node", folder):
        raise UserError("It is JavaScript, and this machine has no node.")
    how: dict[str, Any] = {"use": f"{start}:{kind}"} if kind else {"command": ["node", start]}
    entrant = Entrant(name=name, role="", entry=entry, **how)
    for own in find_own_files(entrant, folder, ()).files.values():
        if own.is_relative_to(path):
            digest(own)
            if any(unicodedata.category(letter) == "Cs" for letter in str(own)):
                raise UserError("The name of one of its files is not in UTF-8. Rename it.")
    return entrant
