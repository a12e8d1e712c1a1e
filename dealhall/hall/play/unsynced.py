"""Writes a ladder game's journal without waiting for the disk, which would hold up every other game.

A game that is cut short is void in any case, so its journal need be on the disk only before it is counted.
"""

from pathlib import Path

from dealhall.base.files import sync_to_disk
from dealhall.journal.header import Header
from dealhall.journal.store import FILE, Writer


class UnsyncedWriter(Writer):
    def __init__(self, path: Path, header: Header | None = None) -> None:
        super().__init__(path, header)
        self._db.execute("pragma synchronous = off")


class _DraftWriter(UnsyncedWriter):
    def close(self) -> None:
        """It stays set for a write-ahead log, since setting that again would wait for the disk."""
        self._db.close()


def create_journal(folder: Path, header: Header) -> None:
    _DraftWriter.create(folder / FILE, header)


def sync_journal(folder: Path) -> None:
    sync_to_disk((folder / FILE, folder))
