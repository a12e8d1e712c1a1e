"""An event's data: the table of its people, and a zip of everything so far.

`python -m dealhall.tournament.event.data FOLDER ZIP` makes the zip in a process of its own, so that the
hub never waits for it.
"""

import csv
import io
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dealhall.analysis.cells import as_text
from dealhall.analysis.export import export
from dealhall.analysis.files import write_results
from dealhall.broker.journal import FILE, Journal
from dealhall.protocol.games import public_half
from dealhall.tournament.event.progress import Progress
from dealhall.tournament.event.register import Person, read_register
from dealhall.tournament.keys import PRIVATE, write_private
from dealhall.tournament.people_format import People

TABLE = "people.csv"
COLUMNS = (
    *("person", "participant", "name", "joined", "consented", "stage", "code", "market", "condition"),
    *("episodes", "stand_in_episodes", "payoff"),
)


def _rows(journal: Journal, register: dict[int, Person]) -> Iterator[list[Any]]:
    study, progress = journal.header["study"], Progress.of(journal)
    people, places = People.model_validate(study["people"]), public_half(study["game"]).decimals
    yield [*COLUMNS, *(f"survey_{question.name}" for question in people.survey)]
    for number, person in register.items():
        stage, market, earned = (
            person.stage(progress, people),
            progress.market_of.get(number),
            progress.earned[number],
        )
        joined = f"{datetime.fromtimestamp(person.joined, UTC):%Y-%m-%dT%H:%M:%SZ}"
        row: list[Any] = [number, person.participant, person.name, joined, int(person.consented), stage]
        row += [person.completion_code(stage, people), market and market.number, market and market.condition]
        row += [earned.episodes, progress.sat_out[number]]
        answers = [(person.answers or {}).get(question.name) for question in people.survey]
        yield [*map(_cell, row), f"{earned.total / 10**places:.{places}f}", *map(_cell, answers)]


def _cell(value: Any) -> Any:
    return as_text(value) if type(value) is str else value


def write_people(journal: Journal, register: dict[int, Person]) -> None:
    csv.writer(text := io.StringIO(), lineterminator="\r\n").writerows(_rows(journal, register))
    write_private(journal.path.parent / PRIVATE / TABLE, text.getvalue())


def write_zip(folder: Path, target: Path) -> None:
    """Every file is made from one copy of the journal, so that their counts agree even in mid-play."""
    from dealhall.analysis.results import Results  # SciPy takes a second to load.

    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        copy = Path(scratch)
        with (
            closing(sqlite3.connect(f"{(folder / FILE).resolve().as_uri()}?mode=ro", uri=True)) as live,
            closing(sqlite3.connect(copy / FILE)) as still,
        ):
            live.backup(still)
            still.execute("pragma journal_mode = delete")
        with Journal(copy) as journal:
            write_people(journal, read_register(folder))
            if journal.header["episodes"]:
                write_results(Results(journal), replace=True)
            export(journal, copy / "export", "csv", private=True)
        shutil.make_archive(str(target.with_suffix("")), "zip", copy)


if __name__ == "__main__":
    write_zip(*map(Path, sys.argv[1:3]))
