"""Who may join an event."""

import time

from dealhall.base.errors import UserError
from dealhall.hosted.live_event import Conflict, LiveEvent
from dealhall.hosted.participant_ids import looks_like, plain_id
from dealhall.hosted.participants import Person
from dealhall.runtime.keys import new_code, new_secret


def join(event: LiveEvent, name: str, participant: str | None, *, consent: bool) -> Person:
    known = event.participants.people
    if event.why_closed:
        raise Conflict(event.why_closed)
    if event.people.consent and not consent:
        raise UserError("You can take part only if you consent.")
    participant = participant if participant and plain_id(participant) else None
    _check_id(event, participant)
    number = max([0, *known, *event.progress.market_of]) + 1
    person = Person(
        number=number,
        token=new_secret(),
        name=name or f"Player {number}",
        participant=participant,
        consented=bool(event.people.consent),
        joined=time.time(),
        code=new_code(),
    )
    event.admit(person)
    return person


def _check_id(event: LiveEvent, id: str | None) -> None:
    ids = {one.participant: one.exit for one in event.participants.people.values() if one.participant}
    removed = [theirs for theirs, exit in ids.items() if exit == "removed"]
    if not id and removed:
        raise Conflict("This event takes only people with a participant id. Open the link that has yours.")
    if id and any(looks_like(id, theirs) for theirs in removed):
        raise Conflict("The holder of this participant id was removed, and cannot join again.")
    if id and plain_id(id) in map(plain_id, ids):
        raise Conflict(
            "Somebody has joined with this participant id already. Go back to the browser that you "
            "used, or ask the host for your link."
        )
