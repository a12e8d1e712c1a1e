"""What a competition's host may do to it."""

import time

from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.hall.tables import Competition, CompetitionStatus, Ladder, User, UserKind


def hosts(user: User | None, competition: Competition) -> bool:
    """Only the host may know the hidden cases before the end, or read the entrants' errors."""
    return bool(user and user.id == competition.host_id and user.kind is not UserKind.ENTRANT)


def manages(user: User | None, competition: Competition) -> bool:
    return hosts(user, competition) or bool(user and user.kind is UserKind.OWNER)


def move_deadline(competition: Competition, deadline: float, zone: str) -> None:
    _check_open(competition)
    competition.deadline, competition.zone = deadline, zone


def close_now(competition: Competition) -> None:
    _check_open(competition)
    competition.deadline = time.time()


def cancel(db: Session, competition: Competition) -> None:
    if competition.status is CompetitionStatus.FINISHED:
        raise UserError("This competition is over, and its results stand.")
    competition.status = CompetitionStatus.CANCELLED
    db.get_one(Ladder, competition.ladder_id).playing = False


def try_again(competition: Competition) -> None:
    """It goes on from where it stopped, with the same entries and seed."""
    if competition.status is not CompetitionStatus.FAILED:
        raise UserError("Only a final that has failed can be tried again.")
    competition.status, competition.problem, competition.deaths = CompetitionStatus.FROZEN, "", 0


def _check_open(competition: Competition) -> None:
    if not competition.is_open():
        raise UserError("This competition is no longer open.")
