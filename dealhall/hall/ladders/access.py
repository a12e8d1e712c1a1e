"""Who may see a ladder, and who may enter it."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dealhall.hall.tables import Bot, BotKind, Competition, CompetitionStatus, Ladder, User


def may_see(user: User | None, ladder: Ladder) -> bool:
    """Its ratings, its bots' pages and its finished games."""
    return ladder.public or user is not None


def why_closed(
    db: Session,
    user: User,
    ladder: Ladder,
    *,
    new_bot: bool,
    kind: BotKind = BotKind.UPLOADED,
    arrived: float | None = None,
) -> str | None:
    """Why this user may not add a bot, or else a version, now. Ask inside the transaction that adds it.

    A deadline is judged by when the upload `arrived`, however long it then took to unpack.
    """
    if not (competition := _competition_of(db, ladder)):
        return None if ladder.playing else "This ladder is closed."
    if competition.status is CompetitionStatus.CANCELLED:
        return "This competition was cancelled."
    if not competition.is_open(arrived):
        return "This competition's deadline has passed."
    if kind is BotKind.CONNECTED and not ladder.playing:
        return "This competition has no practice games, and its final takes only uploads."
    if not new_bot:
        return None
    alike = Bot.ladder_id == ladder.id, Bot.kind == kind, ~Bot.retired
    if name := db.scalar(select(Bot.name).where(*alike, Bot.user_id == user.id)):
        if kind is BotKind.CONNECTED:
            return f"You may practise with one connected bot, and have {name} already."
        return f"You may enter one bot, and have entered {name}. Upload a new version of that."
    entered = db.scalar(select(func.count()).select_from(Bot).where(*alike)) or 0
    if kind is BotKind.UPLOADED and entered >= competition.most_entrants:
        return f"This competition is full: its final has room for {competition.most_entrants:,} entrants."
    return None


def is_over(db: Session, ladder: Ladder) -> bool:
    """None of its bots will play again."""
    competition = _competition_of(db, ladder)
    return bool(competition and competition.is_over())


def title_of(db: Session, ladder: Ladder) -> str:
    competition = _competition_of(db, ladder)
    return competition.title if competition else ladder.game


def path_of(db: Session, ladder: Ladder) -> str:
    """Of the page that tells what it is."""
    competition = _competition_of(db, ladder)
    return f"/competitions/{competition.id}" if competition else f"/ladders/{ladder.id}"


def _competition_of(db: Session, ladder: Ladder) -> Competition | None:
    return None if ladder.public else db.scalar(select(Competition).filter_by(ladder_id=ladder.id))
