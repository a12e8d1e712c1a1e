"""Who may see a ladder, and who may enter it."""

from sqlalchemy.orm import Session

from dealhall.hall.tables import Ladder, User


def may_see(db: Session, user: User | None, ladder: Ladder) -> bool:
    """Its ratings, its bots' pages and its finished games."""
    return ladder.public or user is not None


def why_closed(db: Session, user: User, ladder: Ladder, *, new_bot: bool) -> str | None:
    """Why this user may not add a bot, or else a version, now. Ask inside the transaction that adds it."""
    return None if ladder.playing else "This ladder is closed."


def title_of(db: Session, ladder: Ladder) -> str:
    return ladder.game


def path_of(db: Session, ladder: Ladder) -> str:
    """Of the page that tells what it is."""
    return f"/ladders/{ladder.id}"
