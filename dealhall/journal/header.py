"""A journal's first entry: what kind of run it holds, of which study, under which versions."""

import platform
from enum import StrEnum
from typing import Any, Self

from dealhall.base.version import VERSION
from dealhall.journal.study import Record, Study
from dealhall.protocol import PROTOCOL

FORMAT = 2  # It differs from 1 only for a study with scenarios, so other runs are still written as 1.


class RunKind(StrEnum):
    STUDY = "study"
    LIVE_EVENT = "live event"
    FORK = "fork"
    IMPORT = "import"


class Versions(Record):
    dealhall: str
    protocol: int
    journal: int
    rules: int
    python: str

    @classmethod
    def present(cls, rules: int, *, scenarios: bool = False) -> Self:
        python, journal = platform.python_version(), FORMAT if scenarios else 1
        return cls(dealhall=VERSION, protocol=PROTOCOL, journal=journal, rules=rules, python=python)


class SeatChange(Record):
    before: str
    after: str
    label: str  # The one name under which both agents' moves are filed.


class InjectedMessage(Record):
    text: str
    tables: list[int]


class Original(Record):
    title: str
    episode: int
    block: int
    digest: str


class ForkOrigin(Record):
    episode: int  # As numbered in the fork's own journal.
    turn: int
    seat: str
    seated: dict[str, SeatChange]
    said: InjectedMessage | None
    original: Original


class ImportOrigin(Record):
    format: str
    file: str
    skipped: list[dict[str, Any]]
    remarks: list[str]


class Header(Record):
    title: str
    study: Study
    episodes: int  # As planned. A live event plays as many as its people make.
    versions: Versions
    command: list[
        str
    ] = []  # The words after "dealhall" that play its study, but for the seed and the folder.
    study_digest: str = ""  # The SHA-256 of the study's file, if that is the user's own.
    fork: ForkOrigin | None = None
    imported: ImportOrigin | None = None
    withdrawn: list[int] = []  # In a copy of an event, the people whose words were taken out.

    @property
    def kind(self) -> RunKind:
        if self.imported:
            return RunKind.IMPORT
        if self.fork:
            return RunKind.FORK
        return RunKind.LIVE_EVENT if self.study.people else RunKind.STUDY
