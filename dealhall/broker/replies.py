"""Hands each of an agent's replies to its request, and journals the agent's records."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.halting import Halting
from dealhall.broker.output import Output
from dealhall.broker.quota import JournalQuota
from dealhall.broker.seats import digest
from dealhall.broker.session import Session
from dealhall.journal.entries import Kind, Moment
from dealhall.journal.plan import AgentId
from dealhall.protocol import ERROR_RECORD, HALT_RECORD, limits
from dealhall.protocol.errors import Code


@dataclass(frozen=True)
class Replies:
    """All of its fields are the hub's own."""

    output: Output
    sessions: Mapping[AgentId, Session]
    blocks: Mapping[int, ActiveBlock]
    to_reopen: Collection[int]
    quota: JournalQuota
    halting: Halting

    def take(self, session: Session, frame: dict[str, Any], now: float) -> None:
        halting, requests = self.halting, session.requests
        for record in frame.get("records", ()):
            self._keep_record(session, record, now)
        for reply in frame["replies"]:
            id = reply["request"]
            if halting.reason:  # Moves are asked for again when the run resumes.
                halting.replied(session, id)
            elif request := requests.get(id):
                if not session.built_in:
                    self.quota.trim(session, request, reply, now)
                request.take(reply, now)
            elif id in session.late:
                session.return_if_allowed(now)
                self.output.incident(session.who, "late", "It replied after the deadline.", now)
                self.output.complain(session, Code.TOO_LATE, f"The deadline of request {id} has passed.")
            elif not session.was_issued(id):
                self.output.incident(
                    session.who, "rubbish", "It replied to a request that was never made.", now
                )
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
            if not self.quota.admits_record(session, body, now):
                self.output.tell(session, receipt | {"kept": False})
                return
            active.record_keys.add(key)
            self.output.write(Kind.RECORD, episode, body)
            if record["kind"] == ERROR_RECORD:
                words = str(record["data"])[: limits.REASON_CHARS]
                self.output.incident(session.who, "error", words, now, Moment(episode))
        if session.built_in and (new or record["kind"] == HALT_RECORD):
            self.halting.see_record(session, record, self.sessions.values(), now)
        self.output.tell(session, receipt)
