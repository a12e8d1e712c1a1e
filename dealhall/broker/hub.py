"""The hub's core. Frames and the time go in; journal entries and frames come out. It does no I/O."""

import math
from collections.abc import Collection, Container, Mapping
from typing import Any

from dealhall.base.version import VERSION
from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.gateway import Gateway
from dealhall.broker.halting import Halting
from dealhall.broker.memory import ProcessMemory
from dealhall.broker.output import Frames, Output
from dealhall.broker.queueing import first_in_queue, moving_up
from dealhall.broker.quota import JournalQuota
from dealhall.broker.replies import Replies
from dealhall.broker.resuming import Catchup, ResumeState
from dealhall.broker.room import Room
from dealhall.broker.schedule import Schedule
from dealhall.broker.seats import EndRequest, Seats, TimedRequest
from dealhall.broker.session import AgentKind, Session
from dealhall.broker.state import HubState, Injected
from dealhall.broker.status import Status, Trigger
from dealhall.journal.block import Block
from dealhall.journal.entries import Entry, Kind, Moment
from dealhall.journal.plan import STAND_IN, AgentId, Place, Plan
from dealhall.journal.settings import HubSettings
from dealhall.market.game import Game
from dealhall.protocol.shapes import Message

_TURNS_A_BATCH = 64  # Or half of the blocks in play, if that is more.
_SECONDS_TO_RECONNECT = 10


class Hub:
    """Feed `gateway.receive`, then call `advance`: after each batch of frames, and again by `wake`.

    The caller must commit the entries that `advance` returns before it sends any of the frames.
    """

    # In play at once. More would add no speed, but memory, and a queue for the cores that eats allowances.
    most_tables: float = 10_000
    offers_queues = True

    def __init__(
        self,
        game: type[Game],
        schedule: Schedule,
        tokens: Mapping[AgentId, str],
        settings: HubSettings,
        past: ResumeState,
        built_in: Collection[AgentId] = (),
        injected: Injected | None = None,
        confined: Collection[AgentId] = (),
    ) -> None:
        """`tokens` holds the hash of each agent's token.

        The caller must replace the process of a `confined` agent whenever its entry in `memories` says so.
        """
        self.game = game
        self.output = Output()
        self.state = HubState(settings, self.output, injected or {})
        self.gateway = Gateway(self, self.output, game.public.name)
        self.sessions: dict[AgentId, Session] = {}
        self.blocks: dict[int, ActiveBlock] = {}  # Those in play, by first episode.
        self.to_reopen = set(past.opened) - set(past.closed)  # An earlier hub left them unfinished.
        self.memories = {who: ProcessMemory(game) for who in confined}
        self.episodes = past.episodes
        self.started = self.finished = False
        self.halted: str | None = None  # Why it has stopped short. Another hub can resume the run.
        self._past = past
        self._schedule = schedule
        self._catchup = Catchup(game, past, self.output)
        self._halting = Halting(self.output, settings.token_budget, past.tokens_spent, settings.move_seconds)
        self._quota = JournalQuota(settings.journal_mb, self.output, past.recall(range(1)))
        self._may_open = False  # Something has changed that could let another block start.
        self._straggler: Session | None = None
        self._room = Room(game, self.sessions, self.blocks, self.memories)
        self._replies = Replies(
            self.output, self.sessions, self.blocks, self.to_reopen, self._quota, self._halting
        )
        for who, hashed in tokens.items():
            session = self.admit(who, hashed, AgentKind.BUILT_IN if who in built_in else AgentKind.OUTSIDE)
            if who in past.expelled:
                session.change(Trigger.RETIRE)
        self.output.write(Kind.START, 0, {"start": past.starts + 1, "dealhall": VERSION})

    @property
    def awaited(self) -> int:
        return sum(session.awaited for session in self.sessions.values())

    @property
    def all_in(self) -> bool:
        """As `not awaited`, without a look at every agent after every frame."""
        if not (self._straggler and self._straggler.awaited):
            self._straggler = next((session for session in self.sessions.values() if session.awaited), None)
        return self._straggler is None

    @property
    def wake(self) -> float:
        if self._halting.reason:
            return min(self._halting.deadline, self.output.wake)
        if self.state.paused_at is not None:
            return self.output.wake
        if self.state.ready or self._may_open:
            return -math.inf
        return min(self.state.next_deadline, self.output.wake)

    def start(self) -> None:
        self.started = self._may_open = True

    def recheck_schedule(self) -> None:
        self._may_open = self.started

    def advance(self, now: float) -> tuple[list[Entry], Frames]:
        if self._halting.reason:
            if self._halting.is_over(now):
                self.halted = self._halting.reason
                self.output.write_repeats()
        elif self.state.paused_at is None:
            self._play(now)
        elif self.started and self.to_reopen:  # After a restart, people see their tables as they left them.
            self._open_all(self.state.paused_at, only=self.to_reopen)
        return self.output.take(now)

    def _play(self, now: float) -> None:
        if now >= self.state.next_deadline:
            self._expire(now)
        # With all blocks in step, the hub and the agents would wait for each other in turn.
        for first in self.state.take_ready(max(_TURNS_A_BATCH, len(self.blocks) // 2)):
            active = self.blocks[first]
            episode = active.block.episode
            if active.ending:
                self._close(active)
            elif active.step(now):
                self.episodes += 1
                self._quota.episode_ended(active.sessions.values(), episode)
        if self._may_open:
            self._may_open = False
            self._open_all(now)
            if not self.blocks and not self._schedule and not self.finished:
                self._finish()

    # Agents, as they come and go. See `status`.

    def admit(self, who: AgentId, hashed_token: str, kind: AgentKind) -> Session:
        session = Session(who, kind, self.state.settings.move_seconds, self._past.starts + 1)
        self.gateway.add_token(hashed_token, session)
        if who.agent != STAND_IN or not session.stands_in:  # The game's own stand-ins share a name.
            self.sessions[who] = session
        return session

    def incident(
        self, session: Session, kind: str, detail: str, now: float, at: Moment | None = None
    ) -> None:
        self.output.incident(session.who, kind, detail, now, at)

    def first_owed(self, session: Session) -> Moment | None:
        """The move that it has owed for longest."""
        oldest = min(self._requests_of(session), key=lambda request: request.asked_at, default=None)
        oldest = first_in_queue(session) if session.queues else oldest
        return oldest.moment if oldest else None

    def joined(self, session: Session, was: Status, now: float, *, resumed: bool) -> None:
        self.recheck_schedule()
        if session.interactive:
            self.state.show_clocks()
        if was is Status.CUT_OFF:
            self._restart_clocks(session, now, _SECONDS_TO_RECONNECT)
        if resumed:
            return
        if self._halting.reason:
            self._halting.rejoined(session)
            return
        # Every request goes after all the history, so that a frame of history cannot delay an allowance.
        seats = [(active, seat) for active, seat in self._seats_of(session) if active.has_history_for(seat)]
        past_requests = sum(self._catchup.resend(active, seat) for active, seat in seats)
        if was.restarting:
            self._restart_clocks(session, now, self._catch_up_seconds(past_requests))
        with moving_up(session, now):
            for active, seat in seats:
                active.ask_again(seat, now)

    def restarting(self, session: Session) -> None:
        """Stop an agent's clock. The caller must see to it that the agent joins again, or retire it."""
        if session.connection:
            self.gateway.disconnected(session.connection)
        session.change(Trigger.RESTART)

    def outage(self, session: Session, now: float, *, over: bool) -> None:
        """Stop an agent's clock while a fault on the hub's side keeps it out of reach."""
        if over and session.status is Status.CUT_OFF:
            self._restart_clocks(session, now, _SECONDS_TO_RECONNECT)
        session.change(Trigger.RECOVERY if over else Trigger.OUTAGE)

    def play_without(self, session: Session) -> None:
        """Its defaults are played at once, until it returns."""
        if not session.status.absent:
            session.change(Trigger.STOP_WAITING)
        for request in self._requests_of(session):
            request.give_up("absent")
        for active, seat in self._seats_of(session):
            if active.reading:
                active.reading.stop_waiting(seat)

    def retire(self, session: Session) -> None:
        """Play without an agent for the rest of the run."""
        session.change(Trigger.RETIRE)
        self.play_without(session)
        if memory := self.memories.get(session.who):
            memory.process_ended()
        self.recheck_schedule()

    def keep_process(self, who: AgentId) -> None:
        """Before play: this agent is not to be restarted, whatever it could remember."""
        self.memories.pop(who, None)

    def reseat(self, active: ActiveBlock, seat: str, session: Session, now: float) -> None:
        active.hand_over(seat, session, now)
        self._catchup.resend(active, seat)
        active.ask_again(seat, now)
        active.show_clocks(now)

    def clocks(self, session: Session, now: float) -> list[Message]:
        return [clock for active, seat in self._seats_of(session) if (clock := active.clock(now, seat))]

    def _seats_of(self, session: Session) -> list[tuple[ActiveBlock, str]]:
        return [(self.blocks[first], seat) for first, seat in session.seats.items()]

    def _requests_of(self, session: Session) -> list[TimedRequest]:
        return [request for one, seat in self._seats_of(session) if (request := one.seats.waiting.get(seat))]

    def _restart_clocks(self, session: Session, now: float, extra_seconds: float) -> None:
        for request in self._requests_of(session):
            request.start_clock(now, extra_seconds)

    def _catch_up_seconds(self, requests: int) -> float:
        return min(requests * self.state.settings.move_seconds, self.state.settings.catch_up_seconds)

    # What they send, and fail to.

    def replied(self, session: Session, frame: dict[str, Any], now: float) -> None:
        if session.queues:
            with moving_up(session, now):
                self._replies.take(session, frame, now)
        else:
            self._replies.take(session, frame, now)

    def _expire(self, now: float) -> None:
        self.state.clear_deadline()
        for active in self.blocks.values():
            if active.held_at is not None:
                continue
            for request in active.seats.check_deadlines(now):
                session, allowed = request.session, f"move_seconds is {self.state.settings.move_seconds:g}"
                if session.queues and request is not first_in_queue(session):
                    continue
                at = request.moment
                if isinstance(request, EndRequest):  # No move is missed.
                    self.incident(session, "late", f"It did not end a block in time ({allowed}).", now, at)
                else:
                    words = f"It did not answer a request in time ({allowed})."
                    self.incident(session, "missed", words, now, at)
                with moving_up(session, now):
                    request.give_up("missed")
                if not session.status.absent and session.misses.add(request.asked_at, now):
                    words = "It missed deadlines, and the hub stopped waiting."
                    self.incident(session, "absent", words, now, at)
                    self.play_without(session)

    # Blocks, as they open and close.

    def holder(self, place: Place, plan: Plan) -> Session:
        return self.sessions[place.who]

    def _open_all(self, now: float, only: Container[int] | None = None) -> None:
        (room := self._room).allow(self.state.settings.blocks_at_once, self.most_tables)
        for plan in self._schedule.startable(
            lambda one: (only is None or one.first in only) and room.fits(one)
        ):
            self._open(plan, now)
            room.take(self.blocks[plan.first])

    def _open(self, plan: Plan, now: float) -> None:
        sessions, block = (
            {place.seat: self.holder(place, plan) for place in plan.places},
            Block(self.game, plan),
        )
        confined = [place for place in plan.places if place.who in self.memories]
        restarted = [place.seat for place in confined if place.seat in block.forgetful]
        self.blocks[plan.first] = active = ActiveBlock(Seats(self.state, block, sessions), restarted)
        for place in confined:
            self.memories[place.who].opened(active, place.seat)
        if plan.first not in self._past.opened:
            self.output.write(Kind.BLOCK, plan.first, plan.to_body())
        self.to_reopen.discard(plan.first)
        behind = self._catchup.begin(active)
        active.go_on(now, {s: self._catch_up_seconds(n * sessions[s].capacity) for s, n in behind.items()})

    def _close(self, active: ActiveBlock) -> None:
        plan = active.block.plan
        self.output.write(Kind.CLOSE, plan.first, None if active.block.over else {"early": True})
        del self.blocks[plan.first]
        self._schedule.close(plan)
        active.seats.vacate()
        for who in self.memories.keys() & {place.who for place in plan.places}:
            self.memories[who].closed(active)
        self._may_open = True

    def _finish(self) -> None:
        self.finished = True
        self.output.write_repeats()
        self.output.write(Kind.FINISH, 0, {"episodes": self.episodes})
        for session in self.sessions.values():
            self.output.flush(session)
            self.output.send_to(session, {"type": "bye"})
