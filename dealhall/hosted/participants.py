"""Who has joined an event, and their answers. It is kept in `private/`, apart from the journal."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from dealhall.base.errors import UserError
from dealhall.broker.session import token_hash
from dealhall.hosted.participation import Participation
from dealhall.hosted.progress import Progress
from dealhall.journal.people import People
from dealhall.journal.sqlite_files import close_whole, roll_back
from dealhall.journal.store import CannotWrite
from dealhall.protocol.errors import printable
from dealhall.runtime.keys import PRIVATE

FILE = "people.db"

Away = Literal["dropped", "idle", "replaced"]
Exit = Literal["timed_out", "screened_out", "removed", "quit"]
Answers = dict[str, str | int | float | None]
Stage = Literal["rules", "lobby", "playing", "survey", "done", "idle", Exit]
FINAL: tuple[Stage, ...] = ("done", "idle", *get_args(Exit))


class Person(BaseModel, validate_assignment=True):
    number: int
    token: str
    name: str
    participant: str | None = None
    study_id: str | None = None
    session_id: str | None = None
    from_prolific: bool = False
    browser: str | None = None  # The hash of the key that they joined with.
    consented: bool = False
    joined: float  # Seconds since 1970.
    code: str  # Their own, for a study that names no completion code.
    check_answers: list[list[str | int | float]] = []  # For each try.
    passed_check: bool = False
    ready_since: float | None = None
    muted: bool = False
    away: Away | None = None  # Why they do not hold their seat.
    exit: Exit | None = None
    answers: Answers | None = None
    waited: float = 0  # Seconds in the lobby, ready and present. Counted only where that is paid.
    left_after: int | None = None  # The episodes that were over when they quit or were removed.

    @property
    def check_tries(self) -> int:
        return len(self.check_answers)

    def is_cleared(self, people: People) -> bool:
        """Whether they have passed the comprehension check, if there is one."""
        return self.passed_check or not people.check

    def episodes(self, progress: Progress) -> Participation:
        """Those that can be theirs. What happens in their seat after they have left is not."""
        return Participation(progress.of_person[self.number][: self.left_after])

    def stage(self, progress: Progress, people: People) -> Stage:
        if self.exit:
            return self.exit
        if not (market := progress.market_of.get(self.number)):
            ready = self.ready_since and self.is_cleared(people)
            return "timed_out" if progress.ended else "lobby" if ready else "rules"
        if not progress.is_over(market):
            return "playing"
        if idleness := progress.of_person[self.number].idleness:
            return "idle" if idleness == "no_move" else "timed_out"
        return "survey" if people.survey and self.answers is None else "done"

    def completion_code(self, stage: Stage, people: People) -> str | None:
        return ({"done": self.code, "timed_out": f"LOBBY-{self.code}"} | people.fixed_codes).get(stage)


def read_participants(folder: Path) -> dict[int, Person]:
    """Nobody, if the folder has no such file."""
    if not (path := folder / PRIVATE / FILE).exists():
        return {}
    roll_back(path)
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            rows = db.execute("select number, person from people order by number")
            return {number: Person.model_validate_json(text) for number, text in rows}
    except (sqlite3.Error, ValidationError) as error:
        raise UserError(f"Cannot read {path}: {str(error).splitlines()[0]}.") from None


class Participants:
    """A log lets it be written while somebody reads it. Each save is on the disk, and moved on from the
    log into the file, before anybody is told of it. So the file is whole even after a kill,
    unless a reader was in mid-query.
    """

    def __init__(self, folder: Path) -> None:
        self._path = path = folder / PRIVATE / FILE
        path.parent.mkdir(mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT, 0o600))
        with self._writing():
            self._db = sqlite3.connect(path, isolation_level=None)
            self._db.executescript(
                "pragma journal_mode = wal; pragma synchronous = full;"
                "create table if not exists people (number integer primary key, person text not null);"
                "pragma wal_checkpoint(passive);"
            )
        self.people = read_participants(folder)
        self._by_token = {token_hash(person.token): person for person in self.people.values()}

    def holder_of(self, token: str) -> Person | None:
        return self._by_token.get(token_hash(printable(token)))

    def save(self, *people: Person) -> None:
        rows = [(person.number, person.model_dump_json()) for person in people]
        with self._writing():
            with self._db:
                self._db.execute("begin")
                self._db.executemany("replace into people values (?, ?)", rows)
            self._db.execute("pragma wal_checkpoint(passive)").fetchall()
        for person in people:
            self.people[person.number] = self._by_token[token_hash(person.token)] = person

    def update(self, person: Person, **changes: object) -> None:
        """Pydantic checks each field's name and value."""
        for field, value in changes.items():
            setattr(person, field, value)
        self.save(person)

    def close(self) -> None:
        with suppress(sqlite3.Error, OSError):  # The log then stays beside the file, and nothing is lost.
            close_whole(self._db, self._path)

    @staticmethod
    @contextmanager
    def _writing() -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise CannotWrite(f"{PRIVATE}/{FILE}: {error}") from None
