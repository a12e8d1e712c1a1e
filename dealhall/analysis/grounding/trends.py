"""Gathers the tidy table's numbers for the report's charts, apart wherever they do not compare."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from dealhall.analysis.grounding.dialogues import Part
from dealhall.protocol.talk import SPEAKER

MOST_OFFERS = 40  # Of one seat's, those that are followed.
_FIRST, _LATER, _NO_ROLE = "offered first", "offered later", "side not known"


class Pair(NamedTuple):
    first: float
    final: float
    episode: int


@dataclass
class Side:
    pairs: list[Pair] = field(default_factory=list)
    # For a seat's first offer, its second and so on: how far each lies from its first, as a share of that.
    moved: list[list[float]] = field(default_factory=list)

    def add(self, first: float, final: float | None, offers: list[float], episode: int) -> None:
        if final is not None:
            self.pairs.append(Pair(first, final, episode))
        for place, offer in enumerate(offers[:MOST_OFFERS] if first > 0 else ()):
            if place == len(self.moved):
                self.moved.append([])
            self.moved[place].append(offer / first - 1)


class Scope(NamedTuple):
    case: str
    unit: str
    is_price: bool


class Trends:
    def __init__(self) -> None:
        self._by_role: dict[Scope, dict[str, Side]] = defaultdict(lambda: defaultdict(Side))
        self._by_order: dict[Scope, dict[str, Side]] = defaultdict(lambda: defaultdict(Side))
        # For each deal on a price: 0 if it was at the opener's first offer, and 1 if at the other side's.
        self.landings: list[float] = []

    def add(self, parts: list[Part]) -> None:
        """Those of one dialogue."""
        for row, gauge, offers, case in parts:
            if not gauge or (first := row.get("first_offer")) is None:
                continue
            scope, final = Scope(case, gauge.unit, gauge.is_price), row.get("final")
            role = row["role"] if (gauge.is_price or case) and row["role"] != SPEAKER else _NO_ROLE
            for side in (
                self._by_role[scope][role],
                self._by_order[scope][_FIRST if row["opened"] else _LATER],
            ):
                side.add(first, final, offers, row["episode"])
            is_haggle = final is not None and gauge.is_price and len(parts) == 2
            if is_haggle and (opening := row["opening"]) not in (None, first):
                self.landings.append((final - opening) / (first - opening))

    @property
    def scopes(self) -> dict[Scope, dict[str, Side]]:
        """Each names its sides in one way: by role if any is known, and otherwise by who offered first."""
        return {
            scope: sides if sides.keys() - {_NO_ROLE} else self._by_order[scope]
            for scope, sides in self._by_role.items()
        }
