"""Finds the installed packages that an agent imports, and takes the digests of those and of its files."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.journal.study import Entrant
from dealhall.study.agent_files import imports, installations

NODE_MODULES = "node_modules"


class Packages:
    """A project that is installed for editing, or is on PYTHONPATH, may hold runs. So an agent is shown
    the packages that it imports from there, and never the whole folder.
    """

    def __init__(self, entrant: Entrant, folder: Path, is_left_out: Callable[[Path], bool]) -> None:
        self.found: dict[str, Path] = {}
        self._folder = folder
        self._is_left_out = is_left_out
        program = installations.find_program(entrant.command[0], folder) if entrant.command else None
        self._import_folders = installations.import_folders(program, folder)

    def add(self, module: str) -> None:
        if module.startswith(".") or imports.is_standard(module):
            return
        for folder in self._import_folders:
            for path in imports.module_files(folder, module):
                name = ".".join(part.partition(".")[0] for part in path.relative_to(folder).parts)
                if name not in self.found and not self._is_left_out(path):
                    self.found[name] = path
                    for file in [] if installations.is_site(folder) else _code_in(path):
                        for imported in imports.read_uses(file).modules:
                            self.add(imported)
                return

    def for_the_sdk(self) -> list[Path]:
        """Its interpreter's own copy of dealhall, and the lists of entry points on PYTHONPATH."""
        folders = [folder for folder in self._import_folders if not installations.is_site(folder)]
        copies = [file.parent for folder in folders for file in folder.glob("dealhall/__init__.py")]
        return [*copies, *(path for folder in folders for path in folder.glob("*.dist-info"))]

    def add_for_node(self, script: Path, words: Iterable[str]) -> None:
        """Node looks in the script's folder, and then in each above it."""
        names = {word.partition("/")[0] for word in words} - {"", ".", ".."}
        for modules in (folder / NODE_MODULES for folder in script.parents):
            is_real = os.path.realpath(modules).endswith(os.sep + NODE_MODULES)
            if is_real and any(os.path.isdir(modules / name) for name in names):
                self.found[os.path.relpath(modules, self._folder)] = modules

    def add_recorded(self, names: Iterable[str]) -> None:
        """Find on this machine those that a study's agent has."""
        for name in names:
            if not name.endswith(NODE_MODULES):
                self.add(name)
            elif os.path.isdir(self._folder / name):
                self.found[name] = Path(os.path.normpath(self._folder / name))


def _code_in(package: Path) -> list[Path]:
    files = (Path(top, name) for top, _, names in os.walk(package) for name in names)
    code = sorted(file for file in files if file.suffix in (".py", *imports.NODE_SUFFIXES) and file.is_file())
    return code if package.is_dir() else [package]


def digest(path: Path) -> str:
    """The SHA-256 of a file, or of the code in a package's folder."""
    try:
        if path.is_dir():
            listing = [(str(file.relative_to(path)), digest(file)) for file in _code_in(path)]
            return hashlib.sha256(ascii(listing).encode()).hexdigest()
        status = path.stat()
        return _of_file(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


@lru_cache(maxsize=100_000)
def _of_file(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
