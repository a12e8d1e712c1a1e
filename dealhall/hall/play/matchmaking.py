"""Chooses the next game of a ladder. It does no I/O, and has no clock."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from dealhall.hall.play.ratings import Estimate
from dealhall.hall.play.roster import Player


class Pairing(NamedTuple):
    case: int
    seats: tuple[tuple[Player, str], tuple[Player, str]]  # Each with its role.


class Matchmaker:
    def __init__(self, draws: random.Random) -> None:
        self._draws = draws
        self._games = Counter[int]()

    def update(self, estimates: Mapping[int, Estimate]) -> None:
        """Take the ladder's latest ratings, by version."""
        self._games = Counter({version: one.games for version, one in estimates.items()})

    def games_of(self, player: Player) -> int:
        return self._games[player.version]

    def choose(
        self, due: Sequence[Player], free: Sequence[Player], cases: Mapping[int, Mapping[str, int]]
    ) -> Pairing | None:
        """A game for one of those `due`, against any that is `free`. `cases` gives each one's seats."""
        for player in sorted(due, key=self.games_of):
            rivals = [
                one for one in free if one is not player and (not one.owner or one.owner != player.owner)
            ]
            for rival in self._draws.sample(rivals, len(rivals)):
                options = [
                    Pairing(case, ((player, own), (rival, other)))
                    for case, seats in cases.items()
                    for own, other in permutations(Counter(seats).elements(), 2)
                    if player.plays(own) and rival.plays(other)
                ]
                if options:
                    self._games.update((player.version, rival.version))
                    return self._draws.choice(options)
        return None
