"""Puts Pokémon Showdown in the user's cache, and finds it there."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from dealhall.base.errors import UserError

VERSION = "0.11.11"  # Another would draw other teams from the same seeds.
COMMAND = "dealhall install showdown"
CACHE_VARIABLE = "DEALHALL_CACHE"


def home() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dealhall")
    return Path(os.environ.get(CACHE_VARIABLE) or usual).expanduser().absolute() / f"showdown-{VERSION}"


def is_installed() -> bool:
    return (home() / "node_modules/pokemon-showdown/dist/sim/index.js").is_file()


def find(program: str) -> str:
    if not (path := shutil.which(program)):
        raise UserError(
            f"Pokémon Showdown needs Node.js 18 or later, with npm, and there is no {program} on the PATH."
        )
    return path


def install() -> None:
    """It appears whole, or not at all. None of the packages' install scripts is run."""
    npm, target = find("npm"), home()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            flags = "--ignore-scripts", "--omit=optional", "--no-package-lock", "--no-audit", "--no-fund"
            command = [npm, "install", "--prefix", str(draft), *flags, f"pokemon-showdown@{VERSION}"]
            done = subprocess.run(command, cwd=draft, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise UserError(
                    f"npm could not install Pokémon Showdown {VERSION}:\n{done.stderr.strip()[-1500:]}"
                )
            shutil.rmtree(target, ignore_errors=True)
            draft.rename(target)
    except OSError as error:
        raise UserError(
            f"Cannot write to {target.parent}: {error.strerror}. Name another in {CACHE_VARIABLE}."
        ) from None
