"""What the journal already holds of a run, and its sending to the agents that begin a block or rejoin one."""

from collections.abc import Collection
from dataclasses import dataclass, field

from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.history import begin_message, history, past_records
from dealhall.broker.output import Output
from dealhall.broker.seats import Seats, digest
from dealhall.journal.block import Block
from dealhall.journal.entries import Entry, Kind, Recall
from dealhall.journal.plan import AgentId, Plan
from dealhall.market.game import Game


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
    game: type[Game]
    past: ResumeState
    output: Output

    def begin(self, active: ActiveBlock) -> dict[str, int]:
        """Bring a block, and all its seats, to where the journal left it. Count each one's past requests."""
        plan = active.block.plan
        entries = self._recall(plan) if plan.first in self.past.opened else []
        active.record_keys.update(digest([e.episode, e.body]) for e in entries if e.kind == Kind.RECORD)
        behind = _send(active.seats, active.sessions, active.block, entries, self._recall(plan.after))
        active.take_up(entries)
        return behind

    def resend(self, active: ActiveBlock, seat: str) -> int:
        """Begin a block anew for one seat, with all that it saw. Count its past requests."""
        plan = active.block.plan
        entries, handed = self._recall(plan), self._recall(plan.after)
        active.sessions[seat].resend_limit.adjust(-sum(entry.size for entry in (*handed, *entries)))
        return _send(active.seats, [seat], Block(self.game, plan), entries, handed)[seat]

    def _recall(self, plan: Plan | None) -> list[Entry]:
        if not plan:
            return []
        uncommitted = (entry for entry in self.output.entries if entry.episode in plan.episodes)
        return [*self.past.recall(plan.episodes), *uncommitted]


def _send(
    seats: Seats, to: Collection[str], fresh: Block, entries: list[Entry], handed: list[Entry]
) -> dict[str, int]:
    seen = history(fresh, entries, to)
    for place in (place for place in fresh.plan.places if place.seat in to):
        seats.tell(
            place.seat,
            begin_message(fresh, place.seat),
            *past_records(fresh, place, handed, handed=True),
            *past_records(fresh, place, entries, handed=False),
            *seen[place.seat],
        )
    return {seat: sum(message["type"] == "past_request" for message in seen[seat]) for seat in to}
