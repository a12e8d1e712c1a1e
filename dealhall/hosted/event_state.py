"""A live event as it stands: its hub, its markets, and who is admitted, seated and dismissed."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, Literal

from dealhall.base.errors import UserError
from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.event_hub import EventHub
from dealhall.broker.resuming import ResumeState
from dealhall.broker.server import Appender, RunningTime, Server
from dealhall.hosted.markets import Market, next_condition, rounds, seats_for_people, split
from dealhall.hosted.names import distinct_names
from dealhall.hosted.participants import Participants, Person, Stage
from dealhall.hosted.pay import Payroll
from dealhall.hosted.progress import Progress
from dealhall.hosted.seating import Seating
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.people import People
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.market.game import rules_half
from dealhall.runtime.keys import new_secret
from dealhall.study.loading import LoadedStudy


class Conflict(UserError):
    """It cannot be done as things stand."""


class EventState:
    """No method waits, so each is atomic: nobody can leave between being found present and being seated."""

    def __init__(
        self,
        loaded: LoadedStudy,
        journal: Journal,
        past: ResumeState,
        tokens: Mapping[AgentId, str],
        writer: Appender,
        after_each: Callable[[], object],
        clock: RunningTime | None = None,
    ) -> None:
        """It makes the hub and its server. `tokens` holds the hash of each program's token."""
        self.title, self.study, self.folder = loaded.title, loaded.study, journal.path.parent.resolve()
        assert self.study.people
        self.secret = new_secret()
        self.waiting_count = 0  # As of the last tick, since everybody in the lobby keeps asking.
        self.progress = progress = Progress.of(journal)
        self.participants = Participants(self.folder)
        self.payroll = Payroll(self.study, progress) if self.study.people.pay else None
        self.hub = EventHub(
            rules_half(self.study.game),
            tokens,
            self.study.hub,
            past,
            self.study.built_in,
            find_holder=lambda place, plan: self.seating.holder(place, plan),
            follow=self._follow,
        )
        self.hub.state.allow_reading(self.study.people.reading_seconds)
        self.server = server = Server(self.hub, writer, after_each, clock)
        settings = self.study.people.model_copy(update=progress.settings)
        self.seating: Seating = Seating(server, self.hub, self.participants, settings)
        for market in progress.markets:
            self.hub.add_market(rounds(self.study, market))
        if progress.ended:
            self.hub.end_early(server.now())
        if progress.paused:
            self.hub.pause(server.now())

    @property
    def people(self) -> People:
        return self.seating.people

    @property
    def names(self) -> Mapping[int, str]:
        return distinct_names(self.participants.people)

    @property
    def size(self) -> int:
        """The people that the next market seats."""
        return len(seats_for_people(self.study, next_condition(self.study, len(self.progress.markets))))

    @property
    def why_closed(self) -> str | None:
        if self.progress.ended:
            return "This event has ended."
        if self.progress.locked:
            return "The host has locked the room."
        return "This event is full." if len(self.participants.people) >= self.people.most else None

    @property
    def more_may_play(self) -> bool:
        """Whether anybody could yet be given a seat."""
        return not self.progress.ended and bool(not self.why_closed or self.at("rules") or self.at("lobby"))

    def stage(self, person: Person) -> Stage:
        return person.stage(self.progress, self.people)

    def at(self, stage: Stage) -> list[Person]:
        return [person for person in self.participants.people.values() if self.stage(person) == stage]

    @property
    def waiting(self) -> list[Person]:
        """Those who are present and ready, longest first."""
        return sorted(filter(self.seating.is_present, self.at("lobby")), key=lambda p: p.ready_since or 0)

    @property
    def answering(self) -> list[Person]:
        """Those who are present, and get their code once they have sent the survey."""
        return list(filter(self.seating.is_present, self.at("survey")))

    @property
    def reading_rules(self) -> list[Person]:
        """Those who are present, and not yet ready."""
        return list(filter(self.seating.is_present, self.at("rules")))

    def missed_in(self, active: ActiveBlock) -> list[Person]:
        """Those who are gone, and for whom a market is to wait. An event that has ended waits for nobody."""
        if self.people.fallback != "wait" or self.progress.ended:
            return []
        seated = (
            (place.seat, self.participants.people.get(place.person)) for place in active.block.plan.places
        )
        return [
            person
            for seat, person in seated
            if person and not (person.away or person.exit or self.seating.is_present(person))
            if active.needs(seat)
        ]

    def lobby_seconds_left(self, person: Person) -> float | None:
        limit = self.people.lobby_seconds
        return max(0, person.ready_since + limit - time.time()) if limit and person.ready_since else None

    def admit(self, person: Person) -> None:
        self.participants.save(person)
        self.write(Kind.JOINED, {"person": person.number, "at": person.joined})
        self.seating.admit(person)

    @property
    def may_close(self) -> bool:
        return self.progress.ended and self.progress.at_rest

    def block_of(self, market: Market) -> ActiveBlock | None:
        scene = self.progress.scenes.get(market.number)
        return self.hub.blocks.get(scene.plan.first) if scene else None

    def blocks_of(self, number: int | None) -> list[ActiveBlock]:
        """Of one market, or of all."""
        markets = (market for market in self.progress.markets if number in (None, market.number))
        return list(filter(None, map(self.block_of, markets)))

    def dismiss(self, person: Person, how: Literal["removed", "quit"], why: str) -> None:
        session = self.seating.sessions[person.number]
        if self.stage(person) == "playing":
            self.hub.incident(session, how, why, self.server.now())
        over = sum(part.over for part in self.progress.of_person[person.number])
        self.participants.update(person, exit=how, left_after=over)
        self.seating.assign_seats()
        self.hub.dismiss(session, "You are no longer in this event.")

    def seat(self, people: list[Person], *, fill: bool) -> list[Market]:
        markets = split(self.study, self.progress.markets, [person.number for person in people], fill=fill)
        for market in markets:
            self.write(Kind.MARKET, asdict(market))
            self.hub.add_market(rounds(self.study, market))
        return markets

    def write(self, kind: Kind, body: dict[str, Any]) -> None:
        self.hub.write(kind, body)
        self.server.nudge()

    def _follow(self, entry: Entry) -> list[Entry]:
        """The one way in for entries. At an episode's end, return those that say who was idle in it."""
        progress = self.progress
        progress.see([entry])
        if entry.kind == Kind.OUTCOME:
            parts = progress.people_in[entry.episode].values()
            return [
                idle for part in parts for idle in progress.of_person[part.place.person].idle_entries(part)
            ]
        if entry.kind == Kind.IDLE:
            part = progress.people_in[entry.episode][entry.body["seat"]]
            if part.credit == "no_move" and not (person := self.participants.people[part.place.person]).exit:
                self.seating.note_idle(person)
        return []
