"""Users' names: one short line each, and no two that look alike."""

import unicodedata

# Reading its table holds every thread up, so that is done before the hall opens.
import confusable_homoglyphs.confusables  # noqa: F401
from sqlalchemy import select
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.hall.accounts import name_key
from dealhall.hall.tables import User, UserKind
from dealhall.hall.tables.accounts import NameOutline
from dealhall.hosted.participant_ids import looks_like, outlines, plain_id

LONGEST_NAME = 40
_LOOKED_AT = 400  # Normalising a long text can take seconds.
_ONLY_THE_OWNERS = ("owner", "house", "dealhall")


def one_line(text: str) -> str:
    """Without the stray spaces and unseen marks that come with pasting."""
    seen = "".join(c for c in text[:_LOOKED_AT] if unicodedata.category(c) != "Cf")
    return " ".join(unicodedata.normalize("NFC", seen).split())


def user_named(db: Session, typed: str) -> User | None:
    return db.scalar(select(User).filter_by(name_key=name_key(one_line(typed))))


def free_name(db: Session, typed: str, kind: UserKind) -> str:
    """As it would be kept. Its first character keeps it from being a formula in a grade sheet."""
    name = one_line(typed)
    if not (len(name) <= LONGEST_NAME and name.isprintable() and name[:1].isalnum() and plain_id(name[0])):
        raise UserError(f"A name has 1 to {LONGEST_NAME} characters, and starts with a letter or a digit.")
    same = user_named(db, name)
    if kind is UserKind.OWNER:
        taken = bool(same and same.kind is not kind)
    else:
        taken = bool(same) or any(looks_like(name, word) for word in _ONLY_THE_OWNERS)
    if taken or db.scalar(select(NameOutline).where(NameOutline.outline.in_(outlines(name)))):
        raise UserError(f"The name {name!r} is taken, or looks like one that is. Choose another.")
    return name


def give_name(db: Session, user: User, typed: str) -> None:
    """To a new user, who is added, or to the owner at the first visit."""
    name = free_name(db, typed, user.kind)
    user.name, user.name_key = name, name_key(name)
    db.add(user)
    db.flush()
    db.add_all(NameOutline(outline=outline, user_id=user.id) for outline in outlines(name))
