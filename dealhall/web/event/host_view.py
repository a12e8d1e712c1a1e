"""What the host is shown of an event, and the parts that players and the projector share."""

from typing import Any

from dealhall.hosted.debrief import has_debrief
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.markets import Market
from dealhall.hosted.participants import Person
from dealhall.protocol.games import public_half
from dealhall.web.event.pay_view import pay_view

View = dict[str, Any]


def may_debrief(event: LiveEvent) -> bool:
    progress = event.progress
    return bool(progress.standings) and progress.played_out and not event.more_may_play


def heading(event: LiveEvent) -> View:
    game = public_half(event.study.game)
    return {"title": event.title, "game": event.study.game, "unit": None if game.fractional else game.unit}


def overview(event: LiveEvent) -> View:
    """What both the host and the projector show."""
    shown = "paused", "ended", "locked", "announcement"
    return heading(event) | {key: getattr(event.progress, key) for key in shown}


def market_view(event: LiveEvent, market: Market) -> View:
    scene, active = event.progress.scenes.get(market.number), event.block_of(market)
    rounds, episodes = divmod(scene.episode - market.first, market.length) if scene else (0, 0)
    clock = (active and active.clock(event.server.now())) or {}
    idle = "finished" if event.progress.is_over(market) else "break" if active else "waiting"
    where = {"round": rounds + 1, "rounds": market.rounds, "episode": episodes + 1, "episodes": market.length}
    state = {"state": clock.get("phase", idle), "ms": clock.get("ms"), "of": clock.get("of")}
    return {"number": market.number} | where | state


def host_view(event: LiveEvent, base: str) -> View:
    hub, progress = event.hub, event.progress
    programs = (hub.sessions[entrant.who] for entrant in event.study.programs)
    return overview(event) | {
        "folder": str(event.folder),
        "started": hub.started,
        "final": progress.is_final,
        "pay": pay_view(event),
        "size": event.size,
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
        "people": [_person(event, person, base) for person in event.participants.people.values()],
        "markets": [_market(event, market) for market in progress.markets],
    }


def _person(event: LiveEvent, person: Person, base: str) -> View:
    market, stage = event.progress.market_of.get(person.number), event.stage(person)
    active = market and event.block_of(market)
    place = active and next(place for place in active.block.plan.places if place.person == person.number)
    return person.model_dump(include={"number", "name", "participant", "muted"}) | {
        "stage": stage,
        "present": event.seating.is_present(person),
        "market": market and market.number,
        "role": place and place.role,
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
    }
