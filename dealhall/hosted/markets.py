"""Splits people into markets, and plans each market's blocks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from dealhall.journal.outcomes import players_only
from dealhall.journal.plan import STAND_IN, Place, Plan
from dealhall.journal.study import Condition, Study
from dealhall.market.game import rules_half
from dealhall.market.seeds import Draws, derive
from dealhall.study.lineups import aliased
from dealhall.study.rotation import Placing


@dataclass(frozen=True)
class Market:
    """One group of people. This is the body of its entry in the journal."""

    number: int
    condition: str
    block: int  # Its count within its condition. Its blocks share people, so statistics take it as one.
    first: int
    rounds: int  # Its blocks. Pages call those parts, and an episode a round.
    length: int  # Of a block, in episodes.
    people: list[int]

    @property
    def episodes(self) -> range:
        return range(self.first, self.first + self.rounds * self.length)

    @property
    def firsts(self) -> range:
        return self.episodes[:: self.length]


def seats_for_people(study: Study, condition: Condition) -> list[tuple[str, str]]:
    """Each one's agent and role. The roles alternate, so that moving one along changes a person's role."""
    by_role = []
    for role, count in condition.seats.items():
        entrants = (e for e in study.agents if e.role == role and condition.has(e))
        by_role.append([(e.name, role) for e in entrants for _ in range(e.human)][:count])
    return [seat for row in zip_longest(*by_role) for seat in row if seat]


def next_condition(study: Study, markets: int) -> Condition:
    return study.conditions[markets % len(study.conditions)]


def _sizes(study: Study, earlier: int, waiting: int, *, fill: bool) -> list[int]:
    """The seats for people in each of the markets that so many would make."""
    sizes: list[int] = []
    while sum(sizes) < waiting:
        sizes.append(len(seats_for_people(study, next_condition(study, earlier + len(sizes)))))
    return sizes if fill or sum(sizes) == waiting else sizes[:-1]


def _dealt(sizes: Sequence[int], people: Sequence[int]) -> list[list[int]]:
    """Each person in turn joins the market that is least full."""
    groups: list[list[int]] = [[] for _ in sizes]
    seats = sorted((taken / size, index) for index, size in enumerate(sizes) for taken in range(size))
    for person, (_, index) in zip(people, seats, strict=False):
        groups[index].append(person)
    return groups


def split(study: Study, earlier: Sequence[Market], waiting: Sequence[int], *, fill: bool) -> list[Market]:
    """`waiting` has the longest wait first. Without `fill`, only full markets are made."""
    sizes = _sizes(study, len(earlier), len(waiting), fill=fill)
    groups = _dealt(sizes, Draws(study.seed, "groups", len(earlier)).shuffled(waiting[: sum(sizes)]))
    markets = list(earlier)
    for group in groups:
        condition = next_condition(study, len(markets))
        block, first = len(markets) // len(study.conditions) + 1, markets[-1].episodes.stop if markets else 1
        number = len(markets) + 1
        markets.append(
            Market(number, condition.name, block, first, condition.blocks, condition.episodes, group)
        )
    return markets[len(earlier) :]


def _without_self_play(game: str, condition: Condition, places: list[Place], seed: int) -> list[Place]:
    """People cannot wait for another line-up, so stand-ins replace an owner's seats until it is fair."""
    places, owned = list(places), (index for index, place in enumerate(places) if place.owner)
    for index in Draws(seed, "stand-ins").shuffled(owned):
        if rules_half(game).can_keep_apart([place.as_seat() for place in places]):
            break
        places[index] = Place("", role := places[index].role, STAND_IN, len(condition.roster[role]))
    return places


def rounds(study: Study, market: Market) -> Iterator[Plan]:
    assert study.people
    condition = next(one for one in study.conditions if one.name == market.condition)
    seats = seats_for_people(study, condition)
    replicate = (market.block - 1) % max(len(entrant.replicates) or 1 for entrant in study.agents)
    placing = Placing(study.agents, condition)
    taken = Counter[str]()  # Seats so far in each role, so that its programs take turns.
    for index, first in enumerate(market.firsts):
        # Every market has days of its own, or neighbours in a room could tell each other what is coming.
        seed = derive(condition.seed, "market", market.number, index)
        offset = index if study.people.rotate else 0
        people = [(*seats[(at + offset) % len(seats)], person) for at, person in enumerate(market.people)]
        places: list[Place] = []
        for role, count in condition.seats.items():
            roster = list(condition.roster[role])
            here = [Place("", role, name, roster.index(name), person=n) for name, r, n in people if r == role]
            programs = [e for e in study.agents if e.role == role and not e.human and condition.has(e)]
            for _ in range(min(len(programs), count - len(here))):
                entrant = programs[(market.block - 1 + taken[role]) % len(programs)]
                taken[role] += 1
                here.append(placing.place(entrant, replicate))
            places += here + [Place("", role, STAND_IN, len(roster))] * (count - len(here))
        outside = study.roles_with_outside_stand_ins
        places = [
            replace(p, outside=True) if p.role in outside and (p.person or p.agent == STAND_IN) else p
            for p in places
        ]
        seated = aliased(study.game, _without_self_play(study.game, condition, places, seed), seed)
        yield Plan(
            condition.name,
            market.block,
            first,
            market.length,
            seed,
            condition.rules,
            seated,
            None,
            replicate + 1,
        )


class Forecast(NamedTuple):
    """What Start would do."""

    markets: int
    full: int  # The markets that it would make if only full ones started.
    programs: int  # The seats that the study's own programs would take at first.
    stand_ins: int


def forecast(study: Study, earlier: Sequence[Market], waiting: int) -> Forecast:
    markets = split(study, earlier, range(1, waiting + 1), fill=True)
    alike = {(market.condition, len(market.people)): market for market in markets}
    places = {kind: players_only(next(rounds(study, market))).places for kind, market in alike.items()}
    others = [p.agent for one in markets for p in places[one.condition, len(one.people)] if not p.person]
    full, stand_ins = len(_sizes(study, len(earlier), waiting, fill=False)), others.count(STAND_IN)
    return Forecast(len(markets), full, len(others) - stand_ins, stand_ins)
