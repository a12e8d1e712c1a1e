"""Opens a competition, once its cases have been read and its final has been shown to be playable."""

import os
import shutil
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import select

from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource
from dealhall.hall.competitions.design import ENTRIES, MOST_WHO_ALL_MEET, Part, Plan, study_tables
from dealhall.hall.home import Hall
from dealhall.hall.ladders import CaseDraft, built_in_cases, open_ladder, read_cases, why_unplayable
from dealhall.hall.ladders.uploaded_cases import cases_in
from dealhall.hall.tables import Competition
from dealhall.market.game import rules_half
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import manifests
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.trial import most_programs
from dealhall.study.agents import own_agents
from dealhall.study.authoring import authoring_of
from dealhall.study.entries import MOST_ENTRIES
from dealhall.study.field_design import check_design
from dealhall.study.loading import resolve_study
from dealhall.study.preflight import preflight

MOST_CASES = 50
FOLDER = "competitions"  # In the hall's, with a folder for each.
CASES = "cases"  # In that, for those uploaded.
_ABANDONED_SECONDS = 3600


class Choices(NamedTuple):
    """What a host may choose among, in one game."""

    built_in: list[str]
    house: list[str]
    takes_files: bool
    round_robin: bool


class Request(BaseModel):
    """What a host has asked for."""

    host: int
    title: str
    description: str
    deadline: float
    zone: str
    plan: Plan  # Its parts have no cases yet.
    expected: int  # Entrants.
    practice: bool


@cache
def games() -> dict[str, Choices]:
    """Those that can be played here."""
    found = {}
    for game in (game for game in manifests() if not why_unplayable(game)):
        built_in, house = built_in_cases(game), own_agents(public_half(game))
        found[game] = Choices(built_in or [], house, built_in is not None, rules_half(game).round_robin)
    return found


def open_competition(hall: Hall, place: str, asked: dict[str, Any]) -> int:
    """A job. `place` is a folder under the hall's, with any uploaded cases. `asked` is a `Request`."""
    (folder := hall.folder / place).mkdir(parents=True, exist_ok=True)
    plan = (request := Request(**asked)).plan
    if not plan.parts:
        raise UserError("Choose a case, or upload one.")
    for_practice = [
        case for part in plan.parts for case in _read(hall, plan, part, folder) if not part.hidden
    ]
    _check_cases(plan)
    _try_design(hall, plan, folder)
    room = _room(plan, request.expected)
    for_practice = for_practice or read_cases(plan.game, {}, folder)
    given = request.model_dump(include={"title", "description", "deadline", "zone", "plan"})
    with hall.writing() as db:
        ladder = open_ladder(db, plan.game, for_practice, public=False)
        ladder.playing = request.practice
        own = {"host_id": request.host, "ladder_id": ladder.id, "folder": place, "most_entrants": room}
        db.add(competition := Competition(**given, **own))
    return competition.id


def discard(hall: Hall, place: str) -> None:
    """Unless its competition was opened after all."""
    with hall.reading() as db:
        if not db.scalar(select(Competition.id).filter_by(folder=place)):
            shutil.rmtree(hall.folder / place, ignore_errors=True)


def discard_abandoned(hall: Hall) -> None:
    """The cases of any that was being set up when the hall was killed."""
    for folder in hall.folder.glob(f"{FOLDER}/*"):
        if folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
            discard(hall, f"{FOLDER}/{folder.name}")


def _read(hall: Hall, plan: Plan, part: Part, folder: Path) -> list[CaseDraft]:
    """It fills the part in."""
    if part.scenarios and part.scenarios.startswith(f"{CASES}/"):
        try:
            cases = [CaseDraft(**one) for one in cases_in(hall, plan.game, str(folder / part.scenarios), {})]
        except UserError as mistake:
            raise UserError(f"{part.name} cannot be played. {mistake}") from None
    else:
        cases = read_cases(plan.game, {"scenarios": part.scenarios} if part.scenarios else {}, folder)
    part.cases, part.episodes = {case.name: case.seats for case in cases}, cases[0].episodes
    part.name = cases[0].name.lstrip("=+-@ ")[:70].strip() or "case"
    return cases


def _check_cases(plan: Plan) -> None:
    names = Counter(name.casefold() for part in plan.parts for name in part.cases)
    if names.total() > MOST_CASES:
        raise UserError(f"A competition may have {MOST_CASES} cases, and these are {names.total():,}.")
    for name in (name for name, count in names.items() if count > 1):
        raise UserError(f"Two cases are called {name!r}. Rename one, or leave it out.")


def _try_design(hall: Hall, plan: Plan, folder: Path) -> None:
    """With two entrants, who are never started."""
    with tempfile.TemporaryDirectory(dir=folder) as entries:
        for name in ("(first)", "(second)"):
            Path(entries, f"{name}.py").write_text(authoring_of(plan.game).starter_text("agent.py"), "utf-8")
        tables: dict[str, Any] = study_tables(plan, 2, "", 2**52)
        next(one for one in tables["agents"] if one.get("entries") == ENTRIES)["entries"] = entries
        try:
            study = resolve_study(ArgumentSource(Path("final"), tables), folder).study
            check_design(study)
            preflight(study)
            HostOptions(trusted=hall.settings.trusted or bool(hall.settings.cluster)).check(study)
        except UserError as mistake:
            words = str(mistake).replace(f"{folder}{os.sep}", "")
            raise UserError(f"The final could not be played. {words}") from None


def _room(plan: Plan, expected: int) -> int:
    """For how many entrants."""
    house, meeting = len(plan.house), MOST_WHO_ALL_MEET - len(plan.house)
    limits = {
        MOST_ENTRIES: "That is the most for any final.",
        most_programs() // plan.roles_played - house: (
            "Each role of each bot is a process, and this machine has memory for no more."
        ),
    }
    if plan.all_must_meet:
        limits[meeting] = "For more, have either drawn cases or fixed ones, and not both."
    if (room := min(limits)) < max(expected, 2):
        raise UserError(f"This final has room for {max(room, 0):,} entrants. {limits[room]}")
    return room
