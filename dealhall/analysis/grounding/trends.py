"""Gathers the tidy table's numbers for the report's charts, apart wherever they do not compare."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from dealhall.analysis.grounding.dialogues import Part
from dealhall.protocol.talk import SPEAKER

MOST_OFFERS = 40  # Of one seat's, those that are followed.


class Pair(NamedTuple):
    first: float
    final: float
    episode: int


@dataclass
class Side:
    pairs: list[Pair] = field(default_factory=list)
    # For a seat's first offer, its second and so on: how far each lies from its first, as a share of that.
    moved: list[list[float]] = field(default_factory=list)


class Scope(NamedTuple):
    case: str
    unit: str
    is_price: bool


class Trends:
    def __init__(self) -> None:
        self.scopes: dict[Scope, dict[str, Side]] = defaultdict(lambda: defaultdict(Side))
        # For each deal on a price: 0 if it was at the opener's first offer, and 1 if at the other side's.
        self.landings: list[float] = []
        self.outcomes = Counter[str | None]()  # Typed or read.

    def add(self, parts: list[Part]) -> None:
        """Those of one dialogue."""
        self.outcomes[parts[0].row["outcome"]] += 1
        for row, gauge, offers, case in parts:
            if not gauge or (first := row.get("first_offer")) is None:
                continue
            by_role = (gauge.is_price or case) and row["role"] != SPEAKER
            name = row["role"] if by_role else "offered first" if row["opened"] else "offered later"
            side = self.scopes[Scope(case, gauge.unit, gauge.is_price)][name]
            if (final := row.get("final")) is not None:
                side.pairs.append(Pair(first, final, row["episode"]))
                if gauge.is_price and len(parts) == 2 and (opening := row["opening"]) not in (None, first):
                    self.landings.append((final - opening) / (first - opening))
            for place, offer in enumerate(offers[:MOST_OFFERS] if first > 0 else ()):
                if place == len(side.moved):
                    side.moved.append([])
                side.moved[place].append(offer / first - 1)
