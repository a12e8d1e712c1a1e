"""Who may join an event, and who has joined it already."""

import time
from typing import NamedTuple

from dealhall.base.errors import UserError
from dealhall.broker.session import token_hash
from dealhall.hosted.leaving import RETURN_SUBMISSION, may_join_again
from dealhall.hosted.links import ID_CHARS, Link, is_one_line, read_link
from dealhall.hosted.live_event import Conflict, LiveEvent
from dealhall.hosted.participant_ids import canonical_id, is_payable, looks_like
from dealhall.hosted.participants import Person
from dealhall.runtime.keys import new_code, new_secret

_OPEN_AGAIN = "Open the link again from the site or the message that sent you here."
_CLOSED, _NO_ID, _BAD_ID = "This event is closed", "Your link has no id", "Your id cannot be used"


class TurnedAway(Conflict):
    def __init__(self, title: str, cause: str, link: Link, *, mendable: bool = False) -> None:
        self.title = title
        advice = "If you cannot get in, please return your submission on Prolific."
        super().__init__(
            f"{cause} {advice if mendable else RETURN_SUBMISSION}" if link.from_prolific else cause
        )


class Browser(NamedTuple):
    """How one that has joined is known again. An id is no proof, since others may know it."""

    key: str | None = None  # A secret that it made before it asked to join, in case the reply is lost.
    token: str = ""


def arrive(event: LiveEvent, link: Link, browser: Browser) -> Person | None:
    """The person that this browser is already. None if it may join as a new one."""
    if not (person := _recognise(event, link, browser)):
        if why := event.why_closed:
            locked = event.progress.locked and not event.progress.ended
            unlock = " Once it is unlocked, reload this page." * locked
            raise TurnedAway("The room is locked" if locked else _CLOSED, why + unlock, link, mendable=locked)
        _check_id(event, link)
    elif link.participant and not person.participant:
        _check_id(event, link)
        event.participants.update(person, **_origin(link))
    return person


def join(
    event: LiveEvent,
    name: str,
    participant: str | None,
    *,
    consent: bool,
    query: str = "",
    browser: Browser | None = None,
) -> Person:
    link, browser = read_link(event.people, query, participant), browser or Browser()
    if person := arrive(event, link, browser):
        return person
    if event.people.consent and not consent:
        raise UserError("You can take part only if you consent.")
    number = max([0, *event.participants.people, *event.progress.market_of]) + 1
    person = Person(
        number=number,
        token=new_secret(),
        name=name or f"Player {number}",
        consented=bool(event.people.consent),
        joined=time.time(),
        code=new_code(),
        browser=browser.key and token_hash(browser.key),
    ).model_copy(update=_origin(link))
    event.admit(person)
    return person


def _origin(link: Link) -> dict[str, object]:
    return {
        field: getattr(link, field) for field in ("participant", "study_id", "session_id", "from_prolific")
    }


def _recognise(event: LiveEvent, link: Link, browser: Browser) -> Person | None:
    """On a shared computer, a link with another id is somebody else, and only the latest person is known."""
    hashed = browser.key and token_hash(browser.key)
    by_key = (one for one in reversed(event.participants.people.values()) if hashed and one.browser == hashed)
    for person in filter(None, (event.participants.holder_of(browser.token), next(by_key, None))):
        if not link.participant:
            return person
        if not person.participant and not may_join_again(event, person):
            return person
        if person.participant and canonical_id(person.participant) == canonical_id(link.participant):
            return person
    return None


def _check_id(event: LiveEvent, link: Link) -> None:
    ids = {one.participant: one.exit for one in event.participants.people.values() if one.participant}
    removed = [theirs for theirs, exit in ids.items() if exit == "removed"]
    if not (id := link.participant):
        if event.people.needs_id or removed:
            raise TurnedAway(_NO_ID, _why_no_id(event, link), link, mendable=True)
    elif not is_one_line(id):
        cause = f"A participant id is plain text on one line, of at most {ID_CHARS} characters."
        raise TurnedAway(_BAD_ID, f"{cause} {_OPEN_AGAIN}", link, mendable=True)
    elif any(looks_like(id, theirs) for theirs in removed):
        raise TurnedAway(
            _BAD_ID, "The holder of this participant id was removed, and cannot join again.", link
        )
    elif event.people.needs_id and not is_payable(id):
        cause = (
            f"Nobody could be paid under the participant id {id!a:.60}. An id has only the letters A to Z, "
            "digits and . _ @ -, and starts with a letter or a digit."
        )
        raise TurnedAway(_BAD_ID, f"{cause} {_OPEN_AGAIN}", link, mendable=True)
    elif canonical_id(id) in map(canonical_id, ids):
        cause = (
            "Somebody has joined with this participant id already. Go back to the browser that you "
            "used, or ask the host for your link."
        )
        raise TurnedAway("Your id is in use", cause, link, mendable=True)


def _why_no_id(event: LiveEvent, link: Link) -> str:
    why = ", which it needs to pay you" * event.people.needs_id
    lack = f"has the placeholder {link.placeholder!r:.60} in place of one" if link.placeholder else "has none"
    return f"This event takes only people with a participant id{why}. Your link {lack}. {_OPEN_AGAIN}"
