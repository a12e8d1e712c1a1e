"""Opens ladders, with their cases and their house bots."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource
from dealhall.hall.accounts import name_key
from dealhall.hall.bots import add_version
from dealhall.hall.home import Hall
from dealhall.hall.tables import Bot, BotKind, Case, Ladder, Rating
from dealhall.market.game import rules_half
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import manifest_of, manifests, short_name
from dealhall.study.agents import own_agents
from dealhall.study.authoring import authoring_of
from dealhall.study.drafts import read_drafts
from dealhall.study.file_format import StudyTable
from dealhall.study.preflight import prepared

DRAWN = "drawn"  # The case in which each game draws its own.
MOST_CASES = 100  # On a ladder, or in an upload.
CASE_BYTES = 2**20  # Each game checks its case anew, and its journal holds it.
_LONGEST_NAME = 70
_MOST_EPISODES = 4


class CaseDraft(NamedTuple):
    name: str
    rules: dict[str, Any]
    seats: dict[str, int]
    episodes: int


def read_cases(game: str, rules: Mapping[str, Any], folder: Path) -> list[CaseDraft]:
    """The cases of a study with these [rules], whose scenario files are found from `folder`."""
    kind, authoring, source = rules_half(game), authoring_of(game), ArgumentSource(Path())
    unused = set(kind.rules_type.for_drawing if rules.get("scenarios") else ())
    usual = {key: value for key, value in authoring.rules.items() if key not in unused}
    top = StudyTable(game=game, rules=usual | dict(rules), agents=[{}])
    if len(drafts := read_drafts(source, top, kind, folder)[1]) > MOST_CASES:
        raise UserError(f"That makes {len(drafts):,} cases, and the limit is {MOST_CASES}.")
    cases = []
    for draft in drafts:
        # Each is played alone, and so may have other roles than it would beside the rest. Defaults are
        # written out, since a later release's must not change a case that has ratings.
        alone = draft.rules.model_dump(exclude={"roles", *unused})
        roles, (own,) = read_drafts(source, top.model_copy(update={"rules": alone}), kind, folder)
        name = draft.name if len(drafts) > 1 or draft.name != "main" else _name_of(rules)
        if sum((seats := authoring.seats_for(own.rules, roles)).values()) < 2:
            raise UserError(f"The case {name!r} has one seat, and bots are rated against each other.")
        episodes = 1 if kind.round_robin else min(authoring.episodes, _MOST_EPISODES)
        cases.append(CaseDraft(name, alone, seats, episodes))
    return cases


def _name_of(rules: Mapping[str, Any]) -> str:
    """Where the game does not name its cases, all of a file's scenarios are one case, called as it is."""
    if not (files := rules.get("scenarios")):
        return DRAWN
    file = files[0] if isinstance(files, list) and len(files) == 1 else files
    words = "".join(filter(str.isprintable, Path(file).stem)) if isinstance(file, str) else ""
    return words.lstrip("=+-@ ")[:_LONGEST_NAME].strip() or "cases"


def case_names(db: Session, ladder: int) -> dict[int, str]:
    """Of those that are played, by id."""
    rows = db.execute(select(Case.id, Case.name).filter_by(ladder_id=ladder, retired=False).order_by(Case.id))
    return dict(rows.all())


def add_cases(db: Session, ladder: int, cases: list[CaseDraft]) -> list[Case]:
    taken = set(map(name_key, case_names(db, ladder).values()))
    if (total := len(taken) + len(cases)) > MOST_CASES:
        raise UserError(f"That makes {total:,} cases, and a ladder may have {MOST_CASES}.")
    for case in cases:
        if (key := name_key(case.name)) in taken:
            raise UserError(
                f"This ladder has a case called {case.name!r} already. Give this one another name."
            )
        if len(json.dumps(case.rules)) > CASE_BYTES:
            raise UserError(f"The case {case.name!r} is over {CASE_BYTES // 2**20} MiB once it is read.")
        taken.add(key)
    db.add_all(rows := [Case(ladder_id=ladder, **case._asdict()) for case in cases])
    db.flush()
    return rows


def retire_case(db: Session, case: Case) -> None:
    """Its games keep their replays, under a name that leaves its own free for a mended case."""
    if len(case_names(db, case.ladder_id)) == 1:
        raise UserError("A ladder needs one case. Add another first.")
    case.retired, case.name = True, f"{case.name} (taken off, no. {case.id})"
    db.execute(delete(Rating).filter_by(ladder_id=case.ladder_id, case_id=case.id))


def open_ladder(db: Session, game: str, cases: list[CaseDraft], *, public: bool) -> Ladder:
    db.add(ladder := Ladder(game=game, public=public))
    db.flush()
    add_cases(db, ladder.id, cases)
    add_house_bots(db, ladder)
    return ladder


def add_house_bots(db: Session, ladder: Ladder) -> None:
    """Those that it lacks. One whose name an entrant has taken stays out."""
    taken = set(db.scalars(select(Bot.name_key).filter_by(ladder_id=ladder.id)))
    for use in own_agents(public_half(ladder.game)):
        if (key := name_key(name := short_name(use))) not in taken:
            roles = list(kind.roles) if (kind := prepared(use)) else []
            db.add(
                bot := Bot(
                    ladder_id=ladder.id, name=name, name_key=key, kind=BotKind.HOUSE, use=use, roles=roles
                )
            )
            db.flush()
            add_version(db, bot)


def why_unplayable(game: str) -> str | None:
    public = public_half(game)
    try:
        if public.referee and (referee := prepared(public.referee)):
            referee.preflight({})
    except UserError as lack:
        return str(lack)
    return None if own_agents(public) else "It has no agents of its own."


def open_public_ladders(hall: Hall) -> list[str]:
    """One for each game that can be played here. Return a note on each that cannot."""
    wanted = [authoring_of(word).game for word in hall.settings.games]
    lacks = {game: why_unplayable(game) for game in wanted or manifests()}
    notes = [f"There is no {game} ladder. {lack}" for game, lack in lacks.items() if lack]
    if wanted and notes:
        raise UserError(notes[0])
    games = [game for game, lack in lacks.items() if not lack]
    with hall.writing() as db:
        ladders = {one.game: one for one in db.scalars(select(Ladder).where(Ladder.public))}
        for game, ladder in ladders.items():
            ladder.playing = game in games
        for game in games:
            if game in ladders:
                add_house_bots(db, ladders[game])
            else:
                open_ladder(db, game, _first_cases(game), public=True)
    return notes


def built_in_cases(game: str) -> list[str] | None:
    """None if the game has no cases at all."""
    manifest = manifest_of(game)
    return list(manifest.load(manifest.scenarios).built_in) if manifest.scenarios else None


def _first_cases(game: str) -> list[CaseDraft]:
    all_rules = [{}, *({"scenarios": f"{game}.{name}"} for name in built_in_cases(game) or ())]
    return [case for rules in all_rules for case in read_cases(game, rules, manifest_of(game).folder)]
