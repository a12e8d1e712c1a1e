"""What the journal already holds of a run, and its telling to the agents that begin a block or rejoin one."""

from collections.abc import Collection
from dataclasses import dataclass, field

from dealhall.broker.catchup import begin_message, past_records, retell
from dealhall.broker.output import Output
from dealhall.broker.pacing.turns import ActiveBlock, digest
from dealhall.journal.block import Block
from dealhall.journal.entries import Entry, Kind, Recall
from dealhall.journal.plan import AgentId, Plan


@dataclass(frozen=True)
class ResumeState:
    recall: Recall
    starts: int = 0
    episodes: int = 0
    opened: Collection[int] = field(default_factory=set)  # Blocks, by first episode.
    closed: Collection[int] = field(default_factory=set)
    expelled: Collection[AgentId] = field(default_factory=set)
    tokens_spent: int = 0


@dataclass(frozen=True)
class Catchup:
    past: ResumeState
    output: Output

    def tell(self, live: ActiveBlock, block: Block, seats: Collection[str]) -> dict[str, int]:
        """Begin a block for some seats, with all that they saw of it. Count each one's past requests."""
        plan = block.plan
        entries = self._recall(plan) if live.block is not block or plan.first in self.past.opened else []
        earlier = self._recall(plan.after) if plan.after else []
        told = retell(block, entries, seats)
        live.record_keys.update(digest([e.episode, e.body]) for e in entries if e.kind == Kind.RECORD)
        for place in (place for place in plan.places if place.seat in seats):
            session = live.sessions[place.seat]
            for message in (
                begin_message(block, place.seat),
                *past_records(block, place, earlier, handed=True),
                *past_records(block, place, entries, handed=False),
                *told[place.seat],
            ):
                self.output.tell(session, message)
            if live.block is not block:
                session.retellings.adjust(-sum(entry.size for entry in (*earlier, *entries)))
        return {seat: sum(message["type"] == "past_request" for message in told[seat]) for seat in seats}

    def _recall(self, plan: Plan) -> list[Entry]:
        uncommitted = (entry for entry in self.output.entries if entry.episode in plan.episodes)
        return [*self.past.recall(plan.episodes), *uncommitted]
