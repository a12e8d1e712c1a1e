"""Bots, their tokens and their versions."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.broker.session import token_hash
from dealhall.hall.accounts import name_key
from dealhall.hall.tables import Bot, BotKind, Ladder, User, Version, VersionStatus
from dealhall.journal.outcomes import IDLE
from dealhall.journal.plan import STAND_IN
from dealhall.protocol import REFEREE
from dealhall.runtime.keys import new_secret
from dealhall.study.entry_code import is_litter

_RESERVED = (STAND_IN, IDLE, REFEREE, "people")


def free_name(db: Session, ladder: Ladder, name: str) -> str:
    """As it will be kept. It is also the name of a folder, and of an agent in journals."""
    name = unicodedata.normalize("NFC", name.strip())
    if not re.fullmatch(r"[^\W_][\w .-]{0,39}", name):
        raise UserError(
            "A bot's name has 1 to 40 letters, digits, spaces and . _ -, and starts with a letter or a digit."
        )
    key = name_key(name)
    if is_litter(Path(name)):
        raise UserError(f"A bot cannot be called {name!r}.")
    if key in _RESERVED or db.scalar(select(Bot.id).filter_by(ladder_id=ladder.id, name_key=key)):
        raise UserError(f"The name {name!r} is taken on this ladder.")
    return name


def add_bot(
    db: Session, ladder: Ladder, user: User, name: str, kind: BotKind, roles: Sequence[str] = ()
) -> Bot:
    key = name_key(name := free_name(db, ladder, name))
    db.add(
        bot := Bot(
            ladder_id=ladder.id, user_id=user.id, name=name, name_key=key, kind=kind, roles=list(roles)
        )
    )
    db.flush()
    if kind is BotKind.CONNECTED:
        add_version(db, bot)
    return bot


def add_version(db: Session, bot: Bot, upload: str | None = None) -> Version:
    """An upload plays once it has been checked, and any other version at once."""
    number = 1 + (db.scalar(select(func.max(Version.number)).filter_by(bot_id=bot.id)) or 0)
    status = VersionStatus.CHECKING if upload else VersionStatus.READY
    db.add(version := Version(bot_id=bot.id, number=number, status=status, upload=upload))
    db.flush()
    if not upload:
        bot.version_id = version.id
    return version


def latest_version(db: Session, bot: Bot) -> Version | None:
    return db.scalar(select(Version).filter_by(bot_id=bot.id).order_by(Version.number.desc()).limit(1))


def new_token(bot: Bot) -> str:
    """Any earlier one stops working."""
    bot.token_hash = token_hash(token := new_secret())
    return token
