"""The hub of a live event: people and stand-ins come and go, and a host holds the clock. It does no I/O."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from dealhall.broker.hub import Hub
from dealhall.broker.output import Frames
from dealhall.broker.resuming import ResumeState
from dealhall.broker.schedule import EventSchedule
from dealhall.broker.session import Session
from dealhall.broker.stand_ins import screen, without_text
from dealhall.broker.status import Trigger
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import AgentId, Place, Plan
from dealhall.journal.settings import HubSettings
from dealhall.market.game import Game
from dealhall.protocol.errors import Code


class EventHub(Hub):
    """It has no plans until `add_market`, and finishes only after `close`."""

    most_tables = math.inf  # No market waits for another.
    offers_queues = False  # Nor does a person wait for a program's other markets.

    def __init__(
        self,
        game: type[Game],
        tokens: Mapping[AgentId, str],
        settings: HubSettings,
        past: ResumeState,
        built_in: Collection[AgentId],
        find_holder: Callable[[Place, Plan], Session],
        follow: Callable[[Entry], Iterable[Entry]],
    ) -> None:
        """`find_holder` fills a seat that none of the study's programs holds.

        `follow` is shown every entry once, in the journal's order. What it returns is committed with it.
        """
        self._markets = EventSchedule(past.closed)
        super().__init__(game, self._markets, tokens, settings, past, built_in)
        self._find_holder = find_holder
        self._follow = follow
        self._followed = 0  # Of the entries that are not yet committed.
        self._muted: set[Session] = set()

    @property
    def paused(self) -> bool:
        return self.state.paused_at is not None

    def advance(self, now: float) -> tuple[list[Entry], Frames]:
        entries, frames = super().advance(now)
        self._show(entries)
        self._followed = 0
        return entries, frames

    def write(self, kind: Kind, body: dict[str, Any]) -> None:
        """It has been followed when this returns."""
        self.output.write(kind, 0, body)
        self._show(self.output.entries)

    def _show(self, entries: list[Entry]) -> None:
        while self._followed < len(entries):
            self._followed += 1
            entries += self._follow(entries[self._followed - 1])

    def add_market(self, plans: Iterable[Plan]) -> None:
        self._markets.add(plans)
        self.recheck_schedule()

    def holder(self, place: Place, plan: Plan) -> Session:
        return self.sessions.get(place.who) or self._find_holder(place, plan)

    def welcome_back(self, session: Session) -> None:
        """A person who takes their seat again starts with a clean slate."""
        session.misses.clear()
        if session.status.absent:
            session.change(Trigger.RETURN)

    def dismiss(self, session: Session, why: str) -> None:
        self.output.flush(session)
        self.output.complain(session, Code.EXPELLED, why)
        self.retire(session)

    def set_muted(self, session: Session, muted: bool) -> None:
        (self._muted.add if muted else self._muted.discard)(session)

    def notify(self, sessions: Iterable[Session], text: str | None = None) -> None:
        for session in sessions:
            if session.interactive:
                self.output.tell(session, {"type": "notice", "text": text})

    def pause(self, now: float) -> None:
        if not self.paused:
            self.state.pause(now)
            for active in self.blocks.values():
                active.show_clocks(now)

    def resume(self, now: float) -> None:
        seconds = self.state.resume(now)
        for active in self.blocks.values():
            active.resume(seconds, now)

    def end_early(self, now: float) -> None:
        """Every block ends with its present episode, with no break after it, and no more begin."""
        self.state.end_early()
        self._markets.keep_only(self.to_reopen)
        for active in self.blocks.values():
            active.end_break(now)

    def close(self) -> None:
        self._markets.expect_no_more()
        self.start()

    def replied(self, session: Session, frame: dict[str, Any], now: float) -> None:
        if session.status.out:
            return
        if session in self._muted:
            for reply in frame["replies"]:
                reply["moves"] = without_text(reply["moves"], self.game.public)
        if session.stands_in:
            screen(session, frame, self.blocks)
        super().replied(session, frame, now)
