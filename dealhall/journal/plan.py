"""What the hub is told to do: the plan of each block, and the settings of its clock."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from dealhall.market.game import Seat

STAND_IN = "stand-in"  # The agent that results name for a seat that was meant for a person.


def is_stand_in_copy(name: str) -> bool:
    return bool(re.fullmatch(rf"(?i){STAND_IN}-\d+", name))


def safe_name(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return plain if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


class AgentId(NamedTuple):
    """One role of one agent: the holder of a token."""

    agent: str
    role: str

    @property
    def slug(self) -> str:
        """A name for its files and its MQTT topics that is safe whatever the agent is called."""
        return f"{safe_name(self.agent)}.{safe_name(self.role)}"

    def __str__(self) -> str:
        return f"{self.agent} ({self.role})"


@dataclass(frozen=True)
class Place:
    seat: str  # The alias that counterparts see.
    role: str
    agent: str
    listed: int  # The agent's position in its role's roster.
    options: dict[str, Any] = field(default_factory=dict)
    person: int = 0  # In a live event, the number of the person who was given the seat.
    outside: bool = False  # Its agent is a program that is not built in.
    owner: int = 0  # Seats with the same number above 0 are kept from each other's tables.

    @cached_property
    def who(self) -> AgentId:
        return AgentId(self.agent, self.role)

    def as_seat(self) -> Seat:
        """What the rules are told of it."""
        return Seat(self.seat, self.role, self.listed, self.outside, self.owner)


_PLACE_KEYS = [one.name for one in fields(Place)]


@dataclass(frozen=True)
class Plan:
    """One block. Its first episode's number is also its id on the wire."""

    condition: str
    block: int  # From 1 within the condition.
    first: int
    length: int
    seed: int
    rules: dict[str, Any]
    places: tuple[Place, ...]  # In seat order.
    after: "Plan | None" = None
    replicate: int = 1  # Which of their replicates its agents play, if they have any.

    @property
    def episodes(self) -> range:
        return range(self.first, self.first + self.length)

    def place(self, seat: str) -> Place:
        return next(place for place in self.places if place.seat == seat)

    def with_stand_ins(self, seats: Collection[str]) -> Self:
        places = (replace(p, agent=STAND_IN) if p.seat in seats else p for p in self.places)
        return replace(self, places=tuple(places))

    def to_body(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "after"} | {
            "places": [{key: getattr(place, key) for key in _PLACE_KEYS} for place in self.places]
        }

    @classmethod
    def from_body(cls, body: dict[str, Any]) -> Self:
        return cls(**{**body, "places": tuple(Place(**place) for place in body["places"])})
