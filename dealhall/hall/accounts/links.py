"""The links that invite people, and those that let somebody set a new password."""

import time
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, delete, func, or_, select
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.broker.session import token_hash
from dealhall.hall.accounts import add_link, set_password
from dealhall.hall.accounts.user_names import give_name, one_line
from dealhall.hall.tables import Link, User, UserKind

MOST_PLACES = 1000
MOST_DAYS = 365
LONGEST_LABEL = 60
MOST_LINKS = 500  # Of one host, at one time.
PASSWORD_LINK_SECONDS = 86_400


class DeadLink(UserError):
    pass


def may_invite(user: User) -> tuple[UserKind, ...]:
    kinds = {UserKind.OWNER: (UserKind.ENTRANT, UserKind.HOST), UserKind.HOST: (UserKind.ENTRANT,)}
    return () if user.disabled else kinds.get(user.kind, ())


def invite(db: Session, by: User, kind: str, label: str, places: int, days: int) -> str:
    """Return the link's secret."""
    if kind not in may_invite(by):
        raise UserError(
            f"You may invite only {' and '.join(f'{one}s' for one in may_invite(by)) or 'nobody'}."
        )
    if len(label := one_line(label)) > LONGEST_LABEL or not label.isprintable():
        raise UserError(f"A label is plain text of at most {LONGEST_LABEL} characters.")
    if (db.scalar(select(func.count(Link.id)).where(_current(), Link.made_by == by.id)) or 0) >= MOST_LINKS:
        raise UserError(f"You have {MOST_LINKS} links already. Revoke one first.")
    return add_link(db, days * 86_400, kind=UserKind(kind), label=label, places=places, made_by=by.id)


def invitations(user: User) -> "Select[Link, str]":
    """Those that this user may see and revoke, the newest first, each with its maker's name."""
    query = select(Link, User.name).join(User, User.id == Link.made_by).where(_current())
    query = query.order_by(Link.id.desc())
    return query if user.kind is UserKind.OWNER else query.where(Link.made_by == user.id)


def _current() -> ColumnElement[bool]:
    return Link.kind.is_not(None) & (Link.expires > time.time())


def password_link(db: Session, by: User, user: User) -> str:
    """Return its secret. Nothing changes for the user until it is used."""
    if user.kind is UserKind.OWNER:
        raise UserError("The owner's own link comes from the command `dealhall hall link`.")
    if user.disabled:
        raise UserError(f"Enable the account of {user.name} first.")
    db.execute(delete(Link).filter_by(user_id=user.id, uses=0))
    return add_link(db, PASSWORD_LINK_SECONDS, user_id=user.id, made_by=by.id)


def password_links(db: Session, user: User) -> Sequence[Link]:
    """Each that the owner made for this account, and that was used or still can be. The newest is first."""
    counts = or_(Link.uses > 0, Link.expires > time.time())
    query = select(Link).where(Link.user_id == user.id, Link.made_by.is_not(None), counts)
    return db.scalars(query.order_by(Link.id.desc())).all()


def find_link(db: Session, secret: str) -> Link | None:
    return db.scalar(select(Link).filter_by(hash=token_hash(secret)))


def usable(link: Link | None) -> Link:
    if link and link.uses >= link.places:
        fault = "has been used" if link.places == 1 else "has no places left"
    elif link and link.expires > time.time():
        return link
    else:
        fault = "has expired, was revoked, or was not copied whole"
    raise DeadLink(f"This link {fault}.")


def use_link(db: Session, secret: str, name: str, password_hash: str | None) -> User:
    """Writers take turns, so racing uses cannot exceed its places. Only the owner may keep a password."""
    link = usable(find_link(db, secret))
    user = db.get_one(User, link.user_id) if link.user_id else User(kind=link.kind, invited_as=link.label)
    if not (password_hash or keeps_password(user)):
        raise UserError("Choose a password.")
    if needs_name(user):
        give_name(db, user, name)
    link.uses, link.last_used = link.uses + 1, time.time()
    if password_hash:
        set_password(db, user, password_hash)
    return user


def needs_name(user: User | None) -> bool:
    return not (user and user.id) or (user.kind is UserKind.OWNER and not user.password_hash)


def keeps_password(user: User | None) -> bool:
    return bool(user and user.kind is UserKind.OWNER and user.password_hash)
