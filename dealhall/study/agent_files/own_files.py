"""Finds an agent's own files. They are all that it may read, and none may change during its run.

An agent that has a folder to itself, inside the study's, owns all of it and nothing else. Any other owns
its file, and the code beside it that it imports. Its entry's `files` add to either. One of a folder of
entries owns its sub-folder, or else its file and the helpers beside it.
"""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from glob import iglob
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from dealhall.agents.loading import split_file
from dealhall.base.errors import UserError
from dealhall.journal.store import FILE
from dealhall.journal.study import Entrant
from dealhall.protocol.registry import agent_target, find_agent
from dealhall.study.agent_files import imports, installations
from dealhall.study.agent_files.packages import NODE_MODULES, Packages

MOST_FILES = 20_000
_NAME = re.compile(r".*\w.*")
_PATTERN = re.compile(r"[\w./-]*/[^/]*|[^/]*\.\w+")  # In one named folder, or with a suffix.
_MOST_MATCHES = 20  # Of a pattern, to name in a note.
_INSIDE_A_PROJECT = ("src", "lib", "bin", "dist", "build")


class OwnFiles(NamedTuple):
    files: dict[str, Path]  # By their names in the journal: from the study's folder, unless named in full.
    packages: dict[str, Path]  # Installed ones that its code imports.
    withheld: list[str]  # Files and folders beside it that its code names, and that it will not find.
    variables: list[str]  # Those that its code looks for.


def at(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name))


def _starting_files(entrant: Entrant, folder: Path) -> list[Path]:
    """Those that its `use` or `command` names."""
    if parts := split_file(entrant.use or ""):
        return [at(folder, parts[0])]
    if not entrant.command:
        return []
    if entrant.entry:
        return [at(folder, entrant.command[-1])]
    program = installations.find_program(entrant.command[0], folder)
    files = [program] if program and not installations.is_installed(program) else []
    for before, word in pairwise(entrant.command):
        if before == "-m":
            files += imports.module_files(folder, word)
        elif os.path.isfile(path := at(folder, word.rpartition("=")[2])):
            files.append(path)
        else:  # It may be "file.py:Class", or a line for a shell.
            pieces = (piece.strip("\"';") for piece in (word, *word.split()))
            files += (file for piece in pieces for file in imports.code_named(piece, folder, [folder]))
    return files


def working_folder(entrant: Entrant, folder: Path) -> Path:
    """An entry starts beside its code, as it did for its author, so that it finds its data by name."""
    return _starting_files(entrant, folder)[0].parent if entrant.entry else folder


class Rivals:
    def __init__(self, entrants: Collection[Entrant], folder: Path) -> None:
        self._folder = folder
        self._starts: dict[str | None, set[Path]] = {}
        self._entries = {e.owner: at(folder, e.entry) for e in entrants if e.entry}
        others = (e for e in entrants if e.confined and not e.entry)
        for entrant in {(e.owner, e.use, *(e.command or ())): e for e in others}.values():
            self._starts.setdefault(entrant.owner, set()).update(_starting_files(entrant, folder))

    def files_barred_to(self, owner: str | None) -> set[Path]:
        """The files that other owners' agents start from, and the folders that they have to themselves."""
        own = self._starts.get(owner, set())
        theirs = {path for paths in self._starts.values() for path in paths} - own
        own = own | {self._entries[owner]} if owner in self._entries else own
        homes = {home for path in theirs if (home := _folder_to_itself(path, own, self._folder))}
        return theirs | homes | {path for other, path in self._entries.items() if other != owner}


def _folder_to_itself(start: Path, others: Collection[Path], folder: Path) -> Path | None:
    home = start if os.path.isdir(start) else start.parent
    found = None
    while folder in home.parents and not any(other.is_relative_to(home) for other in others):
        found, home = home, home.parent
        if found.name not in _INSIDE_A_PROJECT and not os.path.exists(found / "__init__.py"):
            break
    return found


def find_own_files(entrant: Entrant, folder: Path, barred: Collection[Path]) -> OwnFiles:
    """`barred` are paths that it is given only if its entry names them."""
    search, command = _Search(entrant, folder, barred), entrant.command or []
    for file in _starting_files(entrant, folder):
        search.take(file)
        search.take(
            at(folder, entrant.entry) if entrant.entry else _folder_to_itself(file, barred, folder) or file
        )
    for name in entrant.grants.files:
        if not os.path.exists(path := at(folder, name)):
            raise UserError(f"There is no file or folder {path}.")
        search.take(path)
    for before, word in (*pairwise(command), ("agent", entrant.use or "")):
        if before in ("-c", "-m"):
            search.follow_modules(imports.python_uses(word).modules if before == "-c" else [word], [folder])
        elif before == "agent" and word and (installed := find_agent(word)):
            search.packages.add(agent_target(installed).partition(":")[0])
    if command and (program := installations.find_program(command[0], folder)):
        search.follow_modules(imports.read_uses(program).modules, [])  # It may be a package's script.
        if not search.files and not search.packages.found:  # Then it is the whole of the agent.
            search.packages.found[command[0]] = program
    search.follow_all()

    words = ((split_file(entrant.use or "") or [""])[0], *command, *entrant.grants.files)
    in_full = [at(folder, word) for word in words if os.path.isabs(word)]
    in_full += [start.parent for start in _starting_files(entrant, folder) if start in in_full]
    files = {
        str(path) if any(map(path.is_relative_to, in_full)) else os.path.relpath(path, folder): path
        for path in sorted(search.files)
    }
    visible = {place for file in search.files for place in (file, *file.parents)}
    withheld = [path for path in search.named - visible if search.named.isdisjoint(path.parents)]
    names = sorted(os.path.relpath(path, folder) for path in withheld)
    return OwnFiles(files, dict(sorted(search.packages.found.items())), names, sorted(search.variables))


class _Search:
    def __init__(self, entrant: Entrant, folder: Path, barred: Collection[Path]) -> None:
        self.files: set[Path] = set()
        self.named: set[Path] = set()
        self._barred = {*barred, *(Path(os.path.realpath(path)) for path in barred)}
        self._unread: list[Path] = []
        self.variables: set[str] = set()
        starts = _starting_files(entrant, folder)
        self._homes = [file.parent for file in starts]
        if entrant.entry:
            self._takes_neighbours = at(folder, entrant.entry) in starts
        else:
            self._homes.append(folder)
            self._takes_neighbours = not (
                starts and all(_folder_to_itself(one, barred, folder) for one in starts)
            )
        self.packages = Packages(entrant, folder, lambda path: path in self.files or self._is_barred(path))

    def take(self, path: Path) -> None:
        for file in self._walk(path, path.resolve()) if os.path.isdir(path) else [path]:
            if file not in self.files and os.path.isfile(file):
                self.files.add(file)
                self._unread.append(file)
            if len(self.files) > MOST_FILES:
                raise UserError(f"An agent may have {MOST_FILES:,} files, and with {path} it has more.")

    def _walk(self, folder: Path, top: Path) -> Iterator[Path]:
        """It leaves out runs, studies, hidden files such as .env, environments, and links that lead away."""
        if any(os.path.exists(folder / mark) for mark in (FILE, *installations.MARKS_OF_AN_ENVIRONMENT)):
            return
        with suppress(OSError):
            for path in sorted(folder.iterdir()):
                if path.name.startswith(".") or path.name in ("__pycache__", NODE_MODULES):
                    continue
                if path in self._barred or _is_study(path):
                    continue
                if not path.is_symlink():
                    yield from self._walk(path, top) if path.is_dir() else [path]
                elif self._may_follow(Path(os.path.realpath(path)), top):
                    yield path

    def _may_follow(self, target: Path, top: Path) -> bool:
        hidden = not target.is_relative_to(top) or f"{os.sep}." in str(target).removeprefix(str(top))
        return not (hidden or self._is_barred(target) or _is_in_a_run(target) or _is_study(target))

    def _is_barred(self, path: Path) -> bool:
        return not self._barred.isdisjoint((path, *path.parents))

    def _offer(self, path: Path) -> None:
        """Code is believed about what it needs only so far, since any agent could name any file."""
        target = Path(os.path.realpath(path))
        is_code = target.suffix == path.suffix and (target.is_file() or (target / "__init__.py").is_file())
        is_beside = any(map(path.is_relative_to, self._homes))
        if is_code and is_beside and not self._is_barred(path) and not self._is_barred(target):
            (self.take if self._takes_neighbours else self.named.add)(path)

    def _note_named(self, word: str, folder: Path) -> None:
        """An agent that does without a file that it cannot open would otherwise play worse in silence."""
        if os.path.isabs(word) or not (_PATTERN if re.search(r"[*?[]", word) else _NAME).fullmatch(word):
            return
        for path in (at(folder, name) for name in islice(iglob(word, root_dir=folder), _MOST_MATCHES)):
            if not (
                path in (folder, *folder.parents)
                or self._is_barred(path)
                or _is_in_a_run(path)
                or _is_study(path)
            ):
                self.named.add(path)

    def follow_all(self) -> None:
        while self._unread:
            file = self._unread.pop()
            if file.suffix.casefold() not in imports.CODE_SUFFIXES and not os.access(file, os.X_OK):
                continue
            uses, folders = imports.read_uses(file), list(dict.fromkeys([file.parent, *self._homes]))
            self.follow_modules(uses.modules, folders)
            self.variables.update(uses.variables)
            for word in dict.fromkeys(uses.words):
                for path in imports.code_named(word, file, folders):
                    self._offer(path)
                for folder in folders:
                    self._note_named(word, folder)
            if file.suffix in imports.NODE_SUFFIXES:
                self.packages.add_for_node(file, uses.words)
                # The nearest says how a file is read.
                manifests = (folder / "package.json" for folder in file.parents)
                if (manifest := next(filter(os.path.isfile, manifests), None)) and not manifest.is_symlink():
                    self.take(manifest)

    def follow_modules(self, modules: list[str], folders: list[Path]) -> None:
        for module in dict.fromkeys(modules):
            if not imports.is_standard(module):
                for folder in folders[:1] if module.startswith(".") else folders:
                    for path in imports.module_files(folder, module):
                        self._offer(path)
                self.packages.add(module)


def _is_in_a_run(path: Path) -> bool:
    return any(os.path.exists(folder / FILE) for folder in (path, *path.parents))


def _is_study(path: Path) -> bool:
    if path.suffix.casefold() != ".toml" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(rb"(?ms)^game\s*=.*agents", file.read(2**20)))
