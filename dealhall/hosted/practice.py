"""A practice round: a hub of its own, with one person among built-in stand-ins, of which nothing is kept."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from dealhall.broker.hub import Hub
from dealhall.broker.resuming import ResumeState
from dealhall.broker.schedule import StudySchedule
from dealhall.broker.server import Server
from dealhall.broker.session import token_hash
from dealhall.hosted.in_process import InProcess
from dealhall.journal.entries import Entry
from dealhall.journal.plan import Place, Plan
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.study.lineups import aliased

_FLOOR_SECONDS = 60
_SHARE_OF_A_LONG_FLOOR = 0.2


class _MemoryJournal:
    """In place of a journal."""

    def __init__(self) -> None:
        self._entries: list[Entry] = []

    def append(self, entries: Sequence[Entry]) -> None:
        self._entries += entries

    def recall(self, episodes: range) -> list[Entry]:
        return [entry for entry in self._entries if entry.episode in episodes]


def open_practice(study: Study, role: str, token: str) -> Server:
    """It has the most ordinary rules that seat the role, and never a scenario that is still to come."""
    assert study.people
    game, seed = rules_half(study.game), secrets.randbits(53)
    fields = game.rules_type.model_fields.items()
    usual = {name: field.get_default(call_default_factory=True) for name, field in fields}
    seating = (one for one in study.conditions if role in one.seats)
    condition = min(seating, key=lambda one: sum(one.rules.get(k, v) != v for k, v in usual.items()))
    dropped = game.rules_type.of_scenarios if condition.rules.get("scenarios") else ()
    rules = {key: value for key, value in condition.rules.items() if key not in dropped}
    places = [Place("", r, f"practice-{n}", n) for r, count in condition.seats.items() for n in range(count)]
    own = next(place.who for place in places if place.role == role)
    places = [replace(place, person=int(place.who == own)) for place in places]
    plan = Plan("practice", 1, 1, 1, seed, rules, aliased(study.game, places, seed))
    tokens = {place.who: secrets.token_hex(16) for place in plan.places} | {own: token}
    full = study.hub.floor_seconds
    floor = min(full, max(_FLOOR_SECONDS, _SHARE_OF_A_LONG_FLOOR * full))
    quicker = {"break_seconds": 0, "floor_seconds": floor}
    journal = _MemoryJournal()
    hashes = {who: token_hash(token) for who, token in tokens.items()}
    hub = Hub(
        game,
        StudySchedule([plan], ()),
        hashes,
        study.hub.model_copy(update=quicker),
        ResumeState(journal.recall),
    )
    hub.state.allow_reading(study.people.reading_seconds)

    def after_each() -> None:
        if not hub.started and not hub.awaited:
            hub.start()

    in_process = InProcess(server := Server(hub, journal, after_each))
    for who in tokens.keys() - {own}:
        in_process.start(study.people.stand_in.get(who.role) or str(game.public.referee), tokens[who])
    return server
