"""Enters games in the database. The journal says whether one was finished, and it is counted just once."""

import shutil
import traceback
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from dealhall.analysis.bundles.masking import Mask
from dealhall.analysis.luck import luck_of
from dealhall.analysis.parts import part_of
from dealhall.hall.home import Hall
from dealhall.hall.play.findings import Found, count_findings, read_findings
from dealhall.hall.play.matchmaking import Pairing
from dealhall.hall.tables import Game, GameStatus, Seat, Tally, Trouble
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import Incident, incidents, outcomes
from dealhall.journal.store import Damaged, Journal, prepare_folder
from dealhall.protocol.games import public_half
from dealhall.runtime.folder import is_finished

_LEAVING = ("absent", "expelled", "gave_up", "never_joined")  # Kinds of incident.


class Result(NamedTuple):
    score: float  # On the game's own scale if it has one, and otherwise the mean payoff.
    stake: float
    matched: float
    left: bool
    incidents: list[Incident]


def begin_game(hall: Hall, pairing: Pairing) -> int:
    with hall.writing() as db:
        db.add(game := Game(ladder_id=pairing.seats[0][0].ladder, case_id=pairing.case))
        db.flush()
        db.add_all(
            Seat(game_id=game.id, version_id=p.version, agent=p.name, role=role) for p, role in pairing.seats
        )
    return game.id


def games_in_play(hall: Hall) -> list[int]:
    with hall.reading() as db:
        return list(db.scalars(select(Game.id).filter_by(status=GameStatus.PLAYING)))


def end_game(hall: Hall, number: int) -> None:
    """Count it if its journal is finished, and otherwise void it. Doing so again changes nothing."""
    with hall.reading() as db:
        if db.get_one(Game, number).status is not GameStatus.PLAYING:
            return
    results, findings = _read(folder := hall.game_folder(number))
    if not results:
        shutil.rmtree(folder, ignore_errors=True)
    size = _size(folder)
    with hall.writing() as db:
        if (game := db.get_one(Game, number)).status is not GameStatus.PLAYING:
            return
        game.status, game.bytes = GameStatus.FINISHED if results else GameStatus.VOID, size
        seats = db.scalars(select(Seat).filter_by(game_id=number)).all() if results else []
        for seat, opponent in zip(seats, reversed(seats), strict=True):
            _count(db, game, seat, opponent, results[seat.agent])
            if findings is not None:
                count_findings(db, seat, findings)


def _read(folder: Path) -> tuple[dict[str, Result], list[Found] | None]:
    try:
        if not is_finished(folder):
            return {}, None
        prepare_folder(folder)
        with Journal(folder) as journal:
            return read_results(journal), _findings(journal)
    except Damaged:  # Trying again would never mend it.
        traceback.print_exc()
        return {}, None


def _findings(journal: Journal) -> list[Found] | None:
    """A fault in the analysis leaves the game unexamined, and it still counts."""
    try:
        return read_findings(journal)
    except Exception:
        traceback.print_exc()
        return None


def read_results(journal: Journal) -> dict[str, Result]:
    """By agent. Empty if every episode was void."""
    study, found = journal.header.study, {}
    scale, luck, mask = part_of(study.game, "scale"), luck_of(study), Mask(study.agents)
    unit = 10 ** public_half(study.game).decimals
    played = [one for one in outcomes(journal) if one.payoff is not None]
    openings = {entry.episode: entry.body for entry in journal.of_kind(Kind.BRIEF)}
    briefs = {(n, e["seat"]): e for n, events in openings.items() for e in events if e["type"] == "brief"}
    all_incidents = incidents(journal)
    for agent in {one.agent for one in played}:
        own = [one for one in played if one.agent == agent]
        had = [one._replace(detail=mask(one.detail)) for one in all_incidents if one.agent == agent]
        scores = []
        for one in own:
            low, high = scale.span(briefs[one.episode, one.seat]) if scale else (0, unit)
            score = (one.payoff - low) / (high - low) if high > low else 0.5
            # As in a study, making no move at all earns nothing that others won for it.
            scores.append(min(score, 0) if one.defaults and not one.moves else score)
        left = any(one.kind in _LEAVING for one in had)
        stakes = [luck.stakes(openings[one.episode]).get(one.seat, 0) / unit if luck else 0 for one in own]
        score = min(fmean(scores), 0) if left else fmean(scores)
        found[agent] = Result(score, fmean(stakes), fmean(bool(one.matched) for one in own), left, had)
    return found


def _count(db: Session, game: Game, seat: Seat, opponent: Seat, result: Result) -> None:
    score, stake, seat.matched, seat.left, had = result
    seat.score = score
    key = {"version_id": seat.version_id, "opponent_id": opponent.version_id, "case_id": game.case_id}
    roles = {"role": seat.role, "opponent_role": opponent.role}
    sums = {"games": 1, "matched": result.matched, "score": score, "score_squared": score**2}
    sums |= {"stake": stake, "stake_squared": stake**2, "stake_by_score": stake * score}
    if tally := db.get(Tally, {**key, **roles}):
        for name, more in sums.items():
            setattr(tally, name, getattr(tally, name) + more)
    else:
        db.add(Tally(**key, **roles, **sums))
    for one in had:
        db.add(
            Trouble(
                version_id=seat.version_id, game_id=game.id, kind=one.kind, times=one.times, detail=one.detail
            )
        )


def _size(folder: Path) -> int:
    return (
        sum(512 * path.lstat().st_blocks for path in (folder, *folder.rglob("*"))) if folder.exists() else 0
    )
