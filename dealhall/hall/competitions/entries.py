"""Decides which version of each member's bot counts, and freezes that at the deadline."""

import time
from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dealhall.hall.bots import latest_version
from dealhall.hall.home import Hall
from dealhall.hall.tables import (
    Bot,
    BotKind,
    Competition,
    CompetitionStatus,
    Entry,
    Ladder,
    User,
    Version,
    VersionStatus,
)

GRACE_SECONDS = 10  # For uploads that came in time to be unpacked.


class Entrant(NamedTuple):
    user: User
    bot: Bot
    version: Version | None  # The one that counts.
    reason: str  # Why none does. Only its author and the host may read it.
    bundle: str | None = None


def entrants_of(db: Session, competition: Competition) -> list[Entrant]:
    """Everybody who ever had a bot in it: as they were frozen, or else as they would be now."""
    frozen = db.execute(
        select(User, Bot, Version, Entry.reason, Entry.bundle)
        .select_from(Entry)
        .join(User, User.id == Entry.user_id)
        .join(Bot, Bot.id == Entry.bot_id)
        .outerjoin(Version, Version.id == Entry.version_id)
        .where(Entry.competition_id == competition.id)
        .order_by(User.name_key)
    ).all()
    if frozen or competition.status not in (CompetitionStatus.OPEN, CompetitionStatus.CANCELLED):
        return [Entrant(*row) for row in frozen]
    rows = db.execute(
        select(User, Bot, Version)
        .join(Bot, Bot.user_id == User.id)
        .outerjoin(Version, Version.id == Bot.version_id)
        .where(Bot.ladder_id == competition.ladder_id)
        .order_by(User.name_key)
    )
    bots = defaultdict[User, list[tuple[Bot, Version | None]]](list)
    for user, bot, version in rows:
        bots[user].append((bot, version))
    return [_entrant(db, user, *max(own, key=lambda one: _claim(one[0]))) for user, own in bots.items()]


def _claim(bot: Bot) -> tuple[bool, bool, int]:
    return bot.kind is BotKind.UPLOADED, not bot.retired, bot.id


def _entrant(db: Session, user: User, bot: Bot, version: Version | None) -> Entrant:
    if user.disabled:
        reason = "The account is disabled."
    elif bot.kind is not BotKind.UPLOADED:
        reason = "Nothing was uploaded, and a connected bot only practises."
    elif bot.retired:
        reason = "The bot was withdrawn."
    elif version:
        return Entrant(user, bot, version, "")
    elif (last := latest_version(db, bot)) and last.status is VersionStatus.FAILED:
        first_line = last.problem.strip().partition("\n")[0]  # The others may quote code.
        reason = f"No version passed its check. Version {last.number}: {first_line}"
    elif last and last.status is VersionStatus.READY:
        reason = "The files of its current version were deleted."
    else:
        reason = "No version has passed its check yet."
    return Entrant(user, bot, None, reason)


def unchecked(db: Session, competition: Competition) -> int:
    waiting = Bot.ladder_id == competition.ladder_id, ~Bot.retired, Version.status == VersionStatus.CHECKING
    query = select(func.count()).select_from(Version).join(Bot, Bot.id == Version.bot_id)
    return db.scalar(query.where(*waiting)) or 0


def freeze_those_due(hall: Hall) -> None:
    due = select(Competition).where(
        Competition.status == CompetitionStatus.OPEN, Competition.deadline < time.time()
    )
    with hall.reading() as db:
        if not db.scalar(due.limit(1)):
            return
    with hall.writing() as db:
        for competition in db.scalars(due).all():
            db.get_one(Ladder, competition.ladder_id).playing = False
            if time.time() > competition.deadline + GRACE_SECONDS and not unchecked(db, competition):
                _freeze(db, competition)


def _freeze(db: Session, competition: Competition) -> None:
    for user, bot, version, reason, _ in entrants_of(db, competition):
        counting = {"bot_id": bot.id, "version_id": version.id if version else None, "reason": reason}
        db.add(Entry(competition_id=competition.id, user_id=user.id, **counting))
    competition.status = CompetitionStatus.FROZEN
