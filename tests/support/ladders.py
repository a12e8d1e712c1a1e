"""A ladder with no hall: the real matchmaker and ratings, and games whose outcomes are drawn."""

import random
from collections import defaultdict
from itertools import permutations

import numpy as np

from dealhall.hall.play.cells import Rated, Sums, settings_of
from dealhall.hall.play.matchmaking import Matchmaker, Pairing
from dealhall.hall.play.ratings import POINTS, Scoring, rate
from dealhall.hall.play.roster import Player
from dealhall.hall.tables import ALL_CASES, BotKind
from dealhall.hall.tables.ratings import HOUSE_RATING

TWO_CASES = {1: {"buyer": 1, "seller": 1}, 2: {"buyer": 1, "seller": 1}}


def player(version, owner=None, roles=()):
    kind = BotKind.CONNECTED if owner else BotKind.HOUSE
    return Player(
        bot=version,
        version=version,
        ladder=1,
        game="",
        name=str(version),
        kind=kind,
        owner=owner,
        roles=roles,
    )


class Field:
    """Bots numbered from 0. `means` has what each earns against each, in each setting."""

    def __init__(self, means, cases, house, scoring):
        self.means, self.cases, self.scoring = means, cases, scoring
        self.settings = {one: at for at, one in enumerate(settings_of(cases))}
        self.players = [player(at, None if at < house else at + 1) for at in range(len(means))]
        self._house = house

    def true_ratings(self):
        """The overall scores of an endless study, in points."""
        count = len(self.means)
        means = self.means * ~np.eye(count, dtype=bool)[:, :, None]
        scores = means.sum(axis=1) / (count - 1)
        if (
            not self.scoring.round_robin
        ):  # The closed form of a two-way fit to a table that lacks its diagonal.
            given, mean = means.sum(axis=0) / (count - 1), scores.mean(axis=0)
            scores = mean + (count - 1) / count / (count - 2) * ((count - 1) * (scores - mean) + given - mean)
        scores = np.maximum(scores, 0)
        scores = scores / (0.5 if self.scoring.own_scale else (scores**2).sum(axis=0) / scores.sum(axis=0))
        overall = np.average(scores, axis=1, weights=list(settings_of(self.cases).values()))
        return HOUSE_RATING + POINTS * (overall - overall[: self._house].mean())


class Synthetic(Field):
    """Scores run from about 0 to 1. Bots that take more leave their opponents less."""

    def __init__(self, seed, count=20, house=5, quirks=0.04, noise=0.15, cases=TWO_CASES):
        draws, settings = np.random.default_rng(seed), len(settings_of(cases))
        skill = draws.normal(0, 0.08, (count, 1)) + draws.normal(0, 0.04, (count, settings))
        effect = -skill / 2 + draws.normal(0, 0.06, (count, 1))
        quirk = draws.normal(size=(count, count, 1)) + draws.normal(size=(count, count, settings))
        means = np.linspace(0.4, 0.65, settings) + skill[:, None] + effect + quirks * quirk / 2**0.5
        super().__init__(means, cases, house, Scoring(own_scale=True, round_robin=True))
        self.noise = np.broadcast_to(noise, count)

    def score(self, bot, opponent, setting, draws):
        return self.means[bot, opponent, self.settings[setting]] + draws.gauss(0, self.noise[bot])

    def play(self, case, seats, draws):
        """Each seat's score and stake. A seat is a version and its role."""
        (first, own), (second, other) = seats
        return (
            (self.score(first, second, (case, own, other), draws), 0),
            (self.score(second, first, (case, other, own), draws), 0),
        )


class RandomPairing:
    def __init__(self, draws):
        self._draws = draws

    def update(self, estimates):
        pass

    def choose(self, due, free, cases):
        case = self._draws.choice(list(cases))
        roles = self._draws.choice(list(permutations(cases[case], 2)))
        return Pairing(case, tuple(zip(self._draws.sample(free, 2), roles, strict=True)))


class Simulation:
    def __init__(self, field, seed=0, matchmaker=Matchmaker):
        self.field, self.players, self.games = field, list(field.players), 0
        self.matchmaker = matchmaker(random.Random(seed))
        self._draws = random.Random(seed + 1)
        self._sums = defaultdict(lambda: [0] * 6)

    def count(self, case, seats, results):
        """`seats` has each one's player and role, and `results` its score and stake."""
        for (one, own), (rival, other), (score, stake) in zip(seats, seats[::-1], results, strict=True):
            sums = self._sums[one.version, rival.version, _owner(rival), case, own, other]
            for at, more in enumerate((1, score, score**2, stake, stake**2, stake * score)):
                sums[at] += more
        self.games += 1

    def play(self, case, seats):
        self.count(case, seats, self.field.play(case, [(p.version, role) for p, role in seats], self._draws))

    def round_robin(self, times=1):
        for first, second in permutations(self.players, 2):
            for case, own, other in list(self.field.settings) * times:
                able = first.plays(own) and second.plays(other) and _owner(first) != _owner(second)
                if able and first.version < second.version:
                    self.play(case, ((first, own), (second, other)))
        return self.ratings()

    def run(self, games, due=None, free=None):
        """Let the matchmaker choose so many more, and then tell it the ratings."""
        for _ in range(games):
            self.play(*self.matchmaker.choose(due or self.players, free or self.players, self.field.cases))
        self.matchmaker.update(ratings := self.ratings())
        return ratings

    def tallies(self):
        return [Sums(*key, *sums) for key, sums in self._sums.items()]

    def ratings(self, case=ALL_CASES, tallies=None):
        bots = [Rated(one.version, _owner(one), one.roles) for one in self.players]
        return rate(bots, self.field.cases, tallies or self.tallies(), self.field.scoring)[case]


def _owner(one):
    return one.owner or -1 - one.bot


class WithCopies:
    """A field with more bots of the `original`'s owner. `earns` and `gives` change what it would have got."""

    def __init__(
        self, field, original, copies, gives=lambda opponent, score: score, earns=lambda score: score
    ):
        self._field, self._original, self._gives, self._earns = field, original, gives, earns
        self.cases, self.settings, self.scoring = field.cases, field.settings, field.scoring
        self._first = len(field.players)
        self.copies = [player(self._first + at, field.players[original].owner) for at in range(copies)]
        self.players = field.players + self.copies

    def play(self, case, seats, draws):
        as_played = [(bot if bot < self._first else self._original, role) for bot, role in seats]
        results = [list(one) for one in self._field.play(case, as_played, draws)]
        for at, (bot, _) in enumerate(seats):
            if bot >= self._first:
                results[at][0] = self._earns(results[at][0])
                results[1 - at][0] = self._gives(seats[1 - at][0], results[1 - at][0])
        return results
