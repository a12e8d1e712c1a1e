"""The hub's core. Frames and the time go in; journal entries and frames come out. It does no I/O."""

import math
from collections.abc import Collection, Container, Iterable, Mapping
from typing import Any

from dealhall.base.version import VERSION
from dealhall.broker.allowance import Allowances
from dealhall.broker.gateway import Gateway
from dealhall.broker.halting import Halting
from dealhall.broker.output import Frames, Output
from dealhall.broker.pacing.floor import OpenFloor
from dealhall.broker.pacing.turns import ActiveBlock, digest
from dealhall.broker.resuming import Catchup, ResumeState
from dealhall.broker.schedule import Order, Schedule
from dealhall.broker.session import Session
from dealhall.broker.state import HubState, Injected
from dealhall.journal.block import Block
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import AgentId, Place, Plan
from dealhall.journal.settings import HubSettings
from dealhall.market.game import Game
from dealhall.protocol import ERROR_RECORD, HALT_RECORD, limits
from dealhall.protocol.errors import Code

# Half of `blocks_at_once`. With all blocks in step, the hub and the agents would wait for each other in turn.
_TURNS_A_BATCH = 64
_SECONDS_TO_FIND_THE_WAY_BACK = 10


class Hub:
    """Feed `gateway.receive`, then call `advance`: after each batch of frames, and again by `wake`.

    The caller must commit the entries that `advance` returns before it sends any of the frames.
    """

    # In play at once. More would add no speed, but memory, and a queue for the cores that eats allowances.
    _most_tables: float = 10_000

    def __init__(
        self,
        game: type[Game],
        plans: Iterable[Plan],
        tokens: Mapping[AgentId, str],
        settings: HubSettings,
        past: ResumeState,
        built_in: Collection[AgentId] = (),
        injected: Injected | None = None,
        forgetting: Collection[AgentId] = (),
    ) -> None:
        """`tokens` holds the hash of each agent's token.

        An agent in `forgetting` meets no market twice until the caller clears its `memory`.
        """
        self.sessions = {
            who: Session(who, settings.move_seconds, built_in=who in built_in, forgets=who in forgetting)
            for who in tokens
        }
        self.episodes = past.episodes
        self.started = self.finished = False
        self.halted: str | None = None  # Why it has stopped short. Another hub can take the run up.
        self._game = game
        self._past = past
        self._output = Output()
        self._catchup = Catchup(past, self._output)
        self._state = HubState(settings, self._output, past.starts + 1, ready=[], injected=injected or {})
        self._halting = Halting(self._output, settings.token_budget, past.tokens_spent, settings.move_seconds)
        self._allowances = Allowances(settings.journal_mb, self._output, past.recall(range(1)))
        self._schedule: Order = Schedule(plans, past.closed)
        self._live: dict[int, ActiveBlock] = {}
        self._to_reopen = set(past.opened) - set(past.closed)
        self._may_seat = False
        self._straggler: Session | None = None
        for who in self.sessions.keys() & past.expelled:
            self.sessions[who].presence.leave()
        self._by_hash = {hashed: self.sessions[who] for who, hashed in tokens.items()}
        self.gateway = Gateway(self, self._output, self._by_hash, game.public.name, self._state.start)
        self._output.write(Kind.START, 0, {"start": self._state.start, "dealhall": VERSION})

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
            return min(self._halting.deadline, self._output.wake)
        if self._state.ready or self._may_seat:
            return -math.inf
        return min(self._state.next_deadline, self._output.wake)

    def start(self) -> None:
        self.started = self._may_seat = True

    def advance(self, now: float) -> tuple[list[Entry], Frames]:
        if self._halting.reason:
            if self._halting.is_over(now):
                self.halted = self._halting.reason
                self._output.write_repeats()
            return self._output.take(now)
        if now >= self._state.next_deadline:
            self._expire(now)
        ready, self._state.ready = self._state.ready[:_TURNS_A_BATCH], self._state.ready[_TURNS_A_BATCH:]
        for live in ready:
            if live.ending:
                self._close(live)
                continue
            episode = live.block.episode
            if live.step(now):
                self.episodes += 1
                self._allowances.episode_ended(live, episode)
        if self._may_seat:
            self._may_seat = False
            for plan in self._schedule.startable(self._has_room):
                self._open(plan, now)
            if not self._live and not self._schedule and not self.finished:
                self._finish()
        return self._output.take(now)

    def incident(self, session: Session, kind: str, detail: str, now: float) -> None:
        self._output.incident(session.who, kind, detail, now)

    def restarting(self, session: Session) -> None:
        """Stop an agent's clock. The caller must see to it that the agent joins again, or retire it."""
        session.restarting, session.cut_off = True, False
        if session.connection:
            self.gateway.disconnected(session.connection)

    def outage(self, session: Session, over: bool, now: float) -> None:
        """Stop an agent's clock while a fault on the hub's side keeps it out of reach."""
        if session.cut_off and over:
            for request in session.requests.values():
                request.live.start_clock(request, now, _SECONDS_TO_FIND_THE_WAY_BACK)
        session.cut_off = not over

    def retire(self, session: Session, kind: str, detail: str, now: float) -> None:
        """Play on without an agent for the rest of the run."""
        self.incident(session, kind, detail, now)
        session.presence.leave()
        session.restarting = False
        self._stop_waiting_for(session)
        self._may_seat = self.started

    def joined(self, session: Session, resumed: bool, now: float) -> None:
        self.outage(session, True, now)
        session.presence.heard(now)
        self._may_seat = self.started
        self._state.shows_clocks |= session.live
        if resumed:
            return
        if self._halting.reason:
            self._halting.rejoined(session)
            return
        restarted, session.restarting = session.restarting, False
        self._retell(session, session.seats, now, restarted=restarted)

    def _retell(
        self, session: Session, seats: Mapping[ActiveBlock, str], now: float, *, restarted: bool
    ) -> None:
        # Every request goes after all the history, so that a frame of history cannot delay an allowance.
        to_rehearse = sum(
            self._catchup.tell(live, Block(self._game, live.block.plan), [seat])[seat]
            for live, seat in seats.items()
        )
        for live, seat in seats.items():
            if restarted and seat in live.waiting:
                live.start_clock(live.waiting[seat], now, self._catch_up_time(to_rehearse))
            live.ask_again(seat, now)
            live.show_clocks(now, seat)

    def replied(self, session: Session, frame: dict[str, Any], now: float) -> None:
        for record in frame.get("records", ()):
            self._keep(session, record, now)
        for reply in frame["replies"]:
            id = reply["request"]
            if self._halting.reason:  # Moves are asked for again when the run resumes.
                self._halting.replied(session, id)
            elif request := session.requests.get(id):
                assert session.stream
                session.stream.confirm(request.ids[id])
                self._trim(session, request.live, reply, request.replies, now)
                request.live.take(request, reply, now)
            elif floor_seat := session.floor_seats.get(id):
                self._trim(session, floor_seat.floor, reply, floor_seat.replies, now)
                floor_seat.floor.hear(floor_seat, reply, now)
            elif id in session.late:
                session.presence.heard(now)
                self.incident(session, "late", "It replied after the deadline.", now)
                self.gateway.complain(session, Code.TOO_LATE, f"The deadline of request {id} has passed.")
            elif not self._was_issued(session, id):
                self.incident(session, "rubbish", "It replied to a request that was never made.", now)
                self.gateway.complain(session, Code.UNKNOWN_REQUEST, f"There is no request {id!r}.")

    def _trim(
        self, session: Session, live: ActiveBlock, reply: dict[str, Any], seen: Container[bytes], now: float
    ) -> None:
        if not session.built_in and self._allowances.trim(session, live.block.episode, reply, seen):
            self._out_of_room(session, now)

    def _out_of_room(self, session: Session, now: float) -> None:
        self.incident(session, "journal_full", self._allowances.refusal, now)
        if session.warnings.spend(1, now):
            self.gateway.complain(session, Code.JOURNAL_FULL, self._allowances.refusal)

    def _was_issued(self, session: Session, id: str) -> bool:
        start, _, count = id.partition(".")
        if not (start.isdecimal() and count.isdecimal()):
            return False
        return (1, 1) <= (int(start), int(count)) <= (self._state.start, session.asked)

    def _keep(self, session: Session, record: dict[str, Any], now: float) -> None:
        episode = record["episode"]
        live = next((live for live in session.seats if episode in live.block.plan.episodes), None)
        seat = live and session.seats[live]
        receipt = {"type": "recorded", "episode": episode, "id": record["id"], "kept": True}
        if not live or not seat or episode > live.block.episode:
            if not self._to_reopen:  # Otherwise its block may yet be reopened, and it will be sent again.
                self._output.tell(session, receipt | {"kept": False})
            return
        body = {"seat": seat, "id": record["id"], "kind": record["kind"], "data": record["data"]}
        if new := (key := digest([episode, body])) not in live.record_keys:
            if not self._allowances.admits_record(session, body):
                self._out_of_room(session, now)
                self._output.tell(session, receipt | {"kept": False})
                return
            live.record_keys.add(key)
            self._output.write(Kind.RECORD, episode, body)
            if record["kind"] == ERROR_RECORD:
                self.incident(session, "error", str(record["data"])[: limits.REASON_CHARS], now)
        if session.built_in and (new or record["kind"] == HALT_RECORD):
            self._halting.heed(session, record, self.sessions.values(), now)
        self._output.tell(session, receipt)

    def _has_room(self, plan: Plan) -> bool:
        return (
            len(self._live) < self._state.settings.blocks_at_once
            and all(self.sessions[p.who].can_take(plan) for p in plan.places if p.who in self.sessions)
            and sum(live.block.size for live in self._live.values()) < self._most_tables
        )

    def _holder(self, place: Place) -> Session:
        return self.sessions[place.who]

    def _open(self, plan: Plan, now: float) -> None:
        sessions, block = {place.seat: self._holder(place) for place in plan.places}, Block(self._game, plan)
        self._live[plan.first] = live = (OpenFloor if block.open_floor else ActiveBlock)(
            self._state, block, sessions
        )
        for session in sessions.values():
            if session.memory:
                session.memory.meet(plan)
        if plan.first not in self._past.opened:
            self._output.write(Kind.BLOCK, plan.first, plan.to_body())
        self._to_reopen.discard(plan.first)
        to_rehearse = self._catchup.tell(live, live.block, sessions)
        if live.block.refusals and not block.open_floor:
            live.block.refusals = []
            self._output.write(Kind.AGAIN, live.block.episode, None)
        live.ask_all(now, {s: self._catch_up_time(n * sessions[s].capacity) for s, n in to_rehearse.items()})

    def _catch_up_time(self, requests: int) -> float:
        settings = self._state.settings
        return min(requests * settings.move_seconds, settings.catch_up_seconds)

    def _expire(self, now: float) -> None:
        self._state.next_deadline = math.inf
        for live in self._live.values():
            if live.alarm <= now:
                live.alarm = math.inf
                self._state.ready.append(live)
            self._state.due_at(live.alarm)
            for request in list(live.waiting.values()):
                session = request.session
                if session.restarting or session.cut_off:
                    continue
                if request.deadline > now:
                    self._state.due_at(request.deadline)
                    continue
                allowed = f"move_seconds is {self._state.settings.move_seconds:g}"
                self.incident(session, "missed", f"It did not answer a request in time ({allowed}).", now)
                live.give_up(request, "missed")
                if session.presence.missed(request.asked_at, now):
                    self.incident(session, "absent", "It missed deadlines, and the hub stopped waiting.", now)
                    self._stop_waiting_for(session)

    def _stop_waiting_for(self, session: Session) -> None:
        for request in dict.fromkeys(session.requests.values()):
            request.live.give_up(request, "absent")

    def _close(self, live: ActiveBlock) -> None:
        plan = live.block.plan
        self._output.write(Kind.CLOSE, plan.first, None if live.block.over else {"early": True})
        del self._live[plan.first]
        self._schedule.close(plan)
        for session in live.sessions.values():
            del session.seats[live]
        self._may_seat = True

    def _finish(self) -> None:
        self.finished = True
        self._output.write_repeats()
        self._output.write(Kind.FINISH, 0, {"episodes": self.episodes})
        for session in self.sessions.values():
            self._output.flush(session)
            if session.connection and session.stream:
                self._output.send(session.connection, session.stream.codec.encode({"type": "bye"}))
