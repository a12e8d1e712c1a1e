"""The projector's ranking, when people have not all played the same."""

import asyncio
from statistics import pstdev

from dealhall.hosted.participation import Part
from dealhall.hosted.standings import rank
from dealhall.journal.plan import Place
from tests.support.rooms import open_room
from tests.support.studies import write_study


def played(who, role, *payoffs, condition="c", **how):
    place = Place("", role, *(("people", 0, {}, who) if isinstance(who, int) else (who, 0)))
    how = {"seat_moves": 2} | how
    return [Part(1, condition, place, over=True, payoff=payoff, **how) for payoff in payoffs]


def scores(*parts):
    return {standing.who: standing.score for standing in rank(part for some in parts for part in some)}


def test_a_good_carrier_beats_a_poor_shipper_though_shippers_earn_more():
    found = scores(
        played(1, "shipper", 800),
        played(2, "shipper", 1000),
        played(3, "carrier", 90),
        played(4, "carrier", 10),
    )
    assert list(found.items()) == [(2, 100), (3, 40), (4, -40), (1, -100)]


def test_a_rich_condition_is_no_advantage():
    assert scores(played(1, "r", 900, condition="rich"), played(2, "r", 10, condition="poor")) == {1: 0, 2: 0}


def test_a_good_deal_on_a_poor_load_beats_a_poor_deal_on_a_rich_one():
    deals = {1: (100, 90), 2: (100, 50), 3: (1000, 880), 4: (1000, 860)}
    found = scores(*(played(who, "r", payoff, stake=stake) for who, (stake, payoff) in deals.items()))
    assert list(found.items()) == [(1, 20), (3, 10), (4, -10), (2, -20)]


def test_shippers_who_play_alike_stand_close_together_whatever_their_loads(tmp_path):
    async def run():
        people = {"name": "people", "human": True, "roles": ["shipper"], "copies": 6}
        agents = [people, {"name": "opt2", "roles": ["carrier"], "copies": 6}]
        async with open_room(write_study(tmp_path, agents, blocks=1, episodes=2, rules={"turns": 4})) as room:
            for _ in range(6):
                room.person()
            room.act("start")
            await room.play_out()
            return [one for one in room.event.progress.standings if isinstance(one.who, int)]

    shippers = asyncio.run(run())
    assert len(shippers) == 6
    assert pstdev(one.score for one in shippers) < pstdev(one.total / 2 for one in shippers) / 3


def test_one_good_episode_in_a_market_that_ended_early_does_not_beat_four():
    found = scores(played(1, "r", 140), played(2, "r", *[130] * 4), played("r", "r", *[60] * 4))
    assert list(found.items()) == [(2, 30), (1, 10), ("r", -40)]


def test_sitting_out_or_leaving_the_seat_to_a_stand_in_gains_nothing():
    steady, best = played(1, "r", 100, 20), played(2, "r", 100)
    idle = played(2, "r", 500, seat_moves=0, idle="no_move")
    away = played(2, "r", 500, stood_in=True, stand_in_moves=2, idle="no_move")
    for rest in (idle, away):
        found = scores(steady, best, rest)
        assert found[1] > found[2]
    helped = scores(played(1, "r", 100), played(2, "r", 500, stood_in=True, stand_in_moves=1))
    assert (helped[2], helped["stand-in"]) == (0, 200)


def test_an_idle_person_has_no_rank_and_does_not_lower_the_average():
    idle = played(3, "r", 0, seat_moves=0, idle="no_move")
    assert scores(played(1, "r", 30), played(2, "r", 10), idle, played(4, "r", None)) == {1: 10, 2: -10}
