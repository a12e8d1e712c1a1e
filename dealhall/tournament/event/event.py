"""What people and their host can do at an event, and what happens by itself as time passes."""

import asyncio
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from dealhall.broker.entries import Entry, Kind
from dealhall.broker.journal import Journal
from dealhall.broker.live import LiveBlock
from dealhall.broker.server import Server
from dealhall.broker.steered import SteeredHub
from dealhall.mistake import Mistake
from dealhall.tournament.event import orders
from dealhall.tournament.event.markets import Market, next_condition, rounds, seats_for_people, split
from dealhall.tournament.event.progress import Progress
from dealhall.tournament.event.register import Person, Register, Stage
from dealhall.tournament.event.seating import Seating
from dealhall.tournament.keys import new_code, new_secret
from dealhall.tournament.people_format import People
from dealhall.tournament.study import LoadedStudy

_LOOK_SECONDS = 0.25


class Conflict(Mistake):
    """It cannot be done as things stand."""


class Event:
    """No method waits, so each is atomic: nobody can leave between being found present and being seated."""

    def __init__(self, loaded: LoadedStudy, folder: Path, journal: Journal, server: Server) -> None:
        assert loaded.study.people and isinstance(server.hub, SteeredHub)
        self.title, self.study, self.folder = loaded.title, loaded.study, folder
        self.server, self.hub = server, server.hub
        self.secret = new_secret()
        self.waiting_count = 0  # As of the last look, since everybody in the lobby keeps asking.
        self.progress = progress = Progress.of(journal)
        self.register = Register(folder)
        settings = loaded.study.people.model_copy(update=progress.settings)
        self.seating = Seating(server, self.hub, self.register, settings)
        self.hub.observe = self._observe
        for market in progress.markets:
            self.hub.add_market(rounds(self.study, market))
        if progress.ended:
            self.hub.last_call()
        if progress.paused:
            self.hub.pause(server.now())
        server.spawn(self._keep_watch())

    @property
    def people(self) -> People:
        return self.seating.people

    @property
    def size(self) -> int:
        """The people that the next market seats."""
        return len(seats_for_people(self.study, next_condition(self.study, len(self.progress.markets))))

    @property
    def is_open(self) -> bool:
        return not self.progress.ended and len(self.register.people) < self.people.most

    def stage(self, person: Person) -> Stage:
        return person.stage(self.progress, self.people)

    def at(self, stage: Stage) -> list[Person]:
        return [person for person in self.register.people.values() if self.stage(person) == stage]

    @property
    def waiting(self) -> list[Person]:
        """Those who are present and ready, longest first."""
        return sorted(filter(self.seating.is_present, self.at("lobby")), key=lambda p: p.ready_since or 0)

    def lobby_seconds_left(self, person: Person) -> float | None:
        limit = self.people.lobby_seconds
        return max(0, person.ready_since + limit - time.time()) if limit and person.ready_since else None

    def join(self, name: str, participant: str | None, *, consent: bool) -> Person:
        known = self.register.people
        if not self.is_open:
            raise Conflict("This event has ended." if self.progress.ended else "This event is full.")
        if self.people.consent and not consent:
            raise Mistake("You can take part only if you consent.")
        if participant and any(person.participant == participant for person in known.values()):
            raise Conflict(
                "Somebody has joined with this participant id already. Go back to the browser that you "
                "used, or ask the host for your link."
            )
        number = max([0, *known, *self.progress.market_of]) + 1
        person = Person(
            number=number,
            token=new_secret(),
            name=name or f"Player {number}",
            participant=participant,
            consented=bool(self.people.consent),
            joined=time.time(),
            code=new_code(),
        )
        self.register.save(person)
        self.seating.admit(person)
        return person

    def ask(self, person: Person, action: str) -> None:
        """Asking twice does no harm, and nor does asking a moment too late."""
        stage = self.stage(person)
        if action in ("ready", "unready") and stage in ("rules", "lobby"):
            person.ready_since = (person.ready_since or time.time()) if action == "ready" else None
            self.register.save(person)
            self.waiting_count = len(self.waiting)
        elif action == "alone" and stage == "lobby":
            if not self.people.alone:
                raise Conflict("The host starts the markets in this event.")
            self._seat([person], fill=True)
        elif action == "back" and stage == "playing" and person.away:
            self.seating.give_back(person)
        elif action == "quit" and stage in ("rules", "lobby", "playing", "survey"):
            self._see_out(person, "quit", "They chose to leave.")

    def answer(self, person: Person, answers: dict[str, Any]) -> None:
        if (stage := self.stage(person)) == "survey":
            person.answers = {one.name: one.read(answers.get(one.name)) for one in self.people.survey}
            self.register.save(person)
        elif stage != "done":
            raise Conflict("The survey comes after play.")

    def obey(self, order: orders.Order) -> None:
        hub, now = self.hub, self.server.now()
        match order:
            case orders.Start():
                if not self._seat(self.waiting, fill=order.fill):
                    enough = "Nobody is" if order.fill else f"Fewer than {self.size} people are"
                    raise Conflict(f"{enough} present and ready.")
            case orders.AddTime():
                for market in self.progress.markets:
                    if order.market in (None, market.number) and (live := self.block_of(market)):
                        hub.add_time(live, order.seconds, now)
            case orders.Announce():
                hub.notify(self.seating.members.values(), order.text or None)
            case orders.Change():
                self.seating.people = self.people.model_copy(
                    update=order.model_dump(exclude={"action"}, exclude_none=True)
                )
            case orders.AboutPerson():
                self._deal_with(order)
            case orders.Plain(action="pause"):
                hub.pause(now)
            case orders.Plain(action="resume"):
                hub.resume(now)
            case orders.Plain(action="end"):
                hub.last_call()
            case orders.Plain(action="close"):
                if not self.may_close:
                    raise Conflict("End the event first, and let its markets finish.")
                hub.resume(now)
                hub.start()
                hub.close()
        self._write(Kind.HOST, order.model_dump(exclude_none=True))

    def interrupt(self, signal: BaseException) -> None:
        """Ctrl-C finishes an event that has ended, and stops any other so that it can resume."""
        if self.may_close:
            self.obey(orders.Plain(action="close"))
        else:
            self.server.fail(signal)

    def close(self) -> None:
        self.server.done.cancel()  # So that play stops before the register does.
        self.register.close()

    @property
    def may_close(self) -> bool:
        return self.progress.ended and self.progress.at_rest

    def block_of(self, market: Market) -> LiveBlock | None:
        scene = self.progress.scenes.get(market.number)
        return self.hub.blocks.get(scene.plan.first) if scene else None

    def _deal_with(self, order: orders.AboutPerson) -> None:
        if not (person := self.register.people.get(order.person)):
            raise Mistake(f"There is no person {order.person}.")
        member = self.seating.members[person.number]
        if order.action == "remove":
            if self.stage(person) in ("done", "timed_out", "quit"):
                raise Conflict(f"Person {person.number} has finished already.")
            self._see_out(person, "removed", "The host removed them.")
        elif order.action == "stand_in":
            if self.stage(person) != "playing":
                raise Conflict(f"Person {person.number} has no seat.")
            self.seating.take_away(person, "replaced")
        else:
            person.muted = order.action == "mute"
            self.register.save(person)
            (self.hub.muted.add if person.muted else self.hub.muted.discard)(member)
            self.hub.notify([member])

    def _see_out(self, person: Person, how: Literal["removed", "quit"], why: str) -> None:
        member = self.seating.members[person.number]
        if self.stage(person) == "playing":
            self.hub.incident(member, how, why, self.server.now())
        person.exit = how
        self.register.save(person)
        self.seating.settle()
        self.hub.expel(member, "You are no longer in this event.")

    def _seat(self, people: list[Person], *, fill: bool) -> list[Market]:
        markets = split(self.study, self.progress.markets, [person.number for person in people], fill=fill)
        for market in markets:
            self._write(Kind.MARKET, asdict(market))
            self.hub.add_market(rounds(self.study, market))
        return markets

    def _write(self, kind: Kind, body: dict[str, Any]) -> None:
        self.progress.see([Entry(kind, 0, body)])
        self.hub.write(kind, body)
        self.server.nudge()

    def _observe(self, entries: list[Entry]) -> None:
        self.progress.see(entry for entry in entries if entry.episode)

    async def _keep_watch(self) -> None:
        while not self.server.done.done():
            self.look()
            await asyncio.sleep(_LOOK_SECONDS)

    def look(self) -> None:
        """Do whatever has become due by the passing of time."""
        if self.people.start == "full" and not self.hub.paused:
            self._seat(self.waiting, fill=False)
        self.waiting_count = len(self.waiting)
        for person in self.at("lobby"):
            if self.lobby_seconds_left(person) == 0:
                person.exit = "timed_out"
                self.register.save(person)
        playing = self.at("playing")
        for person in playing:
            if self.seating.members[person.number].expelled:
                self._see_out(person, "removed", "Their page flooded the hub.")
        self.seating.review([person for person in playing if not person.exit])
