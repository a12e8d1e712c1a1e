"""`dealhall install showdown`"""

import asyncio
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.base.files import CACHE_VARIABLE
from dealhall.games.duo.referee.cache import VERSION, find, home, is_installed
from dealhall.games.duo.referee.showdown import Simulator


def install() -> Iterator[str]:
    name = f"Pokémon Showdown {VERSION}"
    find("node")
    if is_installed():
        with suppress(UserError):  # A damaged copy is replaced.
            asyncio.run(_try_out())
            yield f"{name} is already in {home()}."
            return
    yield f"Fetching {name} with npm. It takes 155 MB."
    _fetch()
    asyncio.run(_try_out())
    yield f"It is in {home()}. Try: dealhall run duo"


async def _try_out() -> None:
    await (simulator := Simulator()).start()
    await simulator.stop()


def _fetch() -> None:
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
