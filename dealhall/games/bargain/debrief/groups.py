"""The tables that a debrief shows: each pair or group of a class, or each deal that a market kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from dealhall.analysis.slides import AMBER, GREEN, RED, SOFT, Played
from dealhall.games.bargain.analysis.tables import Ending, ending_of
from dealhall.protocol.games import Facts

ON_FRONTIER, SHORT, WORSE, NO_DEAL = "On the frontier", "Could gain more", "Worse than no deal", "No deal"
COLOURS = {ON_FRONTIER: GREEN, SHORT: AMBER, WORSE: RED, NO_DEAL: SOFT}


class Group(NamedTuple):
    number: int
    ending: Ending
    names: list[str]  # In the order of the sides.
    people: set[str]  # The seats in which a person moved.

    @property
    def verdict(self) -> str:
        if not self.ending.terms:
            return NO_DEAL
        if any(self.ending.worse_than_no_deal):
            return WORSE
        return SHORT if self.ending.frontier_distance else ON_FRONTIER


def _endings(played: Played) -> Iterator[Ending]:
    briefs = {brief["seat"]: brief for brief in played.transcript.of_type("brief")}
    tables = {table["table"]: table["seats"] for brief in briefs.values() for table in brief["tables"]}
    kept = {match["table"] for match in played.transcript.of_type("match")}
    for number in sorted(kept) if _is_market(played) else tables:
        events = (event for event in played.transcript.events if event.get("table") == number)
        yield ending_of({seat: briefs[seat]["facts"] for seat in tables[number]}, events)


def _is_market(played: Played) -> bool:
    return bool(played.transcript.of_type("brief")[0]["rules"]["market"])


@dataclass
class Class:
    groups: list[Group]
    condition: str
    left_out: int  # Tables at which somebody made no move.
    unmatched: int  # People whom a market left without a deal.

    @classmethod
    def of(cls, episodes: Sequence[Played], condition: str) -> Self:
        room = cls([], condition, 0, 0)
        for played in episodes:
            for ending in _endings(played):
                if played.idle.intersection(ending.seats):
                    room.left_out += 1
                elif people := played.people.intersection(ending.seats):
                    names = [played.names[seat] for seat in ending.seats]
                    room.groups.append(Group(len(room.groups) + 1, ending, names, people))
            results = played.transcript.of_type("result") if _is_market(played) else []
            room.unmatched += sum(not one["matched"] and one["seat"] in played.people for one in results)
        return room

    @property
    def facts(self) -> list[Facts]:
        """The first table's, by side."""
        return self.groups[0].ending.facts

    @property
    def sides(self) -> list[str]:
        return [side["side"] for side in self.facts]

    @property
    def unit(self) -> str:
        return str(self.facts[0]["unit"])

    @property
    def word(self) -> str:
        return "pair" if len(self.sides) == 2 else "group"

    @cached_property
    def deals(self) -> list[Group]:
        return [group for group in self.groups if group.ending.terms]

    @cached_property
    def alike(self) -> bool:
        """Whether all had the same points, which they do not in a market or with drawn cases."""
        return all(group.ending.facts == self.facts for group in self.groups)

    @property
    def price(self) -> str | None:
        """The issue, if there is just one and it is a number."""
        (name, issue), *others = self.facts[0]["issues"].items()
        return None if others or "options" in issue else str(name)

    @property
    def could_differ_in_size(self) -> bool:
        """Whether some deal fell short of the frontier, as none can where the sides only split a sum."""
        return any(group.ending.frontier_distance for group in self.deals)

    def count(self, verdict: str) -> int:
        return sum(group.verdict == verdict for group in self.groups)

    def subtitle(self, *notes: str) -> str:
        facts = self.facts if self.groups else []
        title = self.condition or (facts[0]["title"] if facts else "")
        delay = any(side["discount"] != 1 or side["delay_cost"] for side in facts)
        cautions = [
            "Before any cost of delay" * delay,
            f"{self.left_out} left out, where somebody made no move" * bool(self.left_out),
        ]
        return " · ".join(filter(None, [*notes, *cautions, title]))
