"""Keeps each person's seat played: by them while they are there, and by the host's fallback when not."""

import asyncio
import secrets

from dealhall.broker.member import Member
from dealhall.broker.plan import STAND_IN, Place, Who
from dealhall.broker.server import Server
from dealhall.broker.steered import SteeredHub
from dealhall.tournament.event.inside import Inside
from dealhall.tournament.event.register import Away, Person, Register
from dealhall.tournament.people_format import People

SILENCE = 8.0  # Seconds without a frame after which a page is taken to be gone. It pings every two.

_WHY = {
    "dropped": "They were gone for longer than the grace period.",
    "idle": "They missed three deadlines in a row.",
    "replaced": "The host gave their seat to a stand-in.",
}
_NO_MOVE = "They made no move in an episode, which is left out of people's results."


class Seating:
    def __init__(self, server: Server, hub: SteeredHub, register: Register, people: People) -> None:
        self.people = people  # With the host's changes.
        self.members: dict[int, Member] = {}
        self._server = server
        self._hub = hub
        self._register = register
        self._inside = Inside(server)
        self._stand_ins: dict[Member, tuple[str, asyncio.Task[None]]] = {}
        self._seen: dict[int, float] = {}  # When each person's grace period last began anew.
        self._sat_idle: set[int] = set()  # Those who let an episode go by since the last review.
        hub.find_holder = self._holder
        for person in register.people.values():
            self.admit(person)

    def admit(self, person: Person) -> None:
        self.members[person.number] = member = self._hub.admit(
            Who(f"person {person.number}", "player"), person.token
        )
        if person.muted:
            self._hub.muted.add(member)
        if person.exit in ("removed", "quit"):
            member.presence.leave()
        elif person.away:
            member.presence.stayed_away()

    def is_present(self, person: Person) -> bool:
        member = self.members[person.number]
        return (
            bool(member.connection)
            and not member.presence.gone
            and self._server.now() - member.heard_at < SILENCE
        )

    def _wants_stand_in(self, person: Person) -> bool:
        gone = person.away or person.exit
        return person.away == "replaced" or bool(gone and self.people.fallback == "stand_in")

    def _holder(self, place: Place) -> Member:
        person = self._register.people.get(place.person)
        if person and not self._wants_stand_in(person):
            return self.members[person.number]
        token = secrets.token_hex(16)
        member = self._hub.admit(Who(STAND_IN, place.role), token, stands_in=True)
        self._stand_ins[member] = token, self._inside.start(self.people.stand_in[place.role], token)
        return member

    def note_idle(self, person: Person) -> None:
        """They had the seat for a whole episode, and made no move."""
        self._hub.incident(self.members[person.number], "idle", _NO_MOVE, self._server.now())
        self._sat_idle.add(person.number)

    def review(self, playing: list[Person]) -> None:
        """Call this often, with those whose markets are not over."""
        now = self._server.now()
        for person in playing:
            member, present = self.members[person.number], self.is_present(person)
            if present or self._hub.paused or not self._hub.started:
                self._seen[person.number] = now
            overdue = (
                not present and now - self._seen.setdefault(person.number, now) > self.people.grace_seconds
            )
            if person.away == "dropped" and present:
                self.give_back(person)
            elif not person.away and (member.presence.absent or (overdue and self.people.fallback != "wait")):
                self.take_away(person, "idle" if present else "dropped")
            elif not person.away and present and person.number in self._sat_idle:
                self._unseat(person, "idle")
        self._sat_idle.clear()
        self.settle()

    def take_away(self, person: Person, why: Away) -> None:
        self._hub.incident(self.members[person.number], why, _WHY[why], self._server.now())
        self._unseat(person, why)

    def _unseat(self, person: Person, why: Away) -> None:
        person.away = why
        self._register.save(person)
        self.settle()
        self._hub.notify([self.members[person.number]])

    def give_back(self, person: Person) -> None:
        person.away, member = None, self.members[person.number]
        self._register.save(person)
        member.presence.came_back()
        self.settle()
        self._hub.notify([member])

    def settle(self) -> None:
        """Put every seat in play into the hands that should hold it, and let idle stand-ins go."""
        for live in list(self._hub.blocks.values()):
            for place in live.block.plan.places:
                if not (person := self._register.people.get(place.person)):
                    continue
                if live.members[place.seat].stands_in != self._wants_stand_in(person):
                    self._hub.reseat(live, place.seat, self._holder(place), self._server.now())
                if person.away or person.exit:
                    self._hub.play_without(self.members[person.number])
        for member in [member for member in self._stand_ins if not member.seats]:
            token, task = self._stand_ins.pop(member)
            task.cancel()
            self._hub.forget(token)
        self._server.nudge()
