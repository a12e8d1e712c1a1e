"""Puts an uploaded file on the disk, or unpacks it if it is a zip, within limits."""

import shutil
import zipfile
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from dealhall.base.errors import UserError

UPLOAD_BYTES = 20 * 2**20
UNPACKED_BYTES = 100 * 2**20
MOST_FILES = 2000


def store_upload(upload: BinaryIO, name: str, folder: Path) -> Path:
    """Into a new folder. Return the file, or else the folder."""
    folder.mkdir(parents=True)
    name = PurePosixPath(name.replace("\\", "/")).name
    if not name.casefold().endswith(".zip"):
        with (folder / name).open("xb") as file:
            shutil.copyfileobj(upload, file)
        return folder / name
    try:
        with zipfile.ZipFile(upload) as archive:
            members = archive.infolist()
            if len(members) > MOST_FILES or sum(one.file_size for one in members) > UNPACKED_BYTES:
                raise UserError(f"A zip may hold {MOST_FILES:,} files and {UNPACKED_BYTES // 2**20} MiB.")
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise UserError(f"{name} cannot be unpacked: {error}.") from None
    return folder
