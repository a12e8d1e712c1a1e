"""The hub's core. Frames and the time go in; journal entries and frames come out. It does no I/O."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

from dealhall.base.version import VERSION
from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.gateway import Gateway
from dealhall.broker.halting import Halting
from dealhall.broker.memory import ProcessMemory
from dealhall.broker.output import Frames, Output
from dealhall.broker.queueing import first_in_queue, moving_up
from dealhall.broker.quota import JournalQuota
from dealhall.broker.resuming import Catchup, ResumeState
from dealhall.broker.schedule import Schedule
from dealhall.broker.seats import EndRequest, Seats, TimedRequest, digest
from dealhall.broker.session import AgentKind, Session
from dealhall.broker.state import HubState, Injected
from dealhall.broker.status import Status, Trigger
from dealhall.journal.block import Block
from dealhall.journal.entries import Entry, Kind, Moment
from dealhall.journal.plan import STAND_IN, AgentId, Place, Plan
from dealhall.journal.settings import HubSettings
from dealhall.market.game import Game
from dealhall.protocol import ERROR_RECORD, HALT_RECORD, limits
from dealhall.protocol.errors import Code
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
        self._tables = 0  # In play, as counted while blocks are being opened.
        self._straggler: Session | None = None
        self._on_a_floor: dict[str, bool] = {}  # By condition.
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
            self._open_all(lambda p: p.first in self.to_reopen and self._has_room(p), self.state.paused_at)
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
            self._open_all(self._has_room, now)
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
                self._take_replies(session, frame, now)
        else:
            self._take_replies(session, frame, now)

    def _take_replies(self, session: Session, frame: dict[str, Any], now: float) -> None:
        halting, requests = self._halting, session.requests
        for record in frame.get("records", ()):
            self._keep_record(session, record, now)
        for reply in frame["replies"]:
            id = reply["request"]
            if halting.reason:  # Moves are asked for again when the run resumes.
                halting.replied(session, id)
            elif request := requests.get(id):
                if not session.built_in:
                    self._quota.trim(session, request, reply, now)
                request.take(reply, now)
            elif id in session.late:
                session.return_if_allowed(now)
                self.incident(session, "late", "It replied after the deadline.", now)
                self.output.complain(session, Code.TOO_LATE, f"The deadline of request {id} has passed.")
            elif not session.was_issued(id):
                self.incident(session, "rubbish", "It replied to a request that was never made.", now)
                self.output.complain(session, Code.UNKNOWN_REQUEST, f"There is no request {id!r}.")

    def _keep_record(self, session: Session, record: dict[str, Any], now: float) -> None:
        episode = record["episode"]
        receipt = {"type": "recorded", "episode": episode, "id": record["id"], "kept": True}
        first = next(
            (first for first in session.seats if first <= episode <= self.blocks[first].block.episode), 0
        )
        if not (active := self.blocks.get(first)):
            if not self.to_reopen:  # Otherwise its block may yet be reopened, and it will be sent again.
                self.output.tell(session, receipt | {"kept": False})
            return
        body = {
            "seat": session.seats[first],
            "id": record["id"],
            "kind": record["kind"],
            "data": record["data"],
        }
        if session.stands_in:
            body["stand_in"] = True
        if new := (key := digest([episode, body])) not in active.record_keys:
            if not self._quota.admits_record(session, body, now):
                self.output.tell(session, receipt | {"kept": False})
                return
            active.record_keys.add(key)
            self.output.write(Kind.RECORD, episode, body)
            if record["kind"] == ERROR_RECORD:
                words = str(record["data"])[: limits.REASON_CHARS]
                self.incident(session, "error", words, now, Moment(episode))
        if session.built_in and (new or record["kind"] == HALT_RECORD):
            self._halting.see_record(session, record, self.sessions.values(), now)
        self.output.tell(session, receipt)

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

    def _has_room(self, plan: Plan) -> bool:
        return (
            len(self.blocks) < self.state.settings.blocks_at_once
            and all(self._can_take(place, plan) for place in plan.places if place.who in self.sessions)
            and self._tables < self.most_tables
        )

    def _can_take(self, place: Place, plan: Plan) -> bool:
        session = self.sessions[place.who]
        memory = self.memories.get(place.who)
        return session.status.out or (
            len(session.seats) < session.capacity
            and not (session.queues and session.seats and self._cannot_queue(session, plan))
            and (not memory or memory.admits(plan, place.seat))
        )

    def _cannot_queue(self, session: Session, plan: Plan) -> bool:
        """An open floor's clock stops for nobody, so an agent that queues plays it alone."""
        if plan.condition not in self._on_a_floor:
            self._on_a_floor[plan.condition] = Block(self.game, plan).open_floor
        return self._on_a_floor[plan.condition] or self.blocks[next(iter(session.seats))].block.open_floor

    def _open_all(self, has_room: Callable[[Plan], bool], now: float) -> None:
        self._tables = sum(active.block.size for active in self.blocks.values())
        for plan in self._schedule.startable(has_room):
            self._open(plan, now)
            self._tables += self.blocks[plan.first].block.size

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
