"""Accounts, and the browsers that are signed in to them."""

import secrets
import time
import unicodedata

from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.broker.session import token_hash
from dealhall.hall.tables import Link, SignIn, User, UserKind

SIGN_IN_SECONDS = 30 * 86_400
OWNER_LINK_SECONDS = 3600
MOST_SIGN_INS = 100


def name_key(name: str) -> str:
    """Two names with one key would be taken for each other."""
    return unicodedata.normalize("NFKC", name).casefold()


def add_link(db: Session, seconds: float, **fields: object) -> str:
    """Return its secret, which is not kept."""
    secret = secrets.token_urlsafe(24)
    db.add(Link(hash=token_hash(secret), expires=time.time() + seconds, **fields))
    return secret


def owner_link(db: Session) -> str:
    """The secret of a link that signs the owner in once. Earlier ones stop working."""
    if not (owner := db.scalar(select(User).where(User.kind == UserKind.OWNER))):
        db.add(owner := User(name="owner", name_key="owner", kind=UserKind.OWNER))
        db.flush()
    db.execute(delete(Link).where(Link.user_id == owner.id))
    return add_link(db, OWNER_LINK_SECONDS, user_id=owner.id)


def owner_has_password(db: Session) -> bool:
    return bool(db.scalar(select(User.password_hash).where(User.kind == UserKind.OWNER)))


def sign_in(db: Session, user: User) -> str:
    """The secret for a browser's cookie. The oldest of too many browsers is signed out."""
    newest = select(SignIn.hash).filter_by(user_id=user.id).order_by(SignIn.expires.desc())
    db.execute(delete(SignIn).where(SignIn.hash.in_(newest.offset(MOST_SIGN_INS - 1))))
    secret = secrets.token_urlsafe(24)
    db.add(SignIn(hash=token_hash(secret), user_id=user.id, expires=time.time() + SIGN_IN_SECONDS))
    return secret


def signed_in(db: Session, secret: str) -> User | None:
    valid = SignIn.hash == token_hash(secret), SignIn.expires > time.time(), ~User.disabled
    return db.scalar(select(User).join(SignIn).where(*valid))


def sign_out(db: Session, secret: str) -> None:
    db.execute(delete(SignIn).filter_by(hash=token_hash(secret)))


def set_password(db: Session, user: User, password_hash: str) -> None:
    """Every other way into the account ends."""
    user.password_hash = password_hash
    _shut_out(db, user)


def set_kind(db: Session, user: User, kind: UserKind) -> None:
    if UserKind.OWNER in (user.kind, kind):
        raise UserError("A hall has one owner, who stays so.")
    user.kind = kind
    if kind is UserKind.ENTRANT:
        _revoke_invitations(db, user)


def set_disabled(db: Session, user: User, *, disabled: bool) -> None:
    """The ladders leave out the bots of a disabled account."""
    if user.kind is UserKind.OWNER:
        raise UserError("The owner's account cannot be disabled.")
    user.disabled = disabled
    if disabled:
        _shut_out(db, user)
        _revoke_invitations(db, user)


def forget_expired(db: Session) -> None:
    """A password link that was used stays, since its account is told of it."""
    now = time.time()
    db.execute(delete(SignIn).where(SignIn.expires <= now))
    db.execute(delete(Link).where(Link.expires <= now, or_(Link.user_id.is_(None), Link.uses == 0)))


def _shut_out(db: Session, user: User) -> None:
    db.execute(delete(SignIn).filter_by(user_id=user.id))
    db.execute(delete(Link).filter_by(user_id=user.id, uses=0))


def _revoke_invitations(db: Session, user: User) -> None:
    db.execute(update(Link).filter_by(made_by=user.id).values(expires=0))
