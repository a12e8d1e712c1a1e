"""Chooses the next game of a ladder. It does no I/O, and has no clock."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from dealhall.hall.play.cells import Cases
from dealhall.hall.play.ratings import Estimate
from dealhall.hall.play.roster import Player

_LEAST_PACE, _MOST_PACE = 0.25, 4.0
_NEW_FOR_GAMES = 10
_GAMES_TO_FULL_REST = 100
_RIVALS_WEIGHED = 16

_Option = tuple[int, str, str]  # A case, one's own role, and the other's.


class Pairing(NamedTuple):
    case: int
    seats: tuple[tuple[Player, str], tuple[Player, str]]  # Each with its role.


class Matchmaker:
    """Each version plays at a pace, which is higher the more a game could do to settle its place."""

    def __init__(self, draws: random.Random) -> None:
        self._draws = draws
        self._games = Counter[int]()  # By version, as are the next four.
        self._paces: dict[int, float] = {}
        self._turns: dict[int, float] = {}  # The lowest plays next, and a game adds 1 / pace.
        self._followers: set[int] = set()  # Not their owners' best, so a rival learns nothing from them.
        self._played = defaultdict[int, Counter[_Option]](Counter)
        # By pair, the lower version first: their games, and a bit for each option used in this round of all.
        self._met: dict[tuple[int, int], tuple[int, int]] = {}
        self._turn = 0.0

    def update(self, estimates: Mapping[int, Estimate]) -> None:
        """Take the ladder's latest ratings, by version."""
        self._games = Counter({key: max(one.counted, one.games // 4) for key, one in estimates.items()})
        self._paces = dict(zip(estimates, _paces(list(estimates.values())), strict=True))
        self._followers = {version for version, one in estimates.items() if not one.leads}
        if gone := self._played.keys() - estimates.keys():
            self._met = {pair: met for pair, met in self._met.items() if gone.isdisjoint(pair)}
            for version in gone:
                del self._played[version]
                self._turns.pop(version, None)

    def games_of(self, player: Player) -> int:
        return self._games[player.version]

    def rest_of(self, player: Player) -> float:
        """In full rests. It grows with a version's games, and faster once its place is sure."""
        return (self.games_of(player) / _GAMES_TO_FULL_REST / self._pace(player)) ** 2

    def choose(self, due: Sequence[Player], free: Sequence[Player], cases: Cases) -> Pairing | None:
        """A game for one of those `due`, against any that is `free`."""
        options = [
            (case, own, other)
            for case, seats in cases.items()
            for own in seats
            for other in seats
            if seats[own] and seats[other] > (own == other)
        ]
        roles = {option[1:] for option in options}
        hopeless = set()
        for player in sorted(due, key=lambda one: (self._turns.get(one.version, 0), self._draws.random())):
            if (kind := (player.owner or -player.bot, player.roles)) in hopeless:
                continue
            if rivals := list(islice(self._rivals(player, free, roles), _RIVALS_WEIGHED)):
                self._turn = max(self._turn, self._turns.get(player.version, 0))
                return self._seat(player, min(rivals, key=lambda one: self._cost(player, one)), options)
            hopeless.add(kind)
        return None

    def _pace(self, player: Player) -> float:
        return self._paces.get(player.version, _MOST_PACE)

    def _rivals(
        self, player: Player, free: Sequence[Player], roles: set[tuple[str, str]]
    ) -> Iterator[Player]:
        """In a random order."""
        wanted = {other for own, other in roles if player.plays(own)}
        left = list(free) if wanted else []
        while left:
            one = left.pop(self._draws.randrange(len(left)))
            is_kin = one.bot == player.bot or (one.owner is not None and one.owner == player.owner)
            if not is_kin and not (one.roles and wanted.isdisjoint(one.roles)):
                yield one

    def _cost(self, player: Player, rival: Player) -> tuple[bool, float]:
        """A rating is against the whole field, so each rival is met in turn, and an unsure one more often."""
        games, _ = self._met.get(
            (min(player.version, rival.version), max(player.version, rival.version)), (0, 0)
        )
        return rival.version in self._followers, (games + self._draws.random()) / self._pace(rival) ** 0.5

    def _seat(self, player: Player, rival: Player, options: list[_Option]) -> Pairing:
        """A pair goes through all of its options before it repeats one, the least played first."""
        first, second = sorted((player, rival), key=lambda one: one.version)
        games, used = self._met.get(pair := (first.version, second.version), (0, 0))
        able = [at for at, (_, own, other) in enumerate(options) if first.plays(own) and second.plays(other)]
        if not (fresh := [at for at in able if not used >> at & 1]):
            fresh, used = able, 0
        firsts, seconds = self._played[first.version], self._played[second.version]

        def played(at: int) -> float:
            case, own, other = options[at]
            return firsts[case, own, other] + seconds[case, other, own] + self._draws.random()

        case, own, other = options[chosen := min(fresh, key=played)]
        self._met[pair] = games + 1, used | 1 << chosen
        firsts[case, own, other] += 1
        seconds[case, other, own] += 1
        for one in (player,) if player.version in self._followers else (player, rival):
            self._games[one.version] += 1
            # Time away earns no run of games, and being picked often as a rival no long wait.
            turn = max(self._turns.get(one.version, 0), self._turn) + 1 / self._pace(one)
            self._turns[one.version] = min(turn, self._turn + 2 / _LEAST_PACE)
        seats = (first, own), (second, other)
        return Pairing(case, seats if first is player else seats[::-1])


def _paces(estimates: list[Estimate]) -> list[float]:
    """From how many rivals each could swap places with, and how much of that doubt is its own."""
    if not estimates:
        return []
    low, high, games = np.array([(one.low, one.high, one.counted) for one in estimates]).T
    middle, variance = (low + high) / 2, np.maximum((high - low) / 4, 0.1) ** 2
    both = variance[:, None] + variance
    # The gap is itself in doubt, hence 4 and not 2.
    doubts = np.exp(-((middle[:, None] - middle) ** 2) / both / 4) * variance[:, None] / both
    doubt = doubts.sum(axis=1) - doubts.diagonal()
    # A ladder on which every place is sure slows down as a whole.
    paces = np.clip(doubt / max(np.median(doubt), 0.25), _LEAST_PACE, _MOST_PACE)
    return list(np.where(games < _NEW_FOR_GAMES, _MOST_PACE, paces).tolist())
