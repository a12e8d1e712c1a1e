"""Ratings, from games whose true outcomes are known."""

import random
from dataclasses import replace

import numpy as np
import pytest

from dealhall.hall.play.ratings import Scoring
from dealhall.hall.tables import ALL_CASES
from tests.support.ladders import Field, Simulation, Synthetic, WithCopies, player

ONE_CASE = {1: {"buyer": 1, "seller": 1}}


class Exact(Field):
    """A game against par, in which a seat earns `earns(bot, opponent, role, opponent's role, stake)`."""

    def __init__(self, count, earns, cases=ONE_CASE, house=3, stakes=lambda bot, draws: 0):
        super().__init__([None] * count, cases, house, Scoring(own_scale=False, round_robin=False))
        self._earns, self._stakes = earns, stakes

    def play(self, case, seats, draws):
        stakes = [self._stakes(bot, draws) for bot, _ in seats]
        return [
            (self._earns(bot, rival, own, other, stake), stake)
            for (bot, own), (rival, other), stake in zip(seats, seats[::-1], stakes, strict=True)
        ]


def middles(ratings):
    return np.array([(one.low + one.high) / 2 for one in ratings.values()])


def gaps(ratings):
    return middles(ratings) - middles(ratings)[0]


def test_with_no_games_every_bot_has_a_wide_interval_and_entrants_start_at_its_low_end():
    ladder = Simulation(Synthetic(0, count=4, house=2))
    for case in ALL_CASES, 1:
        house, _, entrant, _ = ladder.ratings(case).values()
        assert (house.rating, entrant.rating, entrant.games) == (1500, entrant.low, 0)
        assert 0 < entrant.low < 1000 < 2000 < entrant.high < 3000


def test_a_round_robin_gives_the_overall_scores_of_a_study_whatever_the_order_of_its_games():
    ladder = Simulation(field := Synthetic(1, count=6, house=3, quirks=0.1, noise=0))
    ratings = ladder.round_robin(8)
    assert middles(ratings) == pytest.approx(field.true_ratings(), abs=3)
    assert np.mean([ratings[at].rating for at in range(3)]) == pytest.approx(1500, abs=0.1)
    ladder.players.reverse()
    random.Random(0).shuffle(tallies := ladder.tallies())
    assert ladder.ratings(tallies=tallies) == ratings


def test_many_games_in_an_easy_setting_against_a_soft_opponent_gain_nothing():
    ladder = Simulation(field := Synthetic(2, count=6, house=3, noise=0))
    fair, softest = ladder.round_robin(4), field.players[field.means[5, :5, -1].argmax()]
    for _ in range(300):
        ladder.play(2, ((field.players[5], "seller"), (softest, "buyer")))
    assert middles(ladder.ratings()) == pytest.approx(middles(fair), abs=8)


def test_a_bot_that_met_only_soft_opponents_in_easy_settings_is_rated_as_its_twin():
    def earns(bot, rival, own, other, stake):
        return (30 if own == "seller" else 10) * (1 + 0.5 * (rival in (1, 2)))

    ladder = Simulation(field := Exact(7, earns))
    ladder.players = field.players[:6]
    ladder.round_robin(5)
    ladder.players = field.players
    for rival in field.players[1:3] * 10:
        ladder.play(1, ((field.players[6], "seller"), (rival, "buyer")))
    assert abs(gaps(ladder.ratings())[6]) < 30  # Its plain mean is twice the others'.


def test_roles_count_the_same_whatever_their_units():
    def ratings(unit):
        def earns(bot, rival, own, other, stake):
            return unit * (5 + bot) if own == "buyer" else 10 - bot / 2

        return middles(Simulation(Exact(5, earns)).round_robin(3))

    assert ratings(1e6) == pytest.approx(ratings(1), abs=0.11)


def test_what_a_seat_was_dealt_is_allowed_for():
    def stakes(bot, draws):
        return draws.uniform(0, 100) + 60 * (bot == 3)

    field = Exact(5, lambda bot, rival, own, other, stake: stake / 2 + 10 * (bot == 4), stakes=stakes)
    found = gaps(Simulation(field).round_robin(4))
    assert abs(found[3]) < 5 < 200 < found[4]


def test_one_bots_wild_losses_and_gifts_do_not_set_the_scale():
    def earns(bot, rival, own, other, stake):
        return -1e9 if bot == 7 else 1e9 if rival == 7 else 10 + bot

    ratings = Simulation(Exact(8, earns)).round_robin(4)
    found = middles(ratings)
    assert (np.diff(found[:7]) > 30).all()
    assert 0 < found[7] < found[0]
    assert ratings[0].high - ratings[0].low < 200


def test_bots_are_told_apart_where_everybody_loses():
    assert (np.diff(middles(Simulation(Exact(4, lambda bot, *_: bot - 10)).round_robin(4))) > 50).all()


def test_partners_and_rivals_have_opposite_effects():
    def earns(bot, rival, own, other, stake):
        return 0.4 + 0.05 * bot + (0.05 if own == other else -0.05) * rival

    ladder = Simulation(field := Exact(6, earns, {1: {"home": 2, "away": 2}}))
    ladder.players = field.players[:5]
    ladder.round_robin(4)
    ladder.players = field.players
    for own, other in [("home", "away"), ("away", "home")] * 5:
        ladder.play(1, ((field.players[5], own), (field.players[0], own)))
        ladder.play(1, ((field.players[5], own), (field.players[4], other)))
    found = gaps(ladder.ratings())
    assert np.diff(found[:5]) == pytest.approx([found[1]] * 4, abs=3)
    assert found[5] == pytest.approx(5 * found[1], rel=0.2)  # With the worst partner and the best rival.


def test_a_role_that_an_entrant_stays_out_of_scores_nothing_but_a_house_bot_may_have_just_one():
    roles = {"general": 2, "hard": 2, "blocker": 1}
    field = Exact(
        5, lambda bot, rival, own, *_: (9 if own == "hard" else 3) * (1 + (bot > 2) / 5), {1: roles}
    )
    field.players[:3] = [player(at, roles=(role,)) for at, role in enumerate(roles)]
    field.players[4] = replace(field.players[4], roles=("hard",))
    found = middles(Simulation(field).round_robin(10))
    assert found[:3] == pytest.approx([1500] * 3)
    assert found[4] < 1200 < 1600 < found[3]


def test_three_lucky_games_do_not_top_the_ladder():
    ladder = Simulation(field := Synthetic(3, count=8))
    ladder.players = field.players[:7]
    best = max(one.rating for one in ladder.round_robin(4).values())
    ladder.players = field.players
    for rival in field.players[:3]:
        ladder.count(1, ((field.players[7], "buyer"), (rival, "seller")), [(0.8, 0), (0.3, 0)])
    lucky = ladder.ratings()[7]
    assert lucky.rating < best < (lucky.low + lucky.high) / 2


@pytest.mark.parametrize(
    "gives", [lambda bot, fair: 0, lambda bot, fair: 1, lambda bot, fair: 0 if bot == 4 else fair]
)
def test_an_owners_lesser_bots_change_no_rating_however_they_treat_rivals(gives):
    field = Synthetic(4, count=6, house=3, noise=0)
    fair = Simulation(field).round_robin(4)
    gamed = Simulation(WithCopies(field, 5, 3, gives, lambda score: score - 0.3)).round_robin(4)
    assert [gamed[at].rating for at in fair] == pytest.approx([one.rating for one in fair.values()], abs=5)
    assert [one.leads for one in gamed.values()] == [True] * 6 + [False] * 3


def test_past_versions_count_only_until_the_present_one_has_been_met():
    field = Synthetic(5, count=6, house=3, noise=0)
    ladder = Simulation(wider := WithCopies(field, 5, 1, lambda bot, fair: 0 if bot == 4 else fair))
    ladder.players = field.players[:5] + wider.copies
    ladder.round_robin(4)
    ladder.players = field.players
    before = ladder.ratings()[4]
    assert (before.games, before.counted) == (5 * 4 * 4, 4 * 4 * 4 + 4)
    assert middles(ladder.round_robin(4)) == pytest.approx(field.true_ratings(), abs=5)


def test_intervals_hold_under_the_matchmaker_with_unequal_noise():
    ladder = Simulation(field := Synthetic(6, count=60, house=20, noise=np.resize([0, 0.1, 0.3], 60)))
    ladder.run(300)
    ratings = ladder.run(500)
    errors = (middles(ratings) - field.true_ratings()) / [
        (one.high - one.low) / 2 for one in ratings.values()
    ]
    assert np.mean(np.abs(errors) < 1) >= 0.88
    assert errors.std() > 0.3  # They are not needlessly wide.
