"""Puts an uploaded file on the disk, or unpacks it if it is a zip, within limits. Packs zips too."""

import io
import os
import posixpath
import re
import shutil
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from dealhall.base.errors import UserError
from dealhall.base.files import sync_to_disk
from dealhall.journal.store import FILE
from dealhall.study.agent_files.installations import MARKS_OF_AN_ENVIRONMENT

UPLOAD_BYTES = 20 * 2**20
UNPACKED_BYTES = 100 * 2**20
MOST_FILES = 2000  # With folders, and without litter.
DEEPEST = 20
_MOST_LISTED, _LONGEST_LISTED = 30_000, 1000  # With litter.
_NAME_BYTES, _PATH_BYTES = 200, 600
_MOST_MARKED = 500
_LEADS_OUT = re.compile(r"^(/|[A-Za-z]:/)|(^|/)\.\.(/|$)")
_LITTER = re.compile(r"(?i)(^|/)(\.|~\$|(__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r)(/|$))")
_MARK = re.compile(rf"(?:^|/)({'|'.join(map(re.escape, (*MARKS_OF_AN_ENVIRONMENT, FILE)))})(?:/|$)")
_TOO_MANY = f"A zip may hold {MOST_FILES:,} files and folders, and this has more."
_ENCRYPTED, _IN_UTF8 = 0x1, 0x800  # Among a member's flags.
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, RuntimeError)

_Members = dict[PurePosixPath, zipfile.ZipInfo]


def store_upload(upload: IO[bytes], name: str, folder: Path, *, called: str | None = None) -> Path:
    """Into a new folder, which is on the disk when this returns, and is gone if it raises.

    What was sent goes in one sub-folder, which is `called` so, or else as the file or a zip's wrapping
    folder is. Return the file, or for a zip that sub-folder.
    """
    file = _checked_name(PurePosixPath(name.replace("\\", "/").rpartition("/")[2]))
    if not file.name or _LITTER.search(file.name):
        raise UserError(f"A file called {name!r:.80} is taken for a hidden one. Rename it.")
    if len(data := upload.read(UPLOAD_BYTES + 1)) > UPLOAD_BYTES:
        raise UserError(f"{file} is over the limit of {UPLOAD_BYTES // 2**20} MiB.")
    if not data:
        raise UserError(f"{file} is empty.")
    with _whole_or_not_at_all(folder):
        if file.suffix.casefold() != ".zip":
            _write(io.BytesIO(data), stored := folder / (called or file.stem) / file)
            return stored
        try:
            return _unpack(data, file, folder, called)
        except _DAMAGE:
            raise UserError(f"{file} is damaged, or is no zip. Make it again.") from None


def write_zip(target: Path | IO[bytes], folder: Path, *names: str) -> None:
    """Of those of the folder's files and sub-folders that are there."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for top in (folder / name for name in names):
            for path in filter(Path.is_file, (top, *sorted(top.rglob("*")))):
                archive.write(path, path.relative_to(folder))


def _unpack(data: bytes, file: PurePosixPath, folder: Path, called: str | None) -> Path:
    if data.count(b"PK\1\2") > _MOST_LISTED:  # Even to list them all would take seconds.
        raise UserError(f"{file} lists over {_MOST_LISTED:,} files. Leave out any environment, like .venv.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not (members := _members(archive)):
            raise UserError(f"{file} has no files, apart from hidden ones, environments and runs.")
        _check_together(members)
        wrapper = PurePosixPath(os.path.commonpath([path.parent for path in members]))
        home = folder / (called or wrapper.name or file.stem)
        for path, member in members.items():
            with archive.open(member) as source:  # It gives no more than the size that was declared.
                _write(source, home / path.relative_to(wrapper))
    return home


def _members(archive: zipfile.ZipFile) -> _Members:
    """The files that are worth keeping. Names stay text until then, since there may be many."""
    files, marked = [], set[str]()
    for member in archive.infolist():
        if len(name := _name_of(member)) > _LONGEST_LISTED:
            raise _too_long(name)
        if name.endswith("/"):
            continue
        if _LEADS_OUT.search(name):
            raise UserError(f"The zip has {name!r:.80}, which leads out of its folder.")
        if not _LITTER.search(name := posixpath.normpath(name)):
            files.append((name, member))
            if mark := _MARK.search(name):
                marked.add(name[: mark.start(1)])
    if len(marked) > _MOST_MARKED:
        raise UserError(f"The zip has over {_MOST_MARKED} environments and runs. Leave them out.")
    members: _Members = {}
    dropped = tuple(marked)
    for name, member in (one for one in files if not one[0].startswith(dropped)):
        _check_member(path := _checked_name(PurePosixPath(name)), member)
        if members.setdefault(path, member) is not member:
            raise UserError(f"The zip has {path} twice.")
        if len(members) > MOST_FILES:
            raise UserError(_TOO_MANY)
    return members


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.orig_filename
    if not member.flag_bits & _IN_UTF8:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _checked_name(path: PurePosixPath) -> PurePosixPath:
    """With its accents as a keyboard gives them. That is done last, since it is slow on a long name."""
    shown = f"{str(path)!r:.80}"
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in str(path)):
        raise UserError(f"The name {shown} has a character that cannot be shown. Rename it.")
    if len(path.parts) > DEEPEST:
        raise UserError(f"Folders may be {DEEPEST} deep, and {shown} is deeper.")
    if len(str(path).encode()) > _PATH_BYTES or any(len(one.encode()) > _NAME_BYTES for one in path.parts):
        raise _too_long(str(path))
    return PurePosixPath(unicodedata.normalize("NFC", str(path)))


def _too_long(name: str) -> UserError:
    return UserError(
        f"A name may have {_NAME_BYTES} bytes, or {_PATH_BYTES} with its folders, and {name!r:.80} has more."
    )


def _check_member(path: PurePosixPath, member: zipfile.ZipInfo) -> None:
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
        raise UserError(f"{path} is a link, or some other special file. Put the file itself in the zip.")
    if member.flag_bits & _ENCRYPTED:
        raise UserError("The zip is encrypted. Make it again with no password.")
    # Python unpacks the other kinds with no bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError(f"{path} is packed in an unusual way. Make the zip with the usual one, Deflate.")


def _check_together(members: _Members) -> None:
    """Some disks take names that differ only in case for one."""
    folders = {folder for path in members for folder in path.parents[:-1]}
    if len(members) + len(folders) > MOST_FILES:
        raise UserError(_TOO_MANY)
    if sum(member.file_size for member in members.values()) > UNPACKED_BYTES:
        raise UserError(f"A zip may unpack to {UNPACKED_BYTES // 2**20} MiB, and this is larger.")
    taken = {str(folder).casefold(): f"a folder {folder}" for folder in folders}
    for path in members:
        if (key := str(path).casefold()) in taken:
            raise UserError(f"The zip has both {taken[key]} and a file {path}. Rename one.")
        taken[key] = f"a file {path}"


def _write(source: IO[bytes], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        shutil.copyfileobj(source, file)


@contextmanager
def _whole_or_not_at_all(folder: Path) -> Iterator[None]:
    standing = next(above for above in folder.absolute().parents if above.exists())
    made = False
    try:
        folder.mkdir(parents=True)
        made = True
        yield
        above = (one for one in folder.absolute().parents if one.is_relative_to(standing))
        sync_to_disk((*folder.rglob("*"), folder, *above))
    except BaseException as error:
        if made:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise UserError(f"The hall could not store that: {error.strerror}.") from None
        raise
