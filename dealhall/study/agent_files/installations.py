"""Finds where programs and their libraries are installed. It runs none of them: they may be a stranger's."""

import json
import os
import re
import shutil
import site
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
# The rest of /etc may hold passwords.
_OF_ETC = (
    *("alternatives", "ld.so.*", "localtime", "timezone", "os-release", "passwd", "group", "fonts"),
    *("nsswitch.conf", "hosts", "resolv.conf", "gai.conf", "services", "protocols", "mime.types"),
    *("ssl/certs", "ssl/*.cnf", "ssl/*.pem", "ca-certificates", "pki/tls/certs", "pki/ca-trust"),
    *("crypto-policies", "java*", "python3*", "perl", "R"),
)
_CODE = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_MARKS_OF_AN_INSTALLATION = (*MARKS_OF_AN_ENVIRONMENT, "include", "release")  # The last is Java's.
_OF_AN_INSTALLATION = ("share", "conf", "ssl", "include")


@cache
def system_paths() -> list[Path]:
    """What every agent may read: the system's programs, the Python that runs dealhall, and the SDK."""
    etc = [path for pattern in _OF_ETC for path in Path("/etc").glob(pattern)]
    python = [*installation_of(Path(sys.executable)), *_parts(Path(sys.base_prefix)), *_own_sites()]
    linked = [line for folder in _own_sites() for line in _pth_lines(folder) if is_site(line)]
    return [*map(Path, _SYSTEM), *etc, *python, *linked, Path(__file__).parents[2]]


def find_program(word: str, folder: Path) -> Path | None:
    found = shutil.which(folder / word if os.sep in word else word)
    return Path(os.path.abspath(found)) if found else None


def programs_on_path() -> Iterator[Path]:
    """A script may start any of them."""
    for entry in map(Path, os.get_exec_path()):
        if entry.is_absolute() and entry.name == "shims":  # pyenv keeps its versions beside them.
            yield entry.parent
        elif entry.is_absolute() and entry.name == "bin":
            yield from _parts(entry.parent)


def installation_of(program: Path) -> list[Path]:
    """Of each link on the way to the program, and of the interpreter that its first line names."""
    found: list[Path] = []
    for path in _ways_to(program):
        if path.parent.name == "bin":
            found += _parts(path.parent.parent)
    return found


def is_installed(program: Path) -> bool:
    """As opposed to being an agent's own compiled file or script."""
    return (
        str(program.parent) in os.get_exec_path()
        or str(program.parent) in ("/bin", "/usr/bin", "/usr/local/bin")
        or any(os.path.exists(program.parent.parent / mark) for mark in MARKS_OF_AN_ENVIRONMENT)
        or program == Path(sys.executable)
    )


def _ways_to(program: Path) -> list[Path]:
    ways = [program]
    while len(ways) < 40 and (following := _next_after(ways[-1])) and following not in ways:
        ways.append(following)
    return ways


def _next_after(path: Path) -> Path | None:
    if path.is_symlink():
        return Path(os.path.normpath(path.parent / os.readlink(path)))
    with suppress(OSError), path.open("rb") as file:
        if named := re.match(rb"#!\s*(?:/usr/bin/env\s+(?:-S\s+)?)?([^\s\0]+)", file.read(256)):
            return find_program(os.fsdecode(named[1]), path.parent)
    return None


def _is_installation(prefix: Path) -> bool:
    return any(os.path.exists(prefix / mark) for mark in _MARKS_OF_AN_INSTALLATION)


def _parts(prefix: Path) -> list[Path]:
    """Never a whole prefix, which may be a home or a project."""
    if prefix == Path.home():
        return [prefix / "bin"]
    shared = _is_installation(prefix) and prefix != Path.home() / ".local"
    parts = [prefix / name for name in (*_CODE, *_OF_AN_INSTALLATION * shared)]
    with suppress(OSError, ValueError):  # A virtual environment may hold a copy of Python, and not a link.
        for home in re.findall(r"^home = (/.*)/bin$", (prefix / "pyvenv.cfg").read_text(), re.MULTILINE):
            parts += [Path(home, name) for name in _CODE if _is_installation(Path(home))]
    return parts


def is_site(folder: Path) -> bool:
    return folder.name in ("site-packages", "dist-packages")


def _own_sites() -> list[Path]:
    return [path for path in map(Path, sys.path) if is_site(path)]


def import_folders(program: Path | None, folder: Path) -> list[Path]:
    """Where the Python that runs a program finds packages. With no program, that Python is this one."""
    prefixes = [path.parent.parent for path in _ways_to(program)] if program else []
    sites = [path for prefix in prefixes for path in prefix.glob("lib/python3*/site-packages")]
    sites += [*_own_sites(), Path(site.getusersitepackages())]
    found = [folder / entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    for place in sites:
        found += [place, *_pth_lines(place), *_editable_projects(place)]
    return [
        path for path in dict.fromkeys(Path(os.path.normpath(one)) for one in found) if os.path.isdir(path)
    ]


def _pth_lines(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.glob("*.pth")):
        with suppress(OSError):
            lines = os.fsdecode(file.read_bytes()).splitlines()
            yield from (folder / line for line in lines if line and not line.startswith(("#", "import")))


def _editable_projects(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.glob("*.dist-info/direct_url.json")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            origin = json.loads(file.read_bytes())
            if origin["dir_info"]["editable"]:
                yield (project := Path(unquote(urlsplit(origin["url"]).path)))
                yield project / "src"
