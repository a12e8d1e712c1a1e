"""What people can do at an event, what happens by itself as time passes, and how it closes."""

import asyncio
import math
import signal
import time
from collections.abc import Callable, Mapping
from typing import Any

from dealhall.base.errors import Stopped
from dealhall.broker.resuming import ResumeState
from dealhall.broker.server import Appender, RunningTime
from dealhall.broker.status import Status
from dealhall.hosted import host_actions, host_commands
from dealhall.hosted.event_state import Conflict, EventState
from dealhall.hosted.participants import Person
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.study.loading import LoadedStudy

__all__ = ["Conflict", "LiveEvent"]

_TICK_SECONDS = 0.25
_LAST_WORD_SECONDS = 3.0  # For open pages, which ask every two, to fetch their codes.


class LiveEvent(EventState):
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
        super().__init__(loaded, journal, past, tokens, writer, after_each, clock)
        self.closing = False  # By itself, as soon as nobody who is present needs the server.
        self._closes_at = math.inf
        self.server.spawn(self._keep_ticking())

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
            self.seat([person], fill=True)
        elif action == "back" and stage == "playing" and person.away:
            self.seating.give_back(person)
        elif action == "quit" and stage in ("rules", "lobby", "playing", "survey"):
            self.dismiss(person, "quit", "They chose to leave.")

    def answer(self, person: Person, answers: dict[str, Any]) -> None:
        if (stage := self.stage(person)) == "survey":
            read = {one.name: one.read(answers.get(one.name)) for one in self.people.survey}
            self.participants.update(person, answers=read)
        elif stage != "done":
            raise Conflict("The survey comes after play.")

    def execute(self, command: host_commands.Command) -> None:
        host_actions.execute(self, command)

    def interrupt(self, stop: Stopped) -> None:
        """Ctrl-C finishes an event that has nothing left to play. Any other stops, so that it can resume.

        Other signals may be a restart of the machine, so they neither end an event nor cut a survey short.
        """
        progress, by_host = self.progress, stop.signal == signal.SIGINT
        if self.server.done.done():
            return
        if by_host and progress.markets and progress.played_out and not self.closing:
            self.closing = True
            self.execute(host_commands.Plain(action="end"))
            self.hub.start()
        elif self.may_close and (by_host or not self.answering):
            self.execute(host_commands.Plain(action="close"))
        else:
            self.server.fail(stop)

    def close(self) -> None:
        self.server.done.cancel()  # So that play stops before the participants' file does.
        self.participants.close()

    async def _keep_ticking(self) -> None:
        while not self.server.done.done():
            self.tick()
            await asyncio.sleep(_TICK_SECONDS)

    def tick(self) -> None:
        """Do whatever has become due by the passing of time."""
        if self.people.start == "full" and not self.hub.paused:
            self.seat(self.waiting, fill=False)
        self.waiting_count = len(waiting := self.waiting)
        if self.payroll:
            self.payroll.count_waiting(waiting, self.participants, self.server.now())
        for person in self.at("lobby"):
            if self.lobby_seconds_left(person) == 0:
                self.participants.update(person, exit="timed_out")
        playing = self.at("playing")
        for person in playing:
            if self.seating.sessions[person.number].status is Status.EXPELLED:
                self.dismiss(person, "removed", "Their page flooded the hub.")
        self.seating.review([person for person in playing if not person.exit])
        self._hold_markets()
        if self.closing:
            self._close_when_all_are_served()

    def _hold_markets(self) -> None:
        for active in self.hub.blocks.values():
            was_held, now = active.held_at is not None, self.server.now()
            if missed := self.missed_in(active):
                active.hold(now)
            elif was_held:
                active.release(now)
            if was_held != bool(missed):
                self.hub.notify(active.sessions.values())
                self.server.nudge()

    def _close_when_all_are_served(self) -> None:
        now = self.server.now()
        if not self.may_close or self.answering:
            return
        self._closes_at = min(self._closes_at, now + _LAST_WORD_SECONDS)
        # A page hangs up once it shows its code.
        if now >= self._closes_at or not any(map(self.seating.is_present, self.participants.people.values())):
            self.closing = False
            self.execute(host_commands.Plain(action="close"))
