"""Finds Pokémon Showdown in the user's cache, and the programs that it needs."""

import shutil
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.base.files import cache_folder

VERSION = "0.11.11"  # Another would draw other teams from the same seeds.
COMMAND = "dealhall install showdown"


def home() -> Path:
    return cache_folder() / f"showdown-{VERSION}"


def is_installed() -> bool:
    return (home() / "node_modules/pokemon-showdown/dist/sim/index.js").is_file()


def find(program: str) -> str:
    if not (path := shutil.which(program)):
        raise UserError(
            f"Pokémon Showdown needs Node.js 18 or later, with npm, and there is no {program} on the PATH."
        )
    return path
