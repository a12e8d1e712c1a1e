"""Finds the logs of NegotiationArena (Bianchi et al.): one game's, a tree of them, or a tar archive."""

import lzma
import tarfile
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from dealhall.analysis.importers.corpus import MOST_BYTES, Corpus, by_plain_key, storable
from dealhall.analysis.importers.negotiation_arena.game import Unreadable, read_game
from dealhall.base.documents import read_document
from dealhall.base.errors import UserError

LOG = "game_state.json"
_ARCHIVES = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")


def read(path: Path) -> Corpus:
    if path.is_dir():
        return _read_tree(path, path)
    if not path.name.casefold().endswith(_ARCHIVES):
        corpus = Corpus()
        _add(storable(path.resolve().parent.name), read_document(path), corpus)
        return corpus
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, path.name.partition(".")[0])
        try:
            with tarfile.open(path, "r|*") as archive:
                for member in _logs_in(archive, path):
                    _extract(archive, member, folder)
        except (OSError, EOFError, tarfile.TarError, lzma.LZMAError, zlib.error) as error:
            raise UserError(f"Cannot unpack {path}: {getattr(error, 'strerror', None) or error}.") from None
        return _read_tree(folder, path)


def _logs_in(archive: tarfile.TarFile, path: Path) -> Iterator[tarfile.TarInfo]:
    for member in archive:
        if member.offset_data + member.size > MOST_BYTES:
            raise UserError(f"{path} unpacks to over {MOST_BYTES:,} bytes. Unpack it, and import the folder.")
        if member.isfile() and PurePosixPath(member.name).name.casefold() == LOG:
            yield member


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """`extractall` is safe only with a filter, which the Python of Debian 12 lacks."""
    if ".." in (name := PurePosixPath(member.name.lstrip("/"))).parts:
        raise tarfile.TarError(f"{member.name!r} leads outside the destination")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    if source := archive.extractfile(member):
        (folder / name).write_bytes(source.read())


def _read_tree(folder: Path, shown: Path) -> Corpus:
    folder = folder.resolve()
    logs = sorted(path for path in folder.rglob("*") if path.name.casefold() == LOG)
    if not logs:
        raise UserError(f"{shown} holds no {LOG}, which is where NegotiationArena keeps a game.")
    corpus, names = Corpus(), Counter(log.parent.name for log in logs)
    for log in logs:
        name = log.parent.name
        source = storable(name if names[name] == 1 else log.parent.relative_to(folder.parent).as_posix())
        try:
            _add(source, read_document(log), corpus)
        except UserError as mistake:
            corpus.skip(f"game {source}", str(mistake).replace(str(log), "it").rstrip("."))
    return corpus


def _add(source: str, log: object, corpus: Corpus) -> None:
    try:
        dialogue, remarks = read_game(source, by_plain_key(log))
    except Unreadable as fault:
        corpus.skip(f"game {source}", str(fault))  # With no excerpt, which could be private.
    else:
        corpus.dialogues.append(dialogue)
        corpus.counts.update(remarks)
