"""Says whether the hub and a block's agents have room for it to start."""

from collections.abc import Mapping

from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.memory import ProcessMemory
from dealhall.broker.session import Session
from dealhall.journal.block import Block
from dealhall.journal.plan import AgentId, Place, Plan
from dealhall.market.game import Game


class Room:
    """Call `allow` before opening any blocks, and `take` with each that is opened."""

    def __init__(
        self,
        game: type[Game],
        sessions: Mapping[AgentId, Session],
        blocks: Mapping[int, ActiveBlock],
        memories: Mapping[AgentId, ProcessMemory],
    ) -> None:
        self._game = game
        self._sessions = sessions
        self._blocks = blocks
        self._memories = memories
        self._on_a_floor: dict[str, bool] = {}  # By condition.
        self._blocks_left = 0
        self._tables_left = 0.0

    def allow(self, blocks: int, tables: float) -> None:
        """In all, with those in play."""
        self._blocks_left = blocks - len(self._blocks)
        self._tables_left = tables - sum(active.block.size for active in self._blocks.values())

    def take(self, active: ActiveBlock) -> None:
        self._blocks_left -= 1
        self._tables_left -= active.block.size

    def fits(self, plan: Plan) -> bool:
        return (
            self._blocks_left > 0
            and all(self._can_take(place, plan) for place in plan.places if place.who in self._sessions)
            and self._tables_left > 0
        )

    def _can_take(self, place: Place, plan: Plan) -> bool:
        session = self._sessions[place.who]
        memory = self._memories.get(place.who)
        return session.status.out or (
            len(session.seats) < session.capacity
            and not (session.queues and session.seats and self._cannot_queue(session, plan))
            and (not memory or memory.admits(plan, place.seat))
        )

    def _cannot_queue(self, session: Session, plan: Plan) -> bool:
        """An open floor's clock stops for nobody, so an agent that queues plays it alone."""
        if plan.condition not in self._on_a_floor:
            self._on_a_floor[plan.condition] = Block(self._game, plan).open_floor
        return self._on_a_floor[plan.condition] or self._blocks[next(iter(session.seats))].block.open_floor
