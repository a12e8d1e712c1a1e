"""Invitations, for hosts, and everybody's accounts, for the owner."""

import math
from typing import Any

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session
from starlette.responses import Response

from dealhall.base.errors import UserError
from dealhall.hall import accounts
from dealhall.hall.accounts import links
from dealhall.hall.accounts.user_names import one_line
from dealhall.hall.tables import Link, User, UserKind
from dealhall.web.hall.routing import Access, NotFound, Routes, Visit, go_to

PEOPLE_A_PAGE = 50
_USUAL_DAYS = 14

routes = Routes()


@routes.get("/people", Access.HOSTS)
def people_page(visit: Visit, secret: str | None = None, mistake: str = "") -> Response:
    with visit.hall.reading() as db:
        return visit.page(
            "people",
            secret=secret,
            mistake=mistake,
            kinds=links.may_invite(visit.member),
            invitations=db.execute(links.invitations(visit.member)).all(),
            most={"places": links.MOST_PLACES, "days": links.MOST_DAYS, "label": links.LONGEST_LABEL},
            usual_days=_USUAL_DAYS,
            **(_listing(db, visit) if visit.member.kind is UserKind.OWNER else {}),
        )


@routes.post("/people", Access.HOSTS)
def invite(visit: Visit) -> Response:
    kind, label = visit.text("kind") or UserKind.ENTRANT, visit.text("label")
    try:
        places = visit.number("places", 1, links.MOST_PLACES, 1)
        days = visit.number("days", 1, links.MOST_DAYS, _USUAL_DAYS)
        with visit.hall.writing() as db:
            secret = links.invite(db, db.get_one(User, visit.member.id), kind, label, places, days)
    except UserError as mistake:
        return people_page(visit, mistake=str(mistake))
    return people_page(visit, secret=secret)


@routes.post("/people/links/{link:int}/revoke", Access.HOSTS)
def revoke(visit: Visit) -> Response:
    with visit.hall.writing() as db:
        if not (link := db.scalar(links.invitations(visit.member).where(Link.id == visit.id("link")))):
            raise NotFound
        link.expires = 0
    return go_to("/people")


@routes.get("/people/{user:int}", Access.OWNER)
def person_page(visit: Visit, secret: str | None = None) -> Response:
    with visit.hall.reading() as db:
        person = _person(db, visit)
        return visit.page("person", person=person, links=links.password_links(db, person), secret=secret)


@routes.post("/people/{user:int}", Access.OWNER)
def change_person(visit: Visit) -> Response:
    """One address, so that the page that shows a link once can be opened again."""
    secret = None
    with visit.hall.writing() as db:
        person = _person(db, visit)
        match change := visit.text("change"):
            case "host" | "entrant":
                accounts.set_kind(db, person, UserKind(change))
            case "disable" | "enable":
                accounts.set_disabled(db, person, disabled=change == "disable")
            case "password":
                secret = links.password_link(db, visit.member, person)
            case _:
                raise UserError("The field 'change' takes host, entrant, disable, enable or password.")
    return person_page(visit, secret) if secret else go_to(f"/people/{person.id}")


def _person(db: Session, visit: Visit) -> User:
    if not (person := db.get(User, visit.id("user"))):
        raise NotFound
    return person


def _listing(db: Session, visit: Visit) -> dict[str, Any]:
    find = one_line(visit.text("find")[: links.LONGEST_LABEL])
    found = or_(
        User.name_key.contains(accounts.name_key(find), autoescape=True),
        User.invited_as.icontains(find, autoescape=True),
    )
    count = db.scalar(select(func.count(User.id)).where(found)) or 0
    pages = max(1, math.ceil(count / PEOPLE_A_PAGE))
    page = min(pages, visit.number("page", 1, 10**6, 1))
    query = select(User).where(found).order_by(User.name_key)
    people = db.scalars(query.offset((page - 1) * PEOPLE_A_PAGE).limit(PEOPLE_A_PAGE)).all()
    return {"people": people, "count": count, "page": page, "pages": pages, "find": find}
