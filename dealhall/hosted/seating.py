"""Keeps each person's seat played: by them while they are there, and by the host's fallback when not."""

from typing import Any

from dealhall.broker.event_hub import EventHub
from dealhall.broker.server import Server
from dealhall.broker.session import AgentKind, Session, token_hash
from dealhall.hosted.participants import Away, Participants, Person
from dealhall.hosted.stand_ins import StandIns
from dealhall.journal.people import People
from dealhall.journal.plan import AgentId, Place, Plan

SILENCE = 8.0  # Seconds without a frame after which a page is taken to be gone. It pings every two.

_WHY = {
    "dropped": "They were gone for longer than the grace period.",
    "idle": "They missed three deadlines in a row.",
    "replaced": "The host gave their seat to a stand-in.",
}
_NO_MOVE = "They made no move in an episode, which is left out of people's results."


class Seating:
    def __init__(self, server: Server, hub: EventHub, participants: Participants, people: People) -> None:
        self.people = people  # With the host's changes.
        self.sessions: dict[int, Session] = {}
        self.stand_ins = StandIns(server, hub, people.stand_in)
        self._server = server
        self._hub = hub
        self._participants = participants
        self._seen: dict[int, float] = {}  # When each person's grace period last began anew.
        self._sat_idle: set[int] = set()  # Those who let an episode go by since the last review.
        for person in participants.people.values():
            self.admit(person)

    def change_settings(self, changes: dict[str, Any]) -> None:
        self.people = self.people.model_copy(update=changes)

    def admit(self, person: Person) -> None:
        who = AgentId(f"person {person.number}", "player")
        self.sessions[person.number] = session = self._hub.admit(
            who, token_hash(person.token), AgentKind.PERSON
        )
        self._hub.set_muted(session, person.muted)
        if person.exit in ("removed", "quit"):
            self._hub.retire(session)
        elif person.away:
            self._hub.play_without(session)

    def is_present(self, person: Person) -> bool:
        session = self.sessions[person.number]
        return (
            bool(session.connection)
            and not session.status.out
            and self._server.now() - session.heard_at < SILENCE
        )

    def _wants_stand_in(self, person: Person) -> bool:
        gone = person.away or person.exit
        return person.away == "replaced" or bool(gone and self.people.fallback == "stand_in")

    def holder(self, place: Place, plan: Plan) -> Session:
        person = self._participants.people.get(place.person)
        if person and not self._wants_stand_in(person):
            return self.sessions[person.number]
        return self.stand_ins.take(place, plan)

    def note_idle(self, person: Person) -> None:
        """They had the seat for a whole episode, and made no move."""
        self._hub.incident(self.sessions[person.number], "idle", _NO_MOVE, self._server.now())
        self._sat_idle.add(person.number)

    def review(self, playing: list[Person]) -> None:
        """Call this often, with those whose markets are not over."""
        now = self._server.now()
        for person in playing:
            session, present = self.sessions[person.number], self.is_present(person)
            if present or self._hub.paused or not self._hub.started:
                self._seen[person.number] = now
            overdue = (
                not present and now - self._seen.setdefault(person.number, now) > self.people.grace_seconds
            )
            if person.away == "dropped" and present:
                self.give_back(person)
            elif not person.away and (session.status.absent or (overdue and self.people.fallback != "wait")):
                self.take_away(person, "idle" if present else "dropped")
            elif not person.away and present and person.number in self._sat_idle:
                self._unseat(person, "idle")
        self._sat_idle.clear()
        self.assign_seats()

    def take_away(self, person: Person, why: Away) -> None:
        self._hub.incident(self.sessions[person.number], why, _WHY[why], self._server.now())
        self._unseat(person, why)

    def _unseat(self, person: Person, why: Away) -> None:
        self._participants.update(person, away=why)
        self.assign_seats()
        self._hub.notify([self.sessions[person.number]])

    def give_back(self, person: Person) -> None:
        self._participants.update(person, away=None)
        self._hub.welcome_back(session := self.sessions[person.number])
        self.assign_seats()
        self._hub.notify([session])

    def assign_seats(self) -> None:
        """Put every seat in play into the hands that should hold it, and let idle stand-ins go."""
        for active in list(self._hub.blocks.values()):
            for place in active.block.plan.places:
                if not (person := self._participants.people.get(place.person)):
                    continue
                if active.sessions[place.seat].stands_in != self._wants_stand_in(person):
                    self._hub.reseat(
                        active, place.seat, self.holder(place, active.block.plan), self._server.now()
                    )
                if person.away or person.exit:
                    self._hub.play_without(self.sessions[person.number])
        self.stand_ins.review()
        self._server.nudge()
