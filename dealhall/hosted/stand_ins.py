"""Finds a stand-in for a seat, and another if that one fails: the study's own first, and the game's last."""

import asyncio
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.event_hub import EventHub
from dealhall.broker.server import Server
from dealhall.broker.session import AgentKind, Session, token_hash
from dealhall.hosted.in_process import InProcess
from dealhall.hosted.stand_in_copies import Copies, Launch
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import STAND_IN, AgentId, Place, Plan
from dealhall.journal.study import Entrant, Study
from dealhall.protocol.registry import short_name
from dealhall.study.stand_ins import usual_stand_in

_LAST_SECONDS = 1.0  # Of a request. The seat changes hands then, and so its move is not missed.


class StandIns:
    def __init__(self, server: Server, hub: EventHub, built_in: Mapping[str, str]) -> None:
        self._server = server
        self._hub = hub
        self._built_in = built_in
        self.in_process = InProcess(server)
        self._playing: dict[Session, tuple[str, asyncio.Task[None]]] = {}  # Those in this process.
        self._own: dict[str, Copies] = {}  # By role.
        self._study: Study | None = None
        self._seats_had: dict[int, dict[AgentId, str]] = defaultdict(dict)  # By block, and then by copy.
        self._replaced = Counter[str]()  # Seats that the study's own did not keep or take, by role.

    def add_own(
        self, study: Study, tokens: Mapping[AgentId, str], launch: Launch, takeovers: Iterable[Entry]
    ) -> None:
        """Before play. `takeovers` are those in the journal."""
        self._study = study
        for one in study.stand_ins:
            self._own[one.agent.role] = Copies(one, self._server, self._hub, tokens, launch)
        for body in (entry.body for entry in takeovers):
            self._seats_had[body["block"]][AgentId(body["agent"], body["role"])] = body["seat"]

    def take(self, place: Place, plan: Plan) -> Session:
        if not (copies := self._own.get(place.role)):
            return self._start(place.role, self._built_in[place.role])
        if self._would_meet_itself(copies.agent, plan):
            copies.trouble = "It has a seat of its own in that market, and may not meet itself."
        elif session := copies.free(self._barred_from(place, plan)):
            return self._note_takeover(session, place, plan)
        elif not copies.given_up:  # Otherwise the host is still told why it was.
            room = copies.ready or not copies.agent.remote
            copies.trouble = "It had no room for another seat." if room else "It is not connected."
        return self._last_resort(place, plan)

    def review(self) -> None:
        """Call this often."""
        for active in list(self._hub.blocks.values()):
            for seat, session in list(active.sessions.items()):
                if session.replaceable and (fault := self._fault(active, seat)):
                    self._replace(active, seat, *fault)
        for copies in self._own.values():
            copies.review()
        for session in [session for session in self._playing if not session.seats]:
            token, task = self._playing.pop(session)
            task.cancel()
            self._hub.gateway.revoke_token(token_hash(token))

    def reports(self) -> list[dict[str, Any]]:
        """For the host: how the study's own stand-in of each role is doing."""
        return [
            {
                "name": copies.agent.name,
                "role": role,
                "ready": copies.ready,
                "seats": sum(len(session.seats) for session in copies.by_session),
                "built_in": short_name(self._built_in[role]),
                "replaced": self._replaced[role],
                "trouble": copies.trouble,
            }
            for role, copies in self._own.items()
        ]

    def _barred_from(self, place: Place, plan: Plan) -> list[str]:
        had = self._seats_had[plan.first].items()
        return [who.agent for who, seat in had if who.role == place.role and seat != place.seat]

    def _would_meet_itself(self, agent: Entrant, plan: Plan) -> bool:
        """In another's seat it could throw the game to its owner's own."""
        assert self._study
        if not agent.owner or any(c.self_play for c in self._study.conditions if c.name == plan.condition):
            return False
        owned = {entrant.who for entrant in self._study.agents if entrant.owner == agent.owner}
        return any(place.who in owned for place in plan.places)

    def _fault(self, active: ActiveBlock, seat: str) -> tuple[str, str] | None:
        session, state = active.sessions[seat], self._hub.state
        copies = self._own.get(session.who.role)
        if fault := active.seats.failures.get(seat) or (copies and copies.fault_of(session)):
            return fault
        request, seconds = active.seats.waiting.get(seat), state.settings.move_seconds
        too_late = state.time(self._server.now()) + min(_LAST_SECONDS, seconds / 2)
        if request and request.deadline <= too_late and not session.status.clock_stopped:
            return "absent", f"It did not answer a request in time (move_seconds is {seconds:g})."
        return None

    def _replace(self, active: ActiveBlock, seat: str, kind: str, detail: str) -> None:
        session, plan, now = active.sessions[seat], active.block.plan, self._server.now()
        if copies := self._own.get(session.who.role):
            copies.note_failure(session, kind, detail)
        else:
            self._hub.incident(session, kind, detail, now)
        self._hub.reseat(active, seat, self._last_resort(plan.place(seat), plan), now)

    def _last_resort(self, place: Place, plan: Plan) -> Session:
        session = self._start(place.role, self._usual(place.role))
        if place.role in self._own:
            self._replaced[place.role] += 1
            self._note_takeover(session, place, plan)
        return session

    def _usual(self, role: str) -> str:
        return usual_stand_in(self._hub.game, role) or self._built_in[role]

    def _note_takeover(self, session: Session, place: Place, plan: Plan) -> Session:
        self._seats_had[plan.first][session.who] = place.seat
        self._hub.output.write(
            Kind.TAKEOVER, 0, {"block": plan.first, "seat": place.seat} | session.who._asdict()
        )
        return session

    def _start(self, role: str, use: str) -> Session:
        token = secrets.token_hex(16)
        session = self._hub.admit(AgentId(STAND_IN, role), token_hash(token), AgentKind.STAND_IN)
        session.built_in, session.replaceable = True, use != self._usual(role)
        self._playing[session] = token, self.in_process.start(use, token)
        return session
