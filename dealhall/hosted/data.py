"""An event's data: the table of its people, and a zip of everything so far.

`python -m dealhall.hosted.data FOLDER ZIP` makes the zip in a process of its own, so that the
hub never waits for it.
"""

import csv
import io
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dealhall.analysis.csv_cells import as_text, from_text
from dealhall.analysis.export import export
from dealhall.analysis.files import write_results
from dealhall.analysis.levels import level_columns, levels_by_condition, with_levels
from dealhall.analysis.results import Results
from dealhall.base.errors import UserError
from dealhall.base.files import read_text
from dealhall.hosted.debrief import write_debrief
from dealhall.hosted.participants import Answers, Person, read_participants
from dealhall.hosted.participation import PAID
from dealhall.hosted.pay_files import write_pay
from dealhall.hosted.person_episodes import PERSON_EPISODES, SURVEY_COMPARISONS, PeopleData, Private
from dealhall.hosted.private_table import write_table
from dealhall.hosted.progress import Progress
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.people import People
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.protocol.games import Public, public_half
from dealhall.runtime.keys import PRIVATE

TABLE, EPISODES, SURVEY = "people.csv", "person_episodes.csv", "survey_comparisons.csv"
_FIRST_COLUMNS = (  # Every table has these, whichever dealhall wrote it.
    *("person", "participant", "name", "joined", "consented", "stage", "code", "market", "condition"),
    *("episodes", "stand_in_episodes", "payoff"),
)
COLUMNS = (
    *(*_FIRST_COLUMNS, "moves", "idle_episodes", "shared_episodes", "left_after"),
    *("study_id", "session_id", "check_tries", "passed_check"),
)


def _rows(journal: Journal, progress: Progress, participants: dict[int, Person]) -> Iterator[list[Any]]:
    study = journal.header.study
    people, game = study.people, public_half(study.game)
    assert people
    factors, levels = level_columns(study), levels_by_condition(study)
    yield [*COLUMNS, *(f"survey_{question.name}" for question in people.survey), *factors]
    for number, person in participants.items():
        stage, market = person.stage(progress, people), progress.market_of.get(number)
        joined = f"{datetime.fromtimestamp(person.joined, UTC):%Y-%m-%dT%H:%M:%SZ}"
        row: list[Any] = [number, person.participant, person.name, joined, int(person.consented), stage]
        row += [person.completion_code(stage, people), market and market.number, market and market.condition]
        seat, own = progress.of_person[number], person.episodes(progress)
        paid = own.payoffs(*PAID)
        play = [len(paid), len(seat.payoffs("stand_in")), _amount(sum(paid), game)]
        play += [seat.moves, len(seat.payoffs("no_move", "no_turn")), len(own.payoffs("shared"))]
        check = (person.check_tries, int(person.passed_check)) if people.check else (None, None)
        more = [person.left_after, person.study_id, person.session_id, *check]
        answers = [(person.answers or {}).get(question.name) for question in people.survey]
        at = [levels[market.condition][column] if market else None for column in factors]
        yield [*map(_cell, row), *play, *map(_cell, [*more, *answers, *at])]


def _amount(total: float, game: Public) -> str:
    if game.fractional:
        return f"{total:z.10f}".rstrip("0").rstrip(".")
    return f"{total / 10**game.decimals:.{game.decimals}f}"


def _cell(value: Any) -> Any:
    return as_text(value) if type(value) is str else value


def write_people(journal: Journal, participants: dict[int, Person]) -> None:
    """With the tables that are made from it."""
    progress = Progress.of(journal)
    write_table(journal, TABLE, _rows(journal, progress, participants))
    write_for_analysis(journal, _private_of(journal, progress, participants))


def write_for_analysis(journal: Journal, private: Mapping[int, Private]) -> None:
    data = PeopleData(journal, private)
    tables = {EPISODES: PERSON_EPISODES} | ({SURVEY: SURVEY_COMPARISONS} if data.compares_answers else {})
    for name, own in tables.items():
        table = with_levels(own, journal.header.study)
        write_table(journal, name, [table.columns_of(data), *table.cells(data)])


def _private_of(journal: Journal, progress: Progress, participants: dict[int, Person]) -> dict[int, Private]:
    people = journal.header.study.people
    assert people
    return {
        number: Private(one.stage(progress, people), one.left_after, one.answers or {})
        for number, one in participants.items()
    }


def read_private(journal: Journal) -> dict[int, Private]:
    """From the folder's people.db or, in a download, from its table. With neither, of nobody."""
    folder, people = journal.path.parent, journal.header.study.people
    assert people
    participants = read_participants(folder)
    if participants.keys() - set(journal.header.withdrawn):
        return _private_of(journal, Progress.of(journal), participants)
    try:
        return {
            int(row["person"]): Private(
                row["stage"], int(row["left_after"]) if row.get("left_after") else None, _answers(row, people)
            )
            for row in read_table(folder)
        }
    except ValueError:
        raise _altered(folder / PRIVATE / TABLE) from None


def _answers(row: dict[str, str], people: People) -> Answers:
    answers: Answers = {}
    for question in people.survey:
        if cell := row.get(f"survey_{question.name}"):
            kind = question.kind
            answers[question.name] = (
                int(cell) if kind == "scale" else float(cell) if kind == "number" else from_text(cell)
            )
    return answers


def _altered(path: Path) -> UserError:
    return UserError(f"{path} is not as dealhall wrote it. Put the original back, or move this one away.")


def read_table(folder: Path) -> list[dict[str, str]]:
    """No rows, if the folder has no table."""
    if not (path := folder / PRIVATE / TABLE).exists():
        return []
    try:
        rows = list(csv.DictReader(io.StringIO(read_text(path, path.stat().st_size), newline=""), restval=""))
    except csv.Error as error:
        raise UserError(f"Cannot read {path}: {error}.") from None
    if any(None in r or not r.keys() >= set(_FIRST_COLUMNS) or not r["person"].isdecimal() for r in rows):
        raise _altered(path)
    return rows


def _close_if_ended(copy: Path) -> None:
    """The results of an ended event can no longer change, though its server stays up for the surveys."""
    with Journal(copy) as journal:
        progress, episodes = Progress.of(journal), journal.count(Kind.OUTCOME)
        if journal.finished or not progress.is_final:
            return
    with closing(Writer(copy / FILE)) as writer:
        writer.append([*progress.closing_entries(), Entry(Kind.FINISH, 0, {"episodes": episodes})])


def write_zip(folder: Path, target: Path) -> None:
    """Every file is made from one copy of the journal, so that their counts agree even in mid-play."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        copy = Path(scratch)
        with (
            closing(sqlite3.connect(f"{(folder / FILE).resolve().as_uri()}?mode=ro", uri=True)) as original,
            closing(sqlite3.connect(copy / FILE)) as backup,
        ):
            original.backup(backup)
            backup.execute("pragma journal_mode = delete")
        _close_if_ended(copy)
        with Journal(copy) as journal:
            write_people(journal, participants := read_participants(folder))
            write_pay(journal, participants)
            write_debrief(journal, participants)
            if journal.count(Kind.OUTCOME):
                write_results(Results(journal), replace=True)
            export(journal, copy / "export", "csv", private=True)
        shutil.make_archive(str(target.with_suffix("")), "zip", copy)


if __name__ == "__main__":
    write_zip(*map(Path, sys.argv[1:3]))
