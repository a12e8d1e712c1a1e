"""What people and their host can do at an event, and what happens by itself as time passes."""

import asyncio
import math
import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, Literal

from dealhall.base.errors import Stopped, UserError
from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.event_hub import EventHub
from dealhall.broker.resuming import ResumeState
from dealhall.broker.server import Appender, RunningTime, Server
from dealhall.broker.status import Status
from dealhall.hosted import host_commands
from dealhall.hosted.markets import Market, next_condition, rounds, seats_for_people, split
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

_TICK_SECONDS = 0.25
_LAST_WORD_SECONDS = 3.0  # For open pages, which ask every two, to fetch their codes.


class Conflict(UserError):
    """It cannot be done as things stand."""


class LiveEvent:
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
        self.closing = False  # By itself, as soon as nobody who is present needs the server.
        self._closes_at = math.inf
        self.progress = progress = Progress.of(journal)
        self.participants = Participants(self.folder)
        self.payroll = Payroll(self.study, progress) if self.study.people.pay else None
        self.hub = EventHub(
            rules_half(self.study.game),
            tokens,
            self.study.hub,
            past,
            self.study.built_in,
            find_holder=lambda place: self.seating.holder(place),
            follow=self._follow,
        )
        self.hub.state.allow_reading(self.study.people.reading_seconds)
        self.server = server = Server(self.hub, writer, after_each, clock)
        settings = self.study.people.model_copy(update=progress.settings)
        self.seating: Seating = Seating(server, self.hub, self.participants, settings)
        for market in progress.markets:
            self.hub.add_market(rounds(self.study, market))
        if progress.ended:
            self.hub.end_early()
        if progress.paused:
            self.hub.pause(server.now())
        server.spawn(self._keep_ticking())

    @property
    def people(self) -> People:
        return self.seating.people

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

    def lobby_seconds_left(self, person: Person) -> float | None:
        limit = self.people.lobby_seconds
        return max(0, person.ready_since + limit - time.time()) if limit and person.ready_since else None

    def admit(self, person: Person) -> None:
        self.participants.save(person)
        self._write(Kind.JOINED, {"person": person.number, "at": person.joined})
        self.seating.admit(person)

    def ask(self, person: Person, action: str) -> None:
        """Asking twice does no harm, and nor does asking a moment too late."""
        stage = self.stage(person)
        if action in ("ready", "unready") and stage in ("rules", "lobby"):
            since = (person.ready_since or time.time()) if action == "ready" else None
            self.participants.update(person, ready_since=since)
            self.waiting_count = len(self.waiting)
        elif action == "alone" and stage == "lobby":
            if not self.people.alone:
                raise Conflict("The host starts the markets in this event.")
            self._seat([person], fill=True)
        elif action == "back" and stage == "playing" and person.away:
            self.seating.give_back(person)
        elif action == "quit" and stage in ("rules", "lobby", "playing", "survey"):
            self._dismiss(person, "quit", "They chose to leave.")

    def answer(self, person: Person, answers: dict[str, Any]) -> None:
        if (stage := self.stage(person)) == "survey":
            read = {one.name: one.read(answers.get(one.name)) for one in self.people.survey}
            self.participants.update(person, answers=read)
        elif stage != "done":
            raise Conflict("The survey comes after play.")

    def execute(self, command: host_commands.Command) -> None:
        hub, now = self.hub, self.server.now()
        match command:
            case host_commands.Start():
                if not self._seat(self.waiting, fill=command.fill):
                    enough = "Nobody is" if command.fill else f"Fewer than {self.size} people are"
                    raise Conflict(f"{enough} present and ready.")
            case host_commands.AddTime():
                for active in self._blocks_of(command.market):
                    active.add_time(command.seconds, now)
            case host_commands.EndReading():
                for active in self._blocks_of(command.market):
                    if active.reading:
                        active.reading.mark_ready(active.sessions, "host")
            case host_commands.Announce():
                hub.notify(self.seating.sessions.values(), command.text or None)
            case host_commands.Change():
                self.seating.change_settings(command.model_dump(exclude={"action"}, exclude_none=True))
            case host_commands.AboutPerson():
                self._execute_on_person(command)
            case host_commands.Plain(action="pause"):
                hub.pause(now)
            case host_commands.Plain(action="resume"):
                hub.resume(now)
            case host_commands.Plain(action="end"):
                hub.end_early()
            case host_commands.Plain(action="close"):
                if not self.may_close:
                    raise Conflict("End the event first, and let its markets finish.")
                hub.resume(now)
                hub.close()
        self._write(Kind.HOST, command.model_dump(exclude_none=True))

    def interrupt(self, stop: Stopped) -> None:
        """Ctrl-C finishes an event that has nothing left to play. Any other stops, so that it can resume.

        Other signals may be a restart of the machine, so they neither end an event nor cut a survey short.
        """
        progress, by_host = self.progress, stop.signal == signal.SIGINT
        if self.server.done.done():
            return
        if by_host and progress.markets and progress.played_out and not self.closing:
            self.closing = True
            for action in ("end", "resume"):
                self.execute(host_commands.Plain(action=action))
            self.hub.start()
        elif self.may_close and (by_host or not self.answering):
            self.execute(host_commands.Plain(action="close"))
        else:
            self.server.fail(stop)

    def close(self) -> None:
        self.server.done.cancel()  # So that play stops before the participants' file does.
        self.participants.close()

    @property
    def may_close(self) -> bool:
        return self.progress.ended and self.progress.at_rest

    def block_of(self, market: Market) -> ActiveBlock | None:
        scene = self.progress.scenes.get(market.number)
        return self.hub.blocks.get(scene.plan.first) if scene else None

    def _blocks_of(self, number: int | None) -> list[ActiveBlock]:
        """Of one market, or of all."""
        markets = (market for market in self.progress.markets if number in (None, market.number))
        return list(filter(None, map(self.block_of, markets)))

    def _execute_on_person(self, command: host_commands.AboutPerson) -> None:
        if not (person := self.participants.people.get(command.person)):
            raise UserError(f"There is no person {command.person}.")
        session = self.seating.sessions[person.number]
        if command.action == "remove":
            if self.stage(person) in ("done", "idle", "timed_out", "quit"):
                raise Conflict(f"Person {person.number} has finished already.")
            self._dismiss(person, "removed", "The host removed them.")
        elif command.action == "stand_in":
            if self.stage(person) != "playing":
                raise Conflict(f"Person {person.number} has no seat.")
            self.seating.take_away(person, "replaced")
        else:
            self.participants.update(person, muted=command.action == "mute")
            self.hub.set_muted(session, person.muted)
            self.hub.notify([session])

    def _dismiss(self, person: Person, how: Literal["removed", "quit"], why: str) -> None:
        session = self.seating.sessions[person.number]
        if self.stage(person) == "playing":
            self.hub.incident(session, how, why, self.server.now())
        over = sum(part.over for part in self.progress.of_person[person.number])
        self.participants.update(person, exit=how, left_after=over)
        self.seating.assign_seats()
        self.hub.dismiss(session, "You are no longer in this event.")

    def _seat(self, people: list[Person], *, fill: bool) -> list[Market]:
        markets = split(self.study, self.progress.markets, [person.number for person in people], fill=fill)
        for market in markets:
            self._write(Kind.MARKET, asdict(market))
            self.hub.add_market(rounds(self.study, market))
        return markets

    def _write(self, kind: Kind, body: dict[str, Any]) -> None:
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

    async def _keep_ticking(self) -> None:
        while not self.server.done.done():
            self.tick()
            await asyncio.sleep(_TICK_SECONDS)

    def tick(self) -> None:
        """Do whatever has become due by the passing of time."""
        if self.people.start == "full" and not self.hub.paused:
            self._seat(self.waiting, fill=False)
        self.waiting_count = len(waiting := self.waiting)
        if self.payroll:
            self.payroll.count_waiting(waiting, self.participants, self.server.now())
        for person in self.at("lobby"):
            if self.lobby_seconds_left(person) == 0:
                self.participants.update(person, exit="timed_out")
        playing = self.at("playing")
        for person in playing:
            if self.seating.sessions[person.number].status is Status.EXPELLED:
                self._dismiss(person, "removed", "Their page flooded the hub.")
        self.seating.review([person for person in playing if not person.exit])
        if self.closing:
            self._close_when_all_are_served()

    def _close_when_all_are_served(self) -> None:
        now = self.server.now()
        self.hub.end_breaks(now)
        if not self.may_close or self.answering:
            return
        self._closes_at = min(self._closes_at, now + _LAST_WORD_SECONDS)
        # A page hangs up once it shows its code.
        if now >= self._closes_at or not any(map(self.seating.is_present, self.participants.people.values())):
            self.closing = False
            self.execute(host_commands.Plain(action="close"))
