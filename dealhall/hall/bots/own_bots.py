"""What an author may do with their bots, and within which limits. Each change asks inside its transaction."""

import time
from collections.abc import Sequence
from typing import IO, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.hall.bots import add_bot, add_version, free_name, new_token, uploads
from dealhall.hall.home import Hall
from dealhall.hall.ladders.access import is_over, why_closed
from dealhall.hall.tables import Bot, BotKind, Ladder, User, Version, VersionStatus
from dealhall.market.game import rules_half
from dealhall.study.authoring import authoring_of

MOST_BOTS = 10  # Of one user on the public ladders, without those that are retired.
VERSIONS_A_DAY = 50  # Of one user on one ladder.
STORED_BYTES = 300 * 2**20  # Of one user.


class Sent(NamedTuple):
    file: IO[bytes]
    name: str
    arrived: float


def roles_to_choose(ladder: Ladder) -> list[str]:
    """Empty where a bot plays every role: they are alike, or are each case's sides, or a final wants all."""
    roles = authoring_of(ladder.game).roles_for(None)
    return roles if ladder.public and len(roles) > 1 and not rules_half(ladder.game).round_robin else []


def connect_bot(hall: Hall, user: User, ladder: Ladder, name: str, roles: Sequence[str]) -> tuple[Bot, str]:
    """The new bot, and its token."""
    roles = _chosen(ladder, roles)
    with hall.writing() as db:
        _check_open(db, user, ladder.id, BotKind.CONNECTED, new_bot=True)
        _check_versions(db, user, ladder.id)
        bot = add_bot(db, ladder, user, name, BotKind.CONNECTED, roles)
        return bot, new_token(bot)


def upload_bot(hall: Hall, user: User, ladder: Ladder, name: str, roles: Sequence[str], sent: Sent) -> Bot:
    roles = _chosen(ladder, roles)
    with hall.reading() as db:  # So that nothing is unpacked in vain.
        _check_upload(db, user, ladder.id, sent, 0, new_bot=True)
        name = free_name(db, ladder, name)
    with uploads.stored(hall, sent.file, sent.name, name) as (upload, size), hall.writing() as db:
        _check_upload(db, user, ladder.id, sent, size, new_bot=True)
        bot = add_bot(db, ladder, user, name, BotKind.UPLOADED, roles)
        add_version(db, bot, upload).bytes = size
    return bot


def upload_version(hall: Hall, user: User, bot: Bot, sent: Sent) -> None:
    with hall.reading() as db:
        _check_upload(db, user, bot.ladder_id, sent, 0, new_bot=False)
    with uploads.stored(hall, sent.file, sent.name, bot.name) as (upload, size), hall.writing() as db:
        _check_upload(db, user, bot.ladder_id, sent, size, new_bot=False)
        _check_not_retired(db.get_one(Bot, bot.id))
        add_version(db, bot, upload).bytes = size


def start_version(db: Session, user: User, bot: Bot) -> None:
    """Of a connected bot, whose code the hall cannot see change."""
    _check_not_retired(bot)
    _check_open(db, user, bot.ladder_id, bot.kind)
    _check_versions(db, user, bot.ladder_id)
    add_version(db, bot)


def replace_token(db: Session, user: User, bot: Bot) -> str:
    _check_not_retired(bot)
    _check_open(db, user, bot.ladder_id, bot.kind)
    return new_token(bot)


def go_back(db: Session, user: User, bot: Bot, version: Version) -> None:
    _check_not_retired(bot)
    _check_open(db, user, bot.ladder_id, bot.kind)
    if version.status is not VersionStatus.READY or not version.upload:
        raise UserError("Only a version that has passed its check, and still has its files, can play.")
    bot.version_id = version.id


def version_in_use(db: Session, bot: Bot) -> int | None:
    """Its current one, while that may yet play."""
    return None if bot.retired or is_over(db, db.get_one(Ladder, bot.ladder_id)) else bot.version_id


def delete_files(hall: Hall, db: Session, bot: Bot, version: Version) -> None:
    """It changes nothing that plays, so a closed ladder allows it."""
    if version.id == version_in_use(db, bot) or version.status is VersionStatus.CHECKING:
        raise UserError(f"Version {version.number} is in use, so its files must stay.")
    if version.upload:
        uploads.release(hall, version.upload)
    version.upload, version.bytes = None, 0


def set_retired(db: Session, user: User, bot: Bot, retired: bool) -> None:
    if bot.retired != retired:
        _check_open(db, user, bot.ladder_id, bot.kind, new_bot=not retired)
        bot.retired = retired
        if bot.kind is BotKind.UPLOADED and bot.version_id and not db.get_one(Version, bot.version_id).upload:
            bot.version_id = None  # Its files were deleted while it was retired.


def stored_bytes(db: Session, user: User) -> int:
    return int(db.scalar(select(func.sum(Version.bytes)).join(Bot).where(Bot.user_id == user.id)) or 0)


def why_not(
    db: Session, user: User, ladder: Ladder, kind: BotKind, *, new_bot: bool, arrived: float | None = None
) -> str | None:
    if why := why_closed(db, user, ladder, new_bot=new_bot, kind=kind, arrived=arrived):
        return why
    own = select(func.count(Bot.id)).join(Ladder).where(Bot.user_id == user.id, ~Bot.retired, Ladder.public)
    if new_bot and ladder.public and (db.scalar(own) or 0) >= MOST_BOTS:
        return f"You may have {MOST_BOTS} bots on the public ladders. Retire one first."
    return None


def _chosen(ladder: Ladder, roles: Sequence[str]) -> list[str]:
    if not (offered := roles_to_choose(ladder)):
        return []
    if not roles or set(roles) - set(offered):
        raise UserError(f"Choose one or more roles from: {', '.join(offered)}.")
    return [] if set(roles) == set(offered) else [role for role in offered if role in roles]


def _check_open(
    db: Session,
    user: User,
    ladder: int,
    kind: BotKind,
    *,
    new_bot: bool = False,
    arrived: float | None = None,
) -> None:
    if why := why_not(db, user, db.get_one(Ladder, ladder), kind, new_bot=new_bot, arrived=arrived):
        raise UserError(why)


def _check_not_retired(bot: Bot) -> None:
    if bot.retired:
        raise UserError(f"{bot.name} is retired. Bring it back first.")


def _check_versions(db: Session, user: User, ladder: int) -> None:
    recent = Bot.user_id == user.id, Bot.ladder_id == ladder, Version.created > time.time() - 86_400
    if (db.scalar(select(func.count(Version.id)).join(Bot).where(*recent)) or 0) >= VERSIONS_A_DAY:
        raise UserError(f"You may add {VERSIONS_A_DAY} versions to a ladder in 24 hours. Try again later.")


def _check_upload(db: Session, user: User, ladder: int, sent: Sent, size: int, *, new_bot: bool) -> None:
    _check_open(db, user, ladder, BotKind.UPLOADED, new_bot=new_bot, arrived=sent.arrived)
    _check_versions(db, user, ladder)
    if stored_bytes(db, user) + size > STORED_BYTES:
        raise UserError(
            f"Your uploads may take {STORED_BYTES // 2**20} MiB together. Delete some old versions first, or "
            "those of bots that are retired or whose competition is over."
        )
