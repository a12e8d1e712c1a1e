"""Keeps the files of uploaded bots, at uploads/SOMETHING/BOTNAME/.

A folder that may have no row has a mark beside it, and only such a one is ever swept. So a hall that is
started on the wrong database by mistake loses nothing.
"""

import asyncio
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO

from sqlalchemy import select

from dealhall.base.errors import UserError
from dealhall.hall.archives import store_upload, write_zip
from dealhall.hall.home import Hall
from dealhall.hall.service import Service
from dealhall.hall.tables import Version
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.study.entry_code import SCRIPTS

SUFFIXES = (".py", *SCRIPTS, ".zip")
SWEEP_SECONDS = 3600  # By then, no request, game or backup has a marked folder in hand.
_FOLDER, _MARK = "uploads", ".unclaimed"
_BLOCK = 4096


def why_no_uploads(hall: Hall) -> str | None:
    if hall.settings.trusted or not obstacle():
        return None
    return (
        "This hall takes no uploads, since its system cannot confine them: that needs Linux with user "
        "namespaces. Connect your bot instead, or ask the hall's owner."
    )


@contextmanager
def stored(hall: Hall, file: IO[bytes], name: str, bot: str) -> Iterator[tuple[str, int]]:
    """Its `Version.upload` and its size on the disk. Commit the row inside."""
    if why := why_no_uploads(hall):
        raise UserError(why)
    if (suffix := PurePath(name).suffix).casefold() not in SUFFIXES:
        raise UserError(f"A bot is a .py, .js or .mjs file, or a .zip, and {name!r:.80} is none of those.")
    folder = hall.folder / (upload := f"{_FOLDER}/{secrets.token_hex(12)}")
    mark = release(hall, upload)
    try:
        store_upload(file, name.removesuffix(suffix) + suffix.casefold(), folder, called=bot)
        yield upload, sum(-(-path.stat().st_size // _BLOCK) * _BLOCK or _BLOCK for path in folder.rglob("*"))
    except UserError:  # After any other error, only the database knows whether the row was committed.
        shutil.rmtree(folder, ignore_errors=True)
        mark.unlink()
        raise
    mark.unlink()


def release(hall: Hall, upload: str) -> Path:
    """Have it swept, unless a version still names it then. Return the mark."""
    mark = hall.folder / f"{upload}{_MARK}"
    try:
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
    except OSError as error:
        raise UserError(f"The hall cannot write to its disk: {error.strerror}.") from None
    return mark


def sweep(hall: Hall, before: float) -> None:
    for mark in (hall.folder / _FOLDER).glob(f"*{_MARK}"):
        if mark.exists() and mark.stat().st_mtime < before:
            with hall.reading() as db:
                is_named = db.scalar(select(Version.id).filter_by(upload=f"{_FOLDER}/{mark.stem}"))
            if not is_named:
                shutil.rmtree(mark.with_suffix(""), ignore_errors=True)
            mark.unlink()


async def sweep_uploads(service: Service) -> None:
    await asyncio.to_thread(sweep, service.hall, time.time() - SWEEP_SECONDS)


def packed(home: Path) -> tuple[IO[bytes], str]:
    """An open file with a version's code, and its name. It is a zip unless one file is all that there is."""
    if not (files := sorted(path for path in home.rglob("*") if path.is_file())):
        raise UserError("The files of that version are no longer here.")
    if len(files) == 1:
        return files[0].open("rb"), files[0].name
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        write_zip(file, home.parent, home.name)
        on_failure.pop_all()
    file.seek(0)
    return file, f"{home.name}.zip"
