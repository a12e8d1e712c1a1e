"""A study with every default filled in. This is the form that the journal keeps."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from dealhall.journal.people import People
from dealhall.journal.plan import STAND_IN, AgentId
from dealhall.journal.settings import HubSettings, StatisticsSettings
from dealhall.protocol import REFEREE
from dealhall.protocol.registry import is_built_in

Roster = dict[str, dict[str, dict[str, Any]]]  # For each role, its agents in order, with their options.
Level = bool | int | float | str
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def as_stored(self) -> dict[str, Any]:
        """With just the keys that it was read or made with."""
        return self.model_dump(exclude_unset=True)


class Grants(Record):
    """What a confined agent may have, beyond its own files and a way to the hub."""

    files: list[str] = []
    env: list[str] = []
    network: bool = False
    memory_gib: float = 4.0
    processes: int = 256  # With their threads.


class Entrant(Record):
    """One role of one agent, and how to start it."""

    name: str
    role: str
    use: str | None = None
    command: list[str] | None = None
    remote: bool = False
    human: int = 0  # Seats for people, in each market.
    transport: str | None = None
    sources: dict[str, Digest] = {}  # The SHA-256 of each file of code or data that it plays from.
    packages: dict[str, str] = {}  # Likewise, of the code of each installed package that it imports.
    variables: dict[str, str] = {}  # Likewise, of each setting that it is given in its environment.
    owner: str | None = None  # Of an outside agent.
    entry: str | None = None  # Its file or sub-folder, if it is one of a folder of entries.
    grants: Grants = Grants()
    replicates: list[dict[str, Any]] = []  # Options, which blocks take in turn.
    capacity: int | None = None  # Where it follows from a built-in agent's options.
    scripted: bool = False  # It is a built-in stand-in for a model or a person.

    @property
    def who(self) -> AgentId:
        return AgentId(self.name, self.role)

    @property
    def built_in(self) -> bool:
        return is_built_in(self.use)

    @property
    def outside(self) -> bool:
        """It is a program that is not ours. A referee is part of its game, whose rules run in the hub."""
        return not (self.built_in or self.human or self.role == REFEREE)

    @property
    def confined(self) -> bool:
        return self.outside and not self.remote

    @property
    def can_remember(self) -> bool:
        """No fresh process can make it forget."""
        return self.outside and (self.remote or self.grants.network)


class LeftOut(Record):
    """One of a folder of entries that could not play."""

    name: str
    entry: str
    reason: str  # It may quote the entry's code.


class StandIn(Record):
    """The study's own stand-in for one role. It plays outside the hub, with a token for each copy."""

    agent: Entrant
    options: dict[str, Any]
    copies: int

    @property
    def entrants(self) -> list[Entrant]:
        return [self.agent.model_copy(update={"name": f"{STAND_IN}-{n + 1}"}) for n in range(self.copies)]


def level_in_words(level: Level) -> str:
    return str(level).lower() if isinstance(level, bool) else str(level)


class Factor(Record):
    name: str
    levels: list[Level]  # The first is what the others are set against.


class Stratum(Record):
    """What the factors were crossed with to make a condition."""

    table: str  # The name of its table in [[conditions]].
    case: str  # Empty unless that table has several.


class Condition(Record):
    name: str
    seed: int
    blocks: int
    episodes: int
    seats: dict[str, int]
    roster: Roster
    rules: dict[str, Any]
    after: str | None = None
    lineups: int = 1  # How many play each block, one after another and on the same markets.
    self_play: bool = False  # An owner's seats may share a table, though it is ranked against others.
    no_mirror: bool = False  # A line-up with one agent in every seat is left out.
    levels: dict[str, Level] = {}  # By factor.
    stratum: Stratum | None = None

    def has(self, entrant: Entrant) -> bool:
        return entrant.name in self.roster.get(entrant.role, ())

    def options_of(self, entrant: Entrant) -> dict[str, Any]:
        return self.roster[entrant.role][entrant.name]

    @property
    def all_episodes(self) -> int:
        return self.blocks * self.lineups * self.episodes


class Question(Record):
    """A comparison that is planned before the run."""

    title: str
    agent: str
    rival: str


class Study(Record):
    game: str
    seed: int
    hub: HubSettings
    statistics: StatisticsSettings
    agents: list[Entrant]
    conditions: list[Condition]
    questions: list[Question] = []
    factors: list[Factor] = []
    measures: dict[str, float | None] = {}  # Those planned for the factors, and the effect worth finding.
    people: People | None = None  # With them, the study is a live event.
    left_out: list[LeftOut] = []
    stand_ins: list[StandIn] = []  # Any other role has only the built-in agent in `people.stand_in`.
    focus: str | None = None  # The agent that it is about, whose comparisons are a family of their own.

    @property
    def roles(self) -> list[str]:
        """Those that have a seat in any condition."""
        return list(dict.fromkeys(role for condition in self.conditions for role in condition.seats))

    @property
    def programs(self) -> list[Entrant]:
        return [entrant for entrant in self.agents if not entrant.human]

    @property
    def built_in(self) -> set[AgentId]:
        return {entrant.who for entrant in self.programs if entrant.built_in}

    @property
    def roles_with_outside_stand_ins(self) -> set[str]:
        return {one.agent.role for one in self.stand_ins if one.agent.outside}

    def as_hosted(self) -> "Study":
        """With each copy of a stand-in among its agents, for whatever lets agents in or starts them."""
        copies = [entrant for one in self.stand_ins for entrant in one.entrants]
        return self.model_copy(update={"agents": [*self.agents, *copies]}) if copies else self

    @property
    def episodes(self) -> int:
        return sum(condition.all_episodes for condition in self.conditions)
