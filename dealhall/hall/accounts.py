"""Accounts, their passwords, and the links and cookies that sign them in."""

import secrets
import time
import unicodedata

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from dealhall.broker.session import token_hash
from dealhall.hall.tables import Link, SignIn, User, UserKind

SIGN_IN_SECONDS = 30 * 86_400
OWNER_LINK_SECONDS = 3600


def name_key(name: str) -> str:
    """Two names with one key would be taken for each other."""
    return unicodedata.normalize("NFKC", name).casefold()


def owner_link(db: Session) -> str:
    """The secret of a link that signs the owner in once. Earlier ones stop working."""
    if not (owner := db.scalar(select(User).where(User.kind == UserKind.OWNER))):
        db.add(owner := User(name="owner", name_key="owner", kind=UserKind.OWNER))
        db.flush()
    db.execute(delete(Link).where(Link.user_id == owner.id))
    secret = secrets.token_urlsafe(24)
    db.add(
        Link(hash=token_hash(secret), user_id=owner.id, uses_left=1, expires=time.time() + OWNER_LINK_SECONDS)
    )
    return secret


def sign_in(db: Session, user: User) -> str:
    """The secret for a browser's cookie."""
    secret = secrets.token_urlsafe(24)
    db.add(SignIn(hash=token_hash(secret), user_id=user.id, expires=time.time() + SIGN_IN_SECONDS))
    return secret


def signed_in(db: Session, secret: str) -> User | None:
    valid = SignIn.hash == token_hash(secret), SignIn.expires > time.time(), ~User.disabled
    return db.scalar(select(User).join(SignIn).where(*valid))
