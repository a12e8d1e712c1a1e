"""Writes a copy of an event without the words and answers of those who withdraw."""

import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from dealhall.analysis.csv_cells import from_text
from dealhall.analysis.files import write_results
from dealhall.analysis.results import Results
from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.hosted.data import (
    COLUMNS,
    TABLE,
    read_private,
    read_table,
    write_for_analysis,
    write_people,
)
from dealhall.hosted.participants import Participants, Person, read_participants
from dealhall.hosted.private_table import write_table
from dealhall.hosted.withdrawal.quotes import Quotes
from dealhall.hosted.withdrawal.redaction import Redaction
from dealhall.journal.entries import Kind
from dealhall.journal.store import FILE, CannotWrite, Journal, Writer
from dealhall.runtime.keys import PRIVATE, new_secret

_WAYS = {"number": "the number", "id": "the participant id", "code": "the completion code"}


class Withdrawal(NamedTuple):
    people: list[int]
    removed: Counter[str]
    unnamed: list[int]  # Those whose names the folder does not hold, so that none could be looked for.


class _Details(NamedTuple):
    name: str = ""
    participant: str = ""
    code: str = ""
    token: str = ""
    answers: tuple[str, ...] = ()
    session: str = ""  # Prolific's id of their submission.


class _Directory:
    """An event's people: from its people.db or, in a download, from its table."""

    def __init__(self, journal: Journal) -> None:
        folder, self._settings = journal.path.parent, journal.header.study.people
        self.earlier: list[int] = journal.header.withdrawn
        self.participants = {n: one for n, one in read_participants(folder).items() if n not in self.earlier}
        self.table = [] if self.participants else read_table(folder)
        seated = (number for market in journal.of_kind(Kind.MARKET) for number in market.body["people"])
        self.known = dict.fromkeys([*seated, *self.earlier], _Details())
        for number, one in self.participants.items():
            answers = tuple(str(answer) for answer in (one.answers or {}).values() if answer is not None)
            details = one.name, one.participant or "", one.code, one.token, answers
            self.known[number] = _Details(*details, one.session_id or "")
        for row in self.table:
            cells = {key: from_text(cell) for key, cell in row.items()}
            code = "" if cells["code"] in self._shared_codes else cells["code"].removeprefix("LOBBY-")
            answers = tuple(cell for key, cell in cells.items() if key not in COLUMNS and cell)
            details = cells["name"], cells["participant"], code, "", answers
            self.known[int(row["person"])] = _Details(*details, cells.get("session_id", ""))

    @property
    def _shared_codes(self) -> set[str]:
        assert self._settings
        return set(self._settings.fixed_codes.values())

    def find(self, given: str) -> int:
        way, colon, word = given.partition(":")
        ways, word = ([way], word) if colon and way in _WAYS else (list(_WAYS), given)
        found: dict[int, str] = {}
        for number, one in sorted(self.known.items()):
            fits = {"number": word == str(number), "id": word in (one.participant, one.session)}
            fits["code"] = word.upper().removeprefix("LOBBY-") == one.code != ""
            if word and (fitting := [way for way in ways if fits[way]]):
                found[number] = fitting[0]
        if len(found) == 1:
            return next(iter(found))
        if found:
            meanings = " and ".join(f"{_WAYS[way]} of person {number}" for number, way in found.items())
            choices = " or ".join(f"{way}:{word}" for way in found.values())
            raise UserError(f"{given!r} is {meanings}. Say which: {choices}.")
        if word in self._shared_codes:
            raise UserError(
                f"The study gives everybody the code {word!r}. Give a number or a participant id."
            )
        if not self.participants and not self.table:
            raise UserError(
                f"Nobody with the number {word!r} was seated. Ids and codes are in {PRIVATE}/{TABLE}, "
                "which is missing or empty."
            )
        sought = " or ".join(_WAYS[way] for way in ways)
        raise UserError(f"Nobody has {sought} {word!r}. {PRIVATE}/{TABLE} and the host's page list them.")

    def quotes(self, people: list[int]) -> Quotes:
        theirs = {number: self.known[number] for number in people}
        names = [one.name for number, one in theirs.items() if one.name not in ("", f"Player {number}")]
        ids = [
            id for one in theirs.values() for id in (one.participant, one.session, one.code, one.token) if id
        ]
        return Quotes(names, ids)


def withdraw(folder: Path, given: list[str], out: Path) -> Withdrawal:
    with Journal(folder) as journal:
        if not journal.header.study.people:
            raise UserError(f"{folder} is not a live event, so it has nobody to withdraw.")
        journal.hold_still()
        journal.check()  # The copy gets new digests, which would hide any damage.
        directory = _Directory(journal)
        people = sorted({directory.find(one) for one in given})
        try:
            _check_target(journal.path.parent, out)
            (target := out.resolve()).parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".withdraw-") as scratch:
                (draft := Path(scratch, "copy")).mkdir()
                removed = _write_copy(journal, directory, people, draft)
                draft.rename(target)
        except (OSError, CannotWrite) as error:
            cause = getattr(error, "strerror", None) or error
            raise UserError(f"Cannot write {out}: {cause}. Name another folder with --out.") from None
    unnamed = [
        number for number in people if not directory.known[number].name and number not in directory.earlier
    ]
    return Withdrawal(people, +removed, unnamed)


def _check_target(folder: Path, out: Path) -> None:
    if out.resolve().is_relative_to(folder.resolve()):
        raise UserError(f"{out} is inside the original, which is to be deleted. Name another with --out.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} is there already, and is not an empty folder. Name a new one with --out.")


def _write_copy(journal: Journal, directory: _Directory, people: list[int], folder: Path) -> Counter[str]:
    gone, quotes = sorted({*directory.earlier, *people}), directory.quotes(people)
    programs = {agent.name for agent in journal.header.study.programs}
    redaction, entries = Redaction(people, programs, quotes), journal.of_episodes(range(2**62))
    Writer.create(
        folder / FILE, journal.header.model_copy(update={"withdrawn": gone}), began=next(entries).time
    )
    with closing(Writer(folder / FILE)) as writer:
        writer.append(redaction.of(entries), keep_times=True)
    with Journal(folder) as copy:
        verify(copy)
        _write_people(copy, directory, gone, quotes)
        if copy.count(Kind.OUTCOME):
            write_results(Results(copy), replace=True)
    redaction.removed["survey answers"] = sum(len(directory.known[number].answers) for number in people)
    return redaction.removed


def _write_people(copy: Journal, directory: _Directory, gone: list[int], quotes: Quotes) -> None:
    """The tokens are new, since the old ones open seats in the original, which may still be running."""
    folder = copy.path.parent
    assert copy.header.study.people
    free = {one.name for one in copy.header.study.people.survey if one.kind == "text"}
    staying = {number: one for number, one in directory.participants.items() if number not in gone}
    with closing(Participants(folder)) as participants:
        for person in staying.values():
            if answers := person.answers:
                answers |= {name: quotes.throughout(answers[name]) for name in free & answers.keys()}
            participants.update(person, token=new_secret(), browser=None)
        for number in gone:  # This keeps the number from being given out again.
            participants.save(
                Person(number=number, token=new_secret(), name="", joined=0, code="", exit="quit")
            )
    if not directory.table:
        write_people(copy, staying)
        return
    worded = {f"survey_{name}" for name in free}
    rows = (
        [quotes.without(cell) if column in worded else cell for column, cell in row.items()]
        for row in directory.table
        if int(row["person"]) not in gone
    )
    write_table(copy, TABLE, [directory.table[0].keys(), *rows])
    write_for_analysis(copy, read_private(copy))
