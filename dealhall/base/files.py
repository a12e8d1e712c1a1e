"""Reads a text file however an editor saved it, and writes a file whole or not at all."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from dealhall.base.errors import UserError

_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, most_bytes: int) -> str:
    """The text, with no byte-order mark and with every line ending in a line feed."""
    data = _read_bytes(path, most_bytes)
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    line = data[: data.find(0)].count(b"\n") + 1
    cause = f": line {line} has a NUL character" if 0 in data and _encodings(data)[0] == "utf-8" else ""
    raise UserError(f"{path} is not plain text{cause}. Save it as text, in UTF-8.")


def _read_bytes(path: Path, most_bytes: int) -> bytearray:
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


def _encodings(data: bytearray) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if data.count(0) > len(data) / 20:  # UTF-16 without a mark has a zero beside each Latin letter or space.
        return ("utf-16-be" if data[0::2].count(0) > data[1::2].count(0) else "utf-16-le",)
    return ("utf-8", "cp1252")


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
            with draft.open("rb") as file:
                os.fsync(file)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_text(path: Path, *, private: bool = False) -> Iterator[TextIO]:
    """The draft of `atomic_path`, open for UTF-8, with line ends left as they are written."""
    with atomic_path(path, private=private) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file
