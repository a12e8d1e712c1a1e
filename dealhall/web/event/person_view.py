"""What a person is shown of an event."""

from urllib.parse import quote

from dealhall.analysis.parts import part_of
from dealhall.analysis.scale import Scale
from dealhall.hosted.leaving import cost_of_quitting, last_words, may_join_again
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.participants import Person
from dealhall.hosted.participation import PAID
from dealhall.hosted.pay_words import rule_in_words, sum_in_words
from dealhall.journal.people import People
from dealhall.web.event.host_view import View, heading, market_view
from dealhall.web.event.rules_view import rules_view


def roles_for_people(event: LiveEvent) -> list[str]:
    seated = {role for condition in event.study.conditions for role in condition.seats}
    return list(dict.fromkeys(e.role for e in event.study.agents if e.human and e.role in seated))


def room_view(event: LiveEvent, id: str) -> View:
    told = event.people.model_dump(
        include={"consent", "instructions", "practice", "beliefs", "id_parameters"}
    )
    return (
        heading(event)
        | told
        | {"event": id, "rules": rules_view(event), "roles": roles_for_people(event)}
        | {"pay": event.payroll and rule_in_words(event.payroll)}
        | {"open": not event.why_closed, "locked": event.progress.locked and not event.progress.ended}
    )


def _check_view(people: People, person: Person) -> View:
    """It never holds a right answer, and holds an explanation only once the question was got wrong."""
    latest = person.check_answers[-1] if person.check_answers else [None] * len(people.check)
    questions = [
        {"question": one.question, "choices": one.choices, "given": given}
        | {"wrong": (wrong := given not in (None, one.answer)), "explanation": one.explanation * wrong}
        for one, given in zip(people.check, latest, strict=True)
    ]
    tries = {"tries": people.check_tries, "used": person.check_tries}
    return tries | {"passed": person.passed_check, "questions": [] if person.passed_check else questions}


def _case_unit(event: LiveEvent, condition: str) -> str | None:
    """In a game whose cases each have their own."""
    scale: Scale | None = part_of(event.study.game, "scale")
    return (
        scale.setting(next(c for c in event.study.conditions if c.name == condition)).unit if scale else None
    )


def own_view(event: LiveEvent, person: Person, id: str) -> View:
    people, progress, stage = event.people, event.progress, event.stage(person)
    market, left = progress.market_of.get(person.number), event.lobby_seconds_left(person)
    code, url = person.completion_code(stage, people), people.completion_url
    # A link with no place for the code is the one for finishing, and must not be given for a time-out.
    linked = code and url and (stage == "done" or "{code}" in url)
    lobby = {"ready": event.waiting_count if stage == "lobby" else 0, "size": event.size}
    own, payroll = person.episodes(progress), event.payroll
    paid = own.payoffs(*PAID)
    return {
        "room": room_view(event, id),
        "number": person.number,
        "name": event.names[person.number],
        "stage": stage,
        "muted": person.muted,
        "stand_in": stage == "playing" and bool(person.away),
        "paused": progress.paused,
        "announcement": progress.announcement,
        "lobby": lobby | {"start": people.start, "alone": people.alone, "ms": left and round(1000 * left)},
        "market": market and market_view(event, market),
        "earned": {
            "episodes": len(paid),
            "total": sum(paid),
            "unit": (own and _case_unit(event, own[0].condition)) or None,
        },
        "credits": {part.episode: part.credit for part in own if part.over},
        "check": _check_view(people, person) if people.check and stage == "rules" else None,
        "survey": [question.model_dump() for question in people.survey] if stage == "survey" else [],
        "pay": sum_in_words(payroll, person) if payroll and payroll.is_settled(person) else None,
        "on_quitting": cost_of_quitting(event, person),
        "last_words": last_words(event, person),
        "may_join_again": may_join_again(event, person),
        "code": code,
        "url": url.replace("{code}", quote(code, safe="")) if code and url and linked else None,
    }
