"""Gathers many archives' files a piece at a time, in any order, with one file open and little in memory."""

import zipfile
from collections import defaultdict
from pathlib import Path
from typing import IO

from dealhall.base.files import atomic_path


class Archives:
    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._end = 0
        # By archive and file, the start and length of each piece.
        self._pieces: dict[str, dict[str, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))

    def add(self, archive: str, file: str, text: str) -> None:
        """To the end of a file. Nothing may be added once an archive has been written."""
        size = self._scratch.write(text.encode(errors="backslashreplace"))
        self._pieces[archive][file].append((self._end, size))
        self._end += size

    def write(self, archive: str, path: Path) -> None:
        """Its files are in a folder named as the archive is. They bear no date, so a copy is the same."""
        with atomic_path(path) as draft, zipfile.ZipFile(draft, "w") as zipped:
            for name, pieces in self._pieces.pop(archive).items():
                info = zipfile.ZipInfo(f"{path.stem}/{name}")
                info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
                info.file_size = sum(size for _, size in pieces)
                with zipped.open(info, "w") as file:
                    for start, size in pieces:
                        self._scratch.seek(start)
                        file.write(self._scratch.read(size))
