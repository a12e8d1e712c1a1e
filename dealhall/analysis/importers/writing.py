"""Writes a corpus as a run: a journal with one block for each dialogue, and a list of what was skipped."""

import csv
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from dealhall.analysis.csv_cells import as_text
from dealhall.analysis.files import RESULT_FILES
from dealhall.analysis.importers.corpus import Corpus, Dialogue, storable
from dealhall.base.errors import UserError
from dealhall.base.files import atomic_text
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.header import Header, Versions
from dealhall.journal.plan import Place, Plan
from dealhall.journal.settings import HubSettings, StatisticsSettings
from dealhall.journal.store import FILE, CannotWrite, Writer
from dealhall.protocol.talk import SPEAKER, Talk

SKIPPED = "skipped.csv"
_AT_ONCE = 500  # Dialogues in a commit.


def check_free(folder: Path) -> None:
    if found := [name for name in (FILE, SKIPPED, *RESULT_FILES) if os.path.lexists(folder / name)]:
        raise UserError(f"{folder} holds a {found[0]} that would be overwritten. Name another with --out.")


def write_run(corpus: Corpus, folder: Path, form: str, origin: str) -> None:
    """The journal appears whole, or not at all."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".import-", dir=folder) as drafts:
            _write_journal(corpus, Path(drafts, FILE), form, storable(origin))
            check_free(folder)
            Path(drafts, FILE).rename(folder / FILE)
        if corpus.skipped:
            with atomic_text(folder / SKIPPED) as file:
                rows = [("place", "reason", "excerpt"), *(map(as_text, one) for one in corpus.skipped)]
                csv.writer(file, lineterminator="\n").writerows(rows)
    except (OSError, CannotWrite) as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else getattr(error, "strerror", error)
        raise UserError(
            f"Cannot use {folder} as the run's folder: {cause}. Name another with --out."
        ) from None


def _write_journal(corpus: Corpus, path: Path, form: str, origin: str) -> None:
    agents = dict.fromkeys(one.agents.get(seat, seat) for one in corpus.dialogues for seat in one.facts)
    roster = {agent: position for position, agent in enumerate(agents)}
    Writer.create(path, _header(corpus, form, origin, list(roster)))
    writer = Writer(path)
    try:
        for start in range(0, len(corpus.dialogues), _AT_ONCE):
            batch = enumerate(corpus.dialogues[start : start + _AT_ONCE], start=start + 1)
            writer.append([entry for number, one in batch for entry in _entries(one, number, form, roster)])
        writer.append([Entry(Kind.FINISH, 0, {"episodes": len(corpus.dialogues)})])
    finally:
        writer.close()


def _header(corpus: Corpus, form: str, origin: str, speakers: list[str]) -> Header:
    condition = {
        "name": form,
        "blocks": len(corpus.dialogues),
        "episodes": 1,
        "lineups": 1,
        "seats": {SPEAKER: max(len(dialogue.facts) for dialogue in corpus.dialogues)},
        "roster": {SPEAKER: {speaker: {} for speaker in speakers}},
        "rules": {},
        "seed": 0,
        "after": None,
    }
    header = {
        "title": f"{origin} ({form})",
        "episodes": len(corpus.dialogues),
        "versions": Versions.present(rules=0),
        "imported": {
            "format": form,
            "file": origin,
            "skipped": [skipped._asdict() for skipped in corpus.skipped],
            "remarks": corpus.remarks,
        },
        "study": {
            "game": Talk.name,
            "seed": 0,
            "hub": HubSettings().model_dump(),
            "statistics": StatisticsSettings().model_dump(),
            "agents": [{"name": speaker, "role": SPEAKER} for speaker in speakers],
            "questions": [],
            "conditions": [condition],
        },
    }
    return Header.model_validate(header)


def _entries(dialogue: Dialogue, number: int, condition: str, roster: dict[str, int]) -> Iterator[Entry]:
    seats = list(dialogue.facts)
    agents = {seat: dialogue.agents.get(seat, seat) for seat in seats}
    places = tuple(Place(seat, SPEAKER, agent, roster[agent]) for seat, agent in agents.items())
    yield Entry(Kind.BLOCK, number, Plan(condition, number, number, 1, 0, {}, places).to_body())
    shared = {
        "role": SPEAKER,
        "turns": len(dialogue.moves),
        "rules": {},
        "tables": [{"table": 1, "seats": seats, "facts": {}}],
    }
    briefs = [
        {"type": "brief", "to": [seat], "seat": seat, **shared, "facts": {"you": seat, **facts}}
        for seat, facts in dialogue.facts.items()
    ]
    yield Entry(Kind.BRIEF, number, [*briefs, {"type": "truth", "to": [], "source": dialogue.source}])
    ends = [{"seat": s, "matched": dialogue.matched, "payoff": dialogue.payoffs.get(s)} for s in seats]
    results = [{"type": "result", "to": [end["seat"]], **end} for end in ends]
    yield from (Entry(Kind.TURN, number, [move]) for move in dialogue.moves[:-1])
    yield Entry(Kind.TURN, number, dialogue.moves[-1:] + results)
    moves = Counter(move["seat"] for move in dialogue.moves)
    conduct = dict.fromkeys(("defaults", "missed", "refused", "failed"), 0)
    yield Entry(
        Kind.OUTCOME,
        number,
        [end | {"moves": moves[s]} | conduct for s, end in zip(seats, ends, strict=True)],
    )
    yield Entry(Kind.CLOSE, number, None)
