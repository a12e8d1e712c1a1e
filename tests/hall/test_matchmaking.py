import random
from collections import Counter

from dealhall.hall.play.matchmaking import Matchmaker
from dealhall.hall.play.ratings import Estimate
from tests.support.ladders import TWO_CASES, player


def pairings(players, count, estimates=None, cases=TWO_CASES, due=None):
    (matchmaker := Matchmaker(random.Random(0))).update(estimates or {})
    return [matchmaker.choose(due or players, players, cases) for _ in range(count)]


def games_by_version(found):
    return Counter(one.version for pairing in found for one, _ in pairing.seats)


def settled(rating, leads=True):
    return Estimate(rating, rating - 30, rating + 30, 200, 200, leads)


def test_each_pair_plays_each_case_from_each_side_equally():
    found = pairings([player(at) for at in range(4)], 6 * 4 * 3)
    cells = Counter((one.case, frozenset(one.seats)) for one in found)
    assert len(cells) == 6 * 4
    assert max(cells.values()) - min(cells.values()) <= 1


def test_bots_of_one_owner_never_meet_and_each_keeps_to_its_roles():
    players = [player(0, 1), player(1, 1), player(2, 2, ("buyer",)), player(3, 3, ("buyer",))]
    for one in pairings(players, 30):
        assert {(bot.version > 1, role) for bot, role in one.seats} == {(False, "seller"), (True, "buyer")}
    assert pairings(players[:2], 1) == pairings(players[2:], 1) == pairings([player(0)], 1) == [None]


def test_two_may_share_a_role_only_if_it_has_two_seats():
    found = pairings([player(0), player(1)], 6, cases={1: {"many": 2, "one": 1, "none": 0}})
    roles = Counter(tuple(sorted(role for _, role in one.seats)) for one in found)
    assert roles == {("many", "many"): 2, ("many", "one"): 4}


def test_bots_whose_order_is_unsure_play_most_and_rest_least_but_none_starves():
    estimates = dict(enumerate(map(settled, (1000, 1200, 1400, 1600, 1800, 2000, 2005, 2010))))
    players = [player(at) for at in estimates]
    games = games_by_version(pairings(players, 200, estimates))
    assert min(games[at] for at in (5, 6, 7)) > 2 * max(games[at] for at in range(5))
    assert min(games[at] for at in range(5)) >= 15
    (matchmaker := Matchmaker(random.Random())).update(estimates)
    assert (
        0
        == matchmaker.rest_of(player(99))
        < 10 * matchmaker.rest_of(players[6])
        < matchmaker.rest_of(players[0])
    )


def test_an_owners_lesser_bot_is_a_rival_only_when_there_is_no_other():
    players, estimates = [player(0), player(1, 1), player(2, 1)], {1: settled(1600), 2: settled(1500, False)}
    assert games_by_version(pairings(players, 10, estimates, due=players[:1])) == {0: 10, 1: 10}
    assert games_by_version(pairings(players[::2], 1, estimates)) == {0: 1, 2: 1}


def test_a_late_newcomer_plays_at_once_but_does_not_take_every_game():
    players, matchmaker = [player(at) for at in range(12)], Matchmaker(random.Random(0))
    matchmaker.update({at: settled(1500) for at in range(11)})
    for _ in range(200):
        matchmaker.choose(players[:11], players[:11], TWO_CASES)
    found = [matchmaker.choose(players, players, TWO_CASES) for _ in range(40)]
    assert games_by_version(found[:1])[11] == 1
    assert len(games_by_version(found)) == 12
