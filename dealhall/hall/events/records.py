"""Events' rows: whose they are, how many there may be, and how one passes from status to status."""

import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dealhall.base.errors import UserError
from dealhall.hall.events.folders import EVENTS
from dealhall.hall.home import Hall
from dealhall.hall.tables import Event, EventStatus, User, UserKind

MOST_KEPT, MOST_OPEN = 200, 10  # Of one host.
IS_OPEN = EventStatus.OPEN, EventStatus.ASLEEP
NO_LONGER_A_DRAFT = "This event has been opened or changed meanwhile. Make a copy to change an opened one."
_ORPHAN_SECONDS = 3600  # Until then, a folder with no row may be about to get one.


def find(hall: Hall, number: int) -> Event | None:
    with hall.reading() as db:
        return db.get(Event, number)


def of_host(hall: Hall, user: int) -> list[Event]:
    with hall.reading() as db:
        return list(db.scalars(select(Event).filter_by(user_id=user).order_by(Event.id.desc())))


def with_status(hall: Hall, status: EventStatus) -> list[Event]:
    with hall.reading() as db:
        return list(db.scalars(select(Event).filter_by(status=status).order_by(Event.id)))


def without_a_host(hall: Hall) -> set[int]:
    """Open events of somebody who is disabled, or is a host no more. Their host's key would still work."""
    barred = User.disabled | (User.kind == UserKind.ENTRANT)
    with hall.reading() as db:
        return set(db.scalars(select(Event.id).join(User).where(Event.status.in_(IS_OPEN), barred)))


def add(hall: Hall, user: int, game: str, folder: Path, outline: dict[str, Any]) -> int:
    with hall.writing() as db:
        if _count(db, user, list(EventStatus)) >= MOST_KEPT:
            raise UserError(f"A host may keep {MOST_KEPT} events. Delete one first.")
        db.add(event := Event(user_id=user, game=game, **_study(hall, folder, outline)))
    return event.id


def replace_study(hall: Hall, draft: Event, folder: Path, outline: dict[str, Any]) -> None:
    with hall.writing() as db:
        event = db.get(Event, draft.id)
        if not event or (event.status, event.folder) != (EventStatus.DRAFT, draft.folder):
            raise UserError(NO_LONGER_A_DRAFT)
        for column, value in _study(hall, folder, outline).items():
            setattr(event, column, value)
    shutil.rmtree(hall.folder / draft.folder, ignore_errors=True)


def open_or_retry(hall: Hall, number: int) -> None:
    with hall.writing() as db:
        if not (event := db.get(Event, number)):
            return
        if event.status in (EventStatus.DRAFT, EventStatus.FAILED):
            if _count(db, event.user_id, IS_OPEN) >= MOST_OPEN:
                raise UserError(f"A host may have {MOST_OPEN} events open at once. Close one first.")
            event.status, event.problem = EventStatus.OPEN, ""
        elif event.status is EventStatus.CLOSED and event.problem:
            event.status, event.problem = EventStatus.CLOSING, ""


def move(
    hall: Hall, number: int, among: Collection[EventStatus], to: EventStatus, problem: str = ""
) -> Event | None:
    """None, with nothing changed, unless its status is `among` those."""
    with hall.writing() as db:
        if not (event := db.get(Event, number)) or event.status not in among:
            return None
        event.status, event.problem = to, problem
    return event


def delete(hall: Hall, number: int) -> None:
    with hall.writing() as db:
        if not (event := db.get(Event, number)):
            return
        if event.status in (*IS_OPEN, EventStatus.CLOSING):
            raise UserError("End and close the event on its host's page, and wait for its results.")
        db.delete(event)
    shutil.rmtree(hall.folder / event.folder, ignore_errors=True)


def remove_orphans(hall: Hall) -> None:
    """What a kill left of an edit or a deletion."""
    before = time.time() - _ORPHAN_SECONDS
    with hall.reading() as db:
        kept = {hall.folder / folder for folder in db.scalars(select(Event.folder))}
    for folder in set((hall.folder / EVENTS).glob("*")) - kept:
        with suppress(OSError):
            if folder.stat().st_mtime < before:
                shutil.rmtree(folder)


def _count(db: Session, user: int, among: Collection[EventStatus]) -> int:
    return db.scalar(select(func.count()).where(Event.user_id == user, Event.status.in_(among))) or 0


def _study(hall: Hall, folder: Path, outline: dict[str, Any]) -> dict[str, Any]:
    place = str(folder.relative_to(hall.folder))
    return {"title": outline["values"]["title"], "folder": place, "outline": outline}
