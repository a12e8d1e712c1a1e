"""A study with everything settled. This is the form that the journal keeps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from dealhall.analysis.method import Method
from dealhall.broker.plan import Settings, Who
from dealhall.tournament.people_format import People


class _Settled(BaseModel):
    model_config = ConfigDict(frozen=True)


class Entrant(_Settled):
    """One role of one agent, and how to start it."""

    name: str
    role: str
    use: str | None = None
    command: list[str] | None = None
    remote: bool = False
    human: int = 0  # Seats for people, in each market.
    transport: str | None = None
    sources: dict[str, str] = {}  # The SHA-256 of each file of code or weights that it plays from.
    replicates: list[dict[str, Any]] = []  # Options, which blocks take in turn.
    capacity: int | None = None  # Where it follows from a built-in agent's options.
    scripted: bool = False  # It is a built-in stand-in for a model or a person.

    @property
    def who(self) -> Who:
        return Who(self.name, self.role)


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
    hub: Settings
    statistics: Method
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
