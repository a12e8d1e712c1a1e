"""What the rules half of a game must provide. The hub, replay and training all drive these objects."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict

from dealhall.market.table import Table
from dealhall.protocol.games import Facts, Public
from dealhall.protocol.registry import manifest_of
from dealhall.protocol.shapes import Event, Move


class Seat(NamedTuple):
    name: str
    role: str
    listed: int = 0  # Where its agent stands in the study's roster, for rules that go by that order.
    outside: bool = False  # Its agent is a program that is not built in, and may use whatever it can infer.
    owner: int = 0  # Seats with the same number above 0 are one owner's, and must share no table.


class Rules(BaseModel):
    """The `[rules]` table of a study."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)

    for_drawing: ClassVar[tuple[str, ...]] = ()  # Those that matter only where a study brings no `scenarios`.
    of_scenarios: ClassVar[tuple[str, ...]] = ()  # Those that a practice round drops with a study's own.


class Play(ABC):
    """One episode, as a deterministic state machine.

    Each turn, the seats in `due` move at the tables listed for them. Every move is checked against the
    state at the start of the turn, then all are applied in seat order, then `end_turn` is called.

    On an open floor, any seat may move at any of its open tables, and each move is checked and applied
    alone. Turns then only mark the time, and `due` lists who is prompted to move.

    An event with a `to` key is seen by those seats alone. Any other is seen by the seats at its table.
    """

    turns: int
    public_rules: Facts  # Those that every seat is told.
    turn: int
    tables: dict[int, Table]
    due: dict[str, list[Table]]  # In seat order, each seat's tables in visiting order. Empty at the end.

    def opening(self) -> list[Event]:
        """Events that follow the briefs, such as hidden truths for the journal (`to: []`)."""
        return []

    @abstractmethod
    def facts(self, seat: str) -> Facts:
        """What a seat privately knows of the whole episode."""

    def repeated_facts(self, seat: str) -> Facts:
        """Those that every request repeats, for agents that keep no state."""
        return self.facts(seat)

    def table_facts(self, seat: str, table: Table) -> Facts:
        return {}

    @abstractmethod
    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        """What is legal for a seat at a due table: an `Ask`."""

    @abstractmethod
    def check(self, seat: str, table: Table, move: Move) -> None:
        """Raise Refusal if a well-formed move is illegal. Change nothing."""

    def check_stand_in(self, seat: str, table: Table, move: Move) -> None:
        """Raise Refusal if a stand-in's legal move breaks its person's word, or is worse than no deal."""
        return

    @abstractmethod
    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        """The move for a seat that made none. If it ran out of tries, `refusal` is the last."""

    def apply(self, table: Table, move: Event) -> None:
        """Carry out a checked move, which has `seat` and `turn`. Set its `to` to keep it private."""
        table.apply(move)

    @abstractmethod
    def end_turn(self) -> list[Event]:
        """Set `turn` and `due` anew. At the end, the events include a `result` for every seat."""


class Game(ABC):
    """One block of a game. It never learns which agent holds a seat."""

    public: ClassVar[Public]
    rules_type: ClassVar[type[Rules]]
    version: ClassVar[int]  # Changes whenever the same seed and moves could give other events.
    forgetful: Collection[str] = ()  # Seats whose agent starts every episode with no memory.
    open_floor: bool = False
    # The built-in agent that fills an empty seat of each role. A game without them cannot seat people.
    stand_ins: ClassVar[Mapping[str, str]] = {}
    # Its own defaults for the `[people]` and `[hub]` tables of a live event.
    people_defaults: ClassVar[Mapping[str, Any]] = {}
    event_hub_defaults: ClassVar[Mapping[str, Any]] = {}
    # Unless a study says otherwise, every line-up plays each block, which is one episode. People play once.
    round_robin: ClassVar[bool] = False

    @abstractmethod
    def __init__(self, rules: Any, seats: Sequence[Seat], seed: int) -> None: ...

    @abstractmethod
    def next_episode(self) -> Play: ...

    @classmethod
    def by_case(cls, rules: Any) -> Sequence[tuple[str, Rules]]:
        """The named parts of these rules that must be scored apart. Each becomes a condition."""
        return [("", rules)]

    @classmethod
    def with_roles(cls, all_rules: Sequence[Any]) -> tuple[Sequence[str], Sequence[Rules]]:
        """The roles of a study whose conditions have these rules, and the rules as they are to be played."""
        return cls.public.roles, all_rules

    @classmethod
    def memorable(cls, rules: Mapping[str, Any], seed: int) -> set[int | str]:
        """Labels for what a block reveals. No process of an outside agent plays two blocks that share one."""
        return {seed, "scenarios"} if rules.get("scenarios") else {seed}

    @classmethod
    def default_seats(cls, rules: Any, agents: Mapping[str, int]) -> dict[str, int]:
        """The seats of a condition that names none, given how many agents each role has."""
        return dict(agents)

    @classmethod
    def check_seats(cls, rules: Any, seats: Mapping[str, int]) -> None:
        """Raise ValueError if the game cannot be played with so many seats in each role."""
        for role, count in seats.items():
            if count < 1:
                raise ValueError(f"There must be at least one {role}.")

    @classmethod
    def deals_ranked(cls, rules: Any, seats: Mapping[str, int]) -> int:
        """How many the hub may have to put in order as an episode begins, while everything else waits."""
        return 0

    @classmethod
    def can_keep_apart(cls, seats: Sequence[Seat]) -> bool:
        """Whether these seats can play, on equal terms, with no table between two of one owner."""
        owners = [seat.owner for seat in seats if seat.owner]
        return len(owners) == len(set(owners))


def rules_half(name: str) -> type[Game]:
    game: type[Game] = (manifest := manifest_of(name)).load(manifest.rules)
    return game
