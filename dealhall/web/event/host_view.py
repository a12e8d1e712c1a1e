"""What the host is shown of an event, and the parts that players and the projector share."""

from typing import Any

from dealhall.hosted.debrief import has_debrief
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.markets import Market, forecast
from dealhall.hosted.participants import Person
from dealhall.journal.people import People
from dealhall.protocol import REFEREE
from dealhall.protocol.games import public_half
from dealhall.web.event.pay_view import pay_view

View = dict[str, Any]


def all_have_played(event: LiveEvent) -> bool:
    return event.progress.played_out and not event.more_may_play


def may_debrief(event: LiveEvent) -> bool:
    return bool(event.progress.standings) and all_have_played(event)


def heading(event: LiveEvent) -> View:
    game = public_half(event.study.game)
    return {"title": event.title, "game": event.study.game, "unit": None if game.fractional else game.unit}


def overview(event: LiveEvent) -> View:
    """What both the host and the projector show."""
    shown = "paused", "ended", "locked", "announcement"
    return heading(event) | {key: getattr(event.progress, key) for key in shown}


def market_view(event: LiveEvent, market: Market) -> View:
    """To people, each episode of a market is a round, and each of its blocks a part."""
    progress, active = event.progress, event.block_of(market)
    played, over = progress.episode_of(market) - market.first, progress.is_over(market)
    clock = (active and active.clock(event.server.now())) or {}
    idle = "finished" if over else "break" if active else "paused" if progress.paused else "waiting"
    return {
        "number": market.number,
        "round": played + 1,
        "rounds": len(market.episodes),
        "part": played // market.length + 1,
        "parts": market.rounds,
        "last": progress.ended and played + 1 < len(market.episodes),  # The host has made it so.
        "state": clock.get("phase", idle),
        "held": bool(active and active.held_at is not None),
        "ms": clock.get("ms"),
        "of": clock.get("of"),
    }


def id_query(people: People) -> str | None:
    """What must follow the link to join, in a study that lets nobody in without an id."""
    if not people.needs_id:
        return None
    if people.on_prolific and "PROLIFIC_PID" in people.id_parameters:
        return "".join(f"&{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))
    return f"&{'participant' if 'participant' in people.id_parameters else people.id_parameters[0]}=ID"


def host_view(event: LiveEvent, base: str) -> View:
    hub, progress, names = event.hub, event.progress, event.names
    programs = (hub.sessions[entrant.who] for entrant in event.study.programs if entrant.role != REFEREE)
    return overview(event) | {
        "started": hub.started,
        "final": progress.is_final,
        "pay": pay_view(event),
        "size": event.size,
        "id_query": id_query(event.people),
        "forecast": forecast(event.study, progress.markets, len(event.waiting))._asdict(),
        "settings": event.people.model_dump(include={"start", "alone", "fallback", "show_names"}),
        "debrief": ("shown" if may_debrief(event) else "withheld") if has_debrief(event.study) else None,
        "programs": [
            {
                "name": one.who.agent,
                "role": one.who.role,
                "connected": bool(one.connection),
                "capacity": one.capacity,
            }
            for one in programs
        ],
        "people": [
            _person(event, person, base) | {"name": names[person.number]}
            for person in event.participants.people.values()
        ],
        "stand_ins": event.seating.stand_ins.reports(),
        "markets": [_market(event, market) for market in progress.markets],
    }


def _person(event: LiveEvent, person: Person, base: str) -> View:
    market, stage = event.progress.market_of.get(person.number), event.stage(person)
    active = market and event.block_of(market)
    place = active and next(place for place in active.block.plan.places if place.person == person.number)
    return person.model_dump(include={"number", "participant", "muted"}) | {
        "stage": stage,
        "present": event.seating.is_present(person),
        "market": market and market.number,
        "role": place and (public_half(event.study.game).alias or place.role),  # A screen may be mirrored.
        "seat": place and place.seat,
        "stand_in": bool(active and place and active.sessions[place.seat].stands_in),
        "awaited": bool(event.seating.sessions[person.number].owed_ids),
        "moves": event.progress.of_person[person.number].moves,
        "idle": stage == "playing" and person.away == "idle",
        "code": person.completion_code(stage, event.people),
        "rejoin_url": f"{base}/#{person.token}",
    }


def _market(event: LiveEvent, market: Market) -> View:
    active = event.block_of(market)
    stand_ins = sum(session.stands_in for session in active.sessions.values()) if active else 0
    return market_view(event, market) | {
        "condition": market.condition,
        "people": market.people,
        "stand_ins": stand_ins,
        "missed": [person.number for person in event.missed_in(active)] if active else [],
    }
