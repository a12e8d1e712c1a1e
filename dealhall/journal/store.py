"""The journal: one append-only SQLite file for each run. The manual gives the format."""

import hashlib
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from dealhall.base.errors import UserError
from dealhall.base.files import atomic_path
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.header import FORMAT, Header
from dealhall.journal.packing import NotZlib, Oversized, pack, unpack
from dealhall.journal.sharing import SHARED_KINDS, Sharing
from dealhall.journal.sqlite_files import check_local, close_whole, roll_back

FILE = "journal.db"
_APPLICATION = int.from_bytes(b"deal", "big")

_SCHEMA = f"""
pragma application_id = {_APPLICATION};
create table entries (
    id integer primary key, kind text not null, episode integer not null,
    time integer not null, body blob not null, digest blob not null
);
create index by_episode on entries (episode);
create index by_kind on entries (kind, episode) where kind not in ('turn', 'brief');
create index briefs on entries (episode) where kind = 'brief';
create table head (id integer not null, digest blob not null);
insert into head values (0, x'');
"""
# A view or a generated column could give rows of any size, and without end.
_COMPUTED = """
select 1 from sqlite_master where lower(name) in ('entries', 'head') and type = 'view'
union all select 1 from pragma_table_xinfo('entries') where hidden
union all select 1 from pragma_table_xinfo('head') where hidden
"""
_COMMON = (Kind.TURN, Kind.BRIEF)  # Nearly all entries. Leaving them out keeps `by_kind` small.
_NAMES = {kind: kind.value for kind in Kind}
_KINDS = {kind.value: kind for kind in Kind}
_ROWS_AT_ONCE = 32
# A page holds turns of many episodes, which are read one after another. This fits all that played together.
_CACHE_KIB = 16_384
_NOT_DAMAGE = (
    "SQLITE_BUSY",
    "SQLITE_CANTOPEN",
    "SQLITE_FULL",
    "SQLITE_IOERR",
    "SQLITE_PERM",
    "SQLITE_READONLY",
)


Stored = tuple[str, int, int, bytes]  # An entry's kind, episode, milliseconds and packed body.


class Damaged(UserError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged: {cause}.")


class CannotWrite(Exception):
    """The disk refused a commit. Everything before it is safe."""


def _chain(previous: bytes, id: int, kind: str, episode: int, ms: int, body: bytes) -> bytes:
    fields = b"%b%d %b %d %d %b" % (previous, id, kind.encode(), episode, ms, body)
    return hashlib.sha256(fields).digest()[:16]


@cache
def _insert(rows: int) -> str:
    """Failing spares SQLite a journal for the statement, and the whole commit is undone in any case."""
    return "insert or fail into entries values " + ", ".join(["(?, ?, ?, ?, ?, ?)"] * rows)


class Journal:
    """Reads a journal, also while a hub is writing it. It never changes what is committed."""

    def __init__(self, path: Path) -> None:
        self.path = path = path / FILE if path.is_dir() else path
        if not path.is_file():
            raise UserError(f"There is no journal at {path}. Name the folder that `dealhall run` wrote.")
        roll_back(path)
        with self._reading():
            address = f"{path.resolve().as_uri()}?mode=ro"
            self._db = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        try:
            self.header = self._read_header()
        except UserError:
            self._db.close()
            raise
        self._sharing = Sharing(self.header)

    def _read_header(self) -> Header:
        with self._reading():
            if self._db.execute("pragma application_id").fetchone()[0] != _APPLICATION:
                raise UserError(f"{self.path} is not a dealhall journal.")
            if (found := self._db.execute("pragma user_version").fetchone()[0]) > FORMAT:
                raise UserError(
                    f"{self.path} has format {found}, and this dealhall reads {FORMAT}. Upgrade it."
                )
            if self._db.execute(_COMPUTED).fetchall():
                raise Damaged(self.path, "its entries are computed, and not stored")
            self._db.execute(f"pragma cache_size = -{_CACHE_KIB}")
        for entry in self.of_kind(Kind.RUN):
            try:
                return Header.model_validate(entry.body)
            except ValidationError as error:
                key = ".".join(map(str, error.errors()[0]["loc"]))
                raise Damaged(self.path, f"its header is malformed at {key!r:.80}") from None
        raise Damaged(self.path, "its first entry is missing")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @property
    def finished(self) -> bool:
        return self.count(Kind.FINISH) > 0

    def of_episodes(self, episodes: range) -> Iterator[Entry]:
        return self._select("episode >= ? and episode < ? order by id", episodes.start, episodes.stop)

    def of_kind(self, kind: Kind) -> Iterator[Entry]:
        """In order of episode, and then as written."""
        return self._select(f"{self._is(kind)} order by episode, id")

    def last_before(self, kind: Kind, episode: int) -> Entry | None:
        return next(
            self._select(f"{self._is(kind)} and episode <= ? order by episode desc limit 1", episode), None
        )

    def episodes_with(self, kind: Kind) -> list[int]:
        with self._reading():
            return [row[0] for row in self._db.execute(f"select episode from entries where {self._is(kind)}")]

    def stored(self, skipping: int) -> list[Stored]:
        """The entries after the first so many, still packed."""
        with self._reading():
            query = "select kind, episode, time, body from entries where id > ? order by id"
            return self._db.execute(query, (skipping,)).fetchall()

    def count(self, kind: Kind) -> int:
        return len(self.episodes_with(kind))

    @staticmethod
    def _is(kind: Kind) -> str:
        return f"kind = '{Kind(kind)}'" + ("" if kind in _COMMON else " and kind not in ('turn', 'brief')")

    def _select(self, where: str, *values: int) -> Iterator[Entry]:
        with self._reading():
            query = f"select kind, episode, body, time from entries where {where}"
            for name, episode, stored, ms in self._db.execute(query, values):
                kind, (body, size) = _KINDS.get(name) or Kind(name), unpack(stored)
                if kind in SHARED_KINDS and self._sharing.kinds:
                    self._sharing.restore(kind, body)
                # Twice as fast as Entry().
                yield tuple.__new__(Entry, (kind, episode, body, ms / 1000, size))

    def hold_still(self) -> None:
        """From here on, read the journal as it is now, whatever a running hub adds."""
        if self._db.in_transaction:
            return
        with self._reading():
            self._db.execute("begin")
            self._db.execute("select id from head").fetchall()

    def check(self) -> None:
        """Raise Damaged if any entry was changed, added, removed or moved."""
        with self._reading():
            if (verdict := self._db.execute("pragma integrity_check(1)").fetchone()[0]) != "ok":
                raise Damaged(self.path, " ".join(verdict.split()))
            last, digest = 0, b""
            for *row, recorded in self._db.execute("select * from entries order by id"):
                last, digest = last + 1, _chain(digest, *row)
                if row[0] != last:
                    raise Damaged(self.path, f"entry {last} is missing")
                if digest != recorded:
                    raise Damaged(self.path, f"entry {last} is not as it was written")
            if self._db.execute("select id, digest from head").fetchall() != [(last, digest)]:
                raise Damaged(self.path, f"it does not end where it should, but at entry {last}")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (
            sqlite3.Error,
            NotZlib,
            RecursionError,
            ValueError,
            TypeError,
            AttributeError,
        ) as e:
            if getattr(e, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise UserError(f"{self.path} is not a dealhall journal, or its start is damaged.") from None
            if getattr(e, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                raise UserError(f"Cannot read {self.path}: {e}.") from None
            raise Damaged(self.path, e) from None


class Writer:
    """Appends to a journal. The caller sees to it that there is only one writer."""

    def __init__(self, path: Path, header: Header | None = None) -> None:
        """The header is given only for a file that does not hold it yet."""
        self._path = path
        if header is None:
            with Journal(path) as journal:
                header = journal.header
        self._sharing = Sharing(header)
        with self._writing():
            self._db = sqlite3.connect(path, isolation_level=None)
            # With a write-ahead log, a commit survives a killed process without waiting for the disk.
            self._db.executescript("pragma journal_mode = wal; pragma synchronous = normal;")
            self._head: tuple[int, bytes] = self._db.execute("select id, digest from head").fetchone()

    @classmethod
    def create(cls, path: Path, header: Header, entries: Sequence[Entry] = (), began: float = 0) -> None:
        """The file appears whole, with its header and first entries, or not at all. A copy has `began`."""
        with cls._writing(), atomic_path(path) as draft:
            for ending in ("wal", "shm", "journal"):  # Of a draft whose writer was killed.
                Path(f"{draft}-{ending}").unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as db:
                db.executescript(
                    f"pragma synchronous = off; pragma user_version = {header.versions.journal}; {_SCHEMA}"
                )
            with closing(cls(draft, header)) as writer:
                writer.append(
                    [Entry(Kind.RUN, 0, header.as_stored(), began), *entries], keep_times=bool(began)
                )

    def append(self, entries: Iterable[Entry], *, keep_times: bool = False) -> None:
        """Commit all of the entries, or none."""
        (id, digest), ms, sharing = self._head, time.time_ns() // 10**6, self._sharing
        values: list[int | str | bytearray] = []  # sqlite3 would look for an adapter for `bytes`.
        for kind, episode, body, seconds, _ in entries:
            id += 1
            if keep_times:
                ms = round(1000 * seconds)
            try:
                packed = pack(sharing.as_stored(kind, body) if kind in sharing.kinds else body)
            except Oversized as limit:
                raise UserError(f"The {kind} of episode {episode} is too large: {limit}.") from None
            digest = _chain(digest, id, name := _NAMES[kind], episode, ms, packed)
            values += id, name, episode, ms, bytearray(packed), bytearray(digest)
        self._commit(values, id, digest)

    def append_stored(self, rows: Iterable[Stored]) -> None:
        """Commit entries as they are packed in another journal with this header."""
        (id, digest), values = self._head, list[int | str | bytearray]()
        for kind, episode, ms, packed in rows:
            digest = _chain(digest, id := id + 1, kind, episode, ms, packed)
            values += id, kind, episode, ms, bytearray(packed), bytearray(digest)
        self._commit(values, id, digest)

    def _commit(self, values: list[int | str | bytearray], id: int, digest: bytes) -> None:
        with self._writing(), self._db:
            self._db.execute("begin")
            for start in range(0, len(values), 6 * _ROWS_AT_ONCE):
                some = values[start : start + 6 * _ROWS_AT_ONCE]
                self._db.execute(_insert(len(some) // 6), some)
            self._db.execute("update head set id = ?, digest = ?", (id, digest))
        self._head = id, digest

    def close(self) -> None:
        """Leave the whole run in the one file."""
        try:
            last = self._db.execute("select kind from entries where id = ?", self._head[:1]).fetchall()
            close_whole(self._db, self._path, final=last == [(Kind.FINISH,)])
        except (sqlite3.Error, OSError) as error:
            name = self._path.name
            raise CannotWrite(
                f"{error}. Part of the run is still in {name}-wal, so do not copy {name} without it"
            ) from None

    @staticmethod
    @contextmanager
    def _writing() -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise CannotWrite(str(error)) from None


def prepare_folder(folder: Path) -> None:
    """For whoever has claimed a folder: mend a finished journal's file, or see that it is safe to play in."""
    path = folder / FILE
    if path.exists():
        with Journal(path) as journal:
            finished = journal.finished
        if finished:
            if (log := Path(f"{path.resolve()}-wal")).exists() and log.stat().st_size:
                Writer(path).close()
            return
    check_local(folder)
