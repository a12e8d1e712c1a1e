"""The hub of a live event: people and stand-ins come and go, and a host holds the clock. It does no I/O."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from dealhall.broker.hub import Hub
from dealhall.broker.output import Frames
from dealhall.broker.pacing.floor import OpenFloor
from dealhall.broker.pacing.turns import ActiveBlock
from dealhall.broker.schedule import EventSchedule
from dealhall.broker.session import Session, token_hash
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import AgentId, Place, Plan
from dealhall.protocol.errors import Code
from dealhall.protocol.shapes import Move


class EventHub(Hub):
    """It has no plans until `add_market`, and finishes only after `close`."""

    find_holder: Callable[[Place], Session]  # For a seat that none of the study's programs holds.
    observe: Callable[[list[Entry]], list[Entry]]  # What it returns is committed with what it was shown.
    _most_tables = math.inf  # No market waits for another.

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.muted: set[Session] = set()
        self._schedule = self._rounds = EventSchedule(self._past.closed)

    @property
    def blocks(self) -> Mapping[int, ActiveBlock]:
        """Those in play, by first episode."""
        return self._live

    @property
    def paused(self) -> bool:
        return self._state.paused_at is not None

    @property
    def wake(self) -> float:
        return self._output.wake if self.paused and not self._halting.reason else super().wake

    def advance(self, now: float) -> tuple[list[Entry], Frames]:
        if not self.paused or self._halting.reason:
            entries, frames = super().advance(now)
        else:
            if (
                self.started and self._to_reopen
            ):  # After a restart, people see their tables as they left them.
                for plan in self._rounds.startable(
                    lambda p: p.first in self._to_reopen and self._has_room(p)
                ):
                    self._open(plan, self._state.time(now))
            entries, frames = self._output.take(now)
        return entries + self.observe(entries), frames

    def write(self, kind: Kind, body: dict[str, Any]) -> None:
        self._output.write(kind, 0, body)

    def add_market(self, plans: Iterable[Plan]) -> None:
        self._rounds.add(plans)
        self._may_seat = self.started

    def admit(self, who: AgentId, token: str, *, stands_in: bool = False) -> Session:
        session = Session(who, self._state.settings.move_seconds)
        session.walk_in, session.stands_in = True, stands_in
        self._by_hash[token_hash(token)] = session
        if not stands_in:
            self.sessions[who] = session
        return session

    def forget(self, token: str) -> None:
        if connection := self._by_hash.pop(token_hash(token)).connection:
            self.gateway.disconnected(connection)

    def _holder(self, place: Place) -> Session:
        return self.sessions.get(place.who) or self.find_holder(place)

    def reseat(self, live: ActiveBlock, seat: str, session: Session, now: float) -> None:
        live.hand_over(seat, session, now)
        self._retell(session, {live: seat}, now, restarted=False)
        live.show_clocks(now)

    def play_without(self, session: Session) -> None:
        """Its defaults apply at once, until `Presence.came_back`."""
        session.presence.stayed_away()
        self._stop_waiting_for(session)

    def expel(self, session: Session, why: str) -> None:
        self._output.flush(session)
        self.gateway.complain(session, Code.EXPELLED, why)
        session.presence.leave()
        self._stop_waiting_for(session)

    def notify(self, sessions: Iterable[Session], text: str | None = None) -> None:
        for session in sessions:
            if session.live:
                self._output.tell(session, {"type": "notice", "text": text})

    def pause(self, now: float) -> None:
        if not self.paused:
            self._state.paused_at = now
            for live in self._live.values():
                live.show_clocks(now)

    def resume(self, now: float) -> None:
        lost, self._state.paused_at = now - self._state.time(now), None
        for live in self._live.values():
            live.put_off(lost, added=False)
            live.show_clocks(now)
            if isinstance(live, OpenFloor):
                live.resume(now)

    def add_time(self, live: ActiveBlock, seconds: float, now: float) -> None:
        live.put_off(seconds, added=True)
        live.show_clocks(now)

    def last_call(self) -> None:
        """Every block ends with its present episode, and no more begin."""
        self._state.last_call = True
        self._rounds.keep_only(self._to_reopen)

    def end_breaks(self, now: float) -> None:
        for live in self._live.values():
            live.end_break(now)

    def close(self) -> None:
        self._rounds.expects_more = False
        self._may_seat = True

    def replied(self, session: Session, frame: dict[str, Any], now: float) -> None:
        if session.presence.gone:
            return
        if session in self.muted:
            for reply in frame["replies"]:
                reply["moves"] = [move for move in map(self._hushed, reply["moves"]) if move]
        super().replied(session, frame, now)

    def _hushed(self, move: Move) -> Move | None:
        if move["type"] != "say":
            return {key: value for key, value in move.items() if key != "text"}
        return move | {"text": ""} if self._game.public.say_spends_turn else None
