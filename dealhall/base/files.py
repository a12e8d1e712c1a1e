"""Reads a text file however an editor saved it, and writes a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from dealhall.base.errors import UserError

CACHE_VARIABLE = "DEALHALL_CACHE"
# As chardet names them. It is held to these, since a free guess goes wrong on short files.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dealhall")
    return Path(os.environ.get(CACHE_VARIABLE) or usual).expanduser().absolute()


def read_text(path: Path, most_bytes: int) -> str:
    """The text, with no byte-order mark and with every line ending in a line feed."""
    import chardet  # An agent's process seldom needs it.

    data = read_bytes(path, most_bytes)
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        text = data.decode(encoding or "utf-8")  # It names none for a file with many control characters.
    except UnicodeDecodeError:
        raise UserError(f"{path} is not plain text. Save it as text, in UTF-8.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(
            f"{path} is not plain text: line {line} has a NUL character. Save it as text, in UTF-8."
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def read_bytes(path: Path, most_bytes: int) -> bytearray:
    """In pieces, since a pipe has no size, and one read would set aside room for the whole limit."""
    data = bytearray()
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            while max(size, len(data)) <= most_bytes:
                if not (piece := file.read(2**20)):
                    return data
                data += piece
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    raise UserError(f"{path} is over {most_bytes:,} bytes, which is too large for this kind of file.")


def sync_to_disk(paths: Iterable[Path]) -> None:
    """So that a power cut loses none of them. A file's name is kept only with its folder.

    Never a database that this process has open, since closing any handle to it drops its locks.
    """
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def atomic_path(path: Path, *, private: bool = False) -> Iterator[Path]:
    """An empty draft to fill, which takes the place of `path` only if the block ends without an error.

    A `private` file is never readable by others, and is on the disk before it is put in place:
    unlike results, secrets cannot be made again.
    """
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        if private:
            sync_to_disk([draft])
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_text(path: Path, *, private: bool = False) -> Iterator[TextIO]:
    """The draft of `atomic_path`, open for UTF-8, with line ends left as they are written."""
    with atomic_path(path, private=private) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file
