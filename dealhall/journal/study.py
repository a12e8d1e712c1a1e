"""A study with everything settled. This is the form that the journal keeps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from dealhall.journal.people import People
from dealhall.journal.plan import AgentId, HubSettings
from dealhall.journal.settings import StatisticsSettings
from dealhall.protocol import REFEREE
from dealhall.protocol.registry import is_built_in

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class _Settled(BaseModel):
    model_config = ConfigDict(frozen=True)


class Grants(_Settled):
    """What a confined agent may have, beyond its own files and a way to the hub."""

    files: list[str] = []
    env: list[str] = []
    network: bool = False
    memory_gib: float = 4.0
    processes: int = 256  # With their threads.


class Entrant(_Settled):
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
    owner: str | None = None  # Of an outside agent.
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


class Condition(_Settled):
    name: str
    seed: int
    blocks: int
    episodes: int
    seats: dict[str, int]
    roster: dict[str, dict[str, dict[str, Any]]]  # For each role, its agents in order, with their options.
    rules: dict[str, Any]
    after: str | None = None
    lineups: int = 1  # How many play each block, one after another and on the same markets.
    self_play: bool = False  # An owner's seats may share a table, though it is ranked against others.

    def has(self, entrant: Entrant) -> bool:
        return entrant.name in self.roster.get(entrant.role, ())

    def options_of(self, entrant: Entrant) -> dict[str, Any]:
        return self.roster[entrant.role][entrant.name]

    @property
    def all_episodes(self) -> int:
        return self.blocks * self.lineups * self.episodes


class Question(_Settled):
    """A comparison that is planned before the run."""

    title: str
    agent: str
    rival: str


class Study(_Settled):
    game: str
    seed: int
    hub: HubSettings
    statistics: StatisticsSettings
    agents: list[Entrant]
    conditions: list[Condition]
    questions: list[Question] = []
    people: People | None = None  # With them, the study is a live event.
    focus: str | None = None  # The agent that it is about, whose comparisons are a family of their own.

    @property
    def programs(self) -> list[Entrant]:
        return [entrant for entrant in self.agents if not entrant.human]

    @property
    def episodes(self) -> int:
        return sum(condition.all_episodes for condition in self.conditions)


@dataclass(frozen=True)
class LoadedStudy:
    """What belongs to this machine and this file stays out of the study, and so out of a run's identity."""

    study: Study
    title: str
    name: str
    folder: Path  # Agents' files are found from here, and their processes start here.
    secrets: tuple[Path, ...] = ()  # The study's file and its scenarios', which no agent may see.
    notes: tuple[str, ...] = ()  # What its host should know before it is played.
