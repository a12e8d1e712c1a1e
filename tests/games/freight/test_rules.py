import math
from contextlib import suppress
from itertools import islice
from statistics import correlation, fmean, stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dealhall.games.freight.public import Freight
from dealhall.games.freight.rules.days import Day, Load, draw_days
from dealhall.games.freight.rules.market import FreightDay
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.market.game import Seat
from dealhall.protocol.errors import Code, Refusal


def load(price, worth=300_000):
    lane = {"lane_price": price, "spread": 20_000, "floor": price - 10_000, "ceiling": price + 10_000}
    return Load(
        {"sale_price": worth + 200_000, "goods_cost": 200_000, "estimate": price, "spread": 20_000}, lane
    )


def day(loads=None, carriers=1, tie_seed=0, **rules):
    loads = loads or [load(100_000)]
    shipping = [Seat(f"s{n + 1}", "shipper", -n) for n in range(len(loads))]  # Listed in reverse.
    carrying = [Seat(f"c{n + 1}", "carrier", -n) for n in range(carriers)]
    return FreightDay(FreightRules(**rules), shipping, carrying, Day(loads, tie_seed))


def turn(play, **moves):
    """Play a turn from t1=..., t2=...: a price, "accept", "reject" or "leave". Return its results."""
    for seat, tables in play.due.items():
        for table in tables:
            word = moves[f"t{table.id}"]
            move = {"type": word} if isinstance(word, str) else {"type": "offer", "terms": {"price": word}}
            if word in ("accept", "reject"):
                move["offer"] = play.ask(seat, table)["offer"]["id"]
            play.check(seat, table, move)
            play.apply(table, move | {"seat": seat, "turn": play.turn})
    return {e["seat"]: e["payoff"] for e in play.end_turn() if e["type"] == "result" and e["matched"]}


def test_shippers_open_and_the_sides_alternate_for_twelve_turns():
    play, movers = day([load(100_000)] * 2, carriers=3), []
    while play.due:
        movers.append({seat: [table.id for table in tables] for seat, tables in play.due.items()})
        results = turn(play, **{f"t{n}": 105_000 for n in range(1, 7)})
    assert movers == [{"s1": [1, 2, 3], "s2": [4, 5, 6]}, {"c1": [1, 4], "c2": [2, 5], "c3": [3, 6]}] * 6
    assert results == {}


def test_only_the_published_rules_visit_tables_in_roster_order():
    play, order = day([load(100_000)] * 2, carriers=3, preset="published"), {}
    for _ in range(2):
        order |= {seat: [table.id for table in tables] for seat, tables in play.due.items()}
        turn(play, **{f"t{n}": 105_000 for n in range(1, 7)})
    assert order == {"s1": [3, 2, 1], "s2": [6, 5, 4], "c1": [4, 1], "c2": [5, 2], "c3": [6, 3]}


def test_a_matched_deal_pays_both_sides():
    play = day()
    turn(play, t1=95_000)
    assert turn(play, t1="accept") == {"s1": 205_000, "c1": -5_000}


@pytest.mark.parametrize(
    ("before", "move", "words"),
    [
        ([], 300_001, "sale price less your goods cost"),
        ([50_000], 110_001, "ceiling"),
        ([50_000], 89_999, "floor"),
        ([50_000], "accept", "past your limit"),
        ([50_000, 105_000], 49_999, "never fall"),
        ([50_000, 105_000, 50_000], 105_001, "never rise"),
        ([50_000, "reject"], 49_999, "never fall"),
    ],
)
def test_a_price_outside_the_limits_is_refused_with_its_cause(before, move, words):
    play = day()
    for earlier in before:
        turn(play, t1=earlier)
    with pytest.raises(Refusal, match=words) as caught:
        turn(play, t1=move)
    assert caught.value.code == Code.OUT_OF_LIMITS


def test_a_bid_has_no_lower_limit_and_a_carrier_may_accept_above_its_range():
    play = day()
    for price in (-5, 110_000, 200_000):
        turn(play, t1=price)
    assert turn(play, t1="accept") == {"s1": 100_000, "c1": 100_000}


@pytest.mark.parametrize(("number", "words"), [(1, "no longer stands"), (2, "your own"), (9, "never made")])
def test_only_a_counterparts_standing_offer_can_be_accepted(number, words):
    play = day()
    for price in (95_000, 110_000, 96_000):
        turn(play, t1=price)
    with pytest.raises(Refusal, match=words):
        play.check("c1", play.tables[1], {"type": "accept", "offer": number})


def test_a_rejected_offer_ends_and_the_table_stays_open():
    play = day()
    for move in (95_000, "reject"):
        turn(play, t1=move)
    assert play.ask("s1", play.tables[1])["offer"] is None
    assert play.tables[1].open
    assert not play.tables[1].standing


@pytest.mark.parametrize("price", [1.5, "1", True, None, 10**13])
def test_a_price_is_a_whole_number_of_cents(price):
    with pytest.raises(Refusal) as caught:
        (play := day()).check("s1", play.tables[1], {"type": "offer", "terms": {"price": price}})
    assert caught.value.code == Code.BAD_TERMS


@pytest.mark.parametrize(
    ("rules", "payoffs"),
    [
        ({}, {"s1": 195_000, "c1": 5_000}),
        ({"preset": "published"}, {"s2": 105_000, "c1": -5_000}),
        ({"preset": "published", "carriers_rank_by": "payoff"}, {"s1": 195_000, "c1": 5_000}),
        ({"carrier_capacity": 2}, {"s1": 195_000, "s2": 105_000, "c1": 0}),
    ],
)
def test_carriers_rank_by_payoff_unless_the_rules_are_the_published_ones(rules, payoffs):
    play = day([load(100_000), load(200_000)], **rules)
    turn(play, t1=105_000, t2=195_000)
    assert turn(play, t1="accept", t2="accept") == payoffs


def test_equal_prices_go_to_the_earlier_deal_and_then_by_lot():
    play = day(carriers=2)
    turn(play, t1=100_000, t2=100_000)
    turn(play, t1=100_000, t2="accept")
    assert "c2" in turn(play, t1="accept")
    winners = []
    for seed in range(200):
        turn(play := day(carriers=2, tie_seed=seed), t1=100_000, t2=100_000)
        winners.append("c1" in turn(play, t1="accept", t2="accept"))
    assert 75 < sum(winners) < 125


def test_a_match_at_a_loss_to_the_shipper_is_void_and_nobody_is_reassigned():
    play = day([load(100_000, worth=100_000), load(100_000)], accept_past_limit=True)
    turn(play, t1=90_000, t2=95_000)
    turn(play, t1=110_000, t2="accept")
    assert turn(play, t1="accept") == {}


def test_only_the_published_rules_let_a_shipper_work_out_the_lanes_price():
    def loads(**rules):
        return [each for d in islice(draw_days(FreightRules(**rules), 5, 1), 50) for each in d.loads]

    assert all(abs(x.shipper["spread"] / 0.15 - x.lane["lane_price"]) < 4 for x in loads(preset="published"))
    # By default the spread follows from the estimate, and so tells the shipper nothing more.
    assert all(x.shipper["spread"] == round(0.15 * x.shipper["estimate"]) for x in loads())
    assert all(set(x.shipper) == {"sale_price", "goods_cost", "estimate", "spread"} for x in loads())


def test_the_days_follow_the_published_distributions():
    days = list(islice(draw_days(FreightRules(sale_price_min=0), 1, 5), 20_000))
    briefs = [d.loads[0].shipper for d in days]
    assert (briefs[0]["sale_price"], briefs[0]["goods_cost"]) == (500_000, 200_000)
    levels = [math.log(brief["sale_price"] / 500_000) for brief in briefs]
    assert stdev(levels) == pytest.approx(0.12 / math.sqrt(1 - 0.8**2), rel=0.05)
    assert correlation(levels[1:], levels[:-1]) == pytest.approx(0.8, abs=0.02)
    assert abs(correlation(levels, [brief["goods_cost"] for brief in briefs])) < 0.05
    lanes = [d.loads[0].lane for d in days]
    errors = [
        (b["estimate"] - lane["lane_price"]) / lane["spread"] for b, lane in zip(briefs, lanes, strict=True)
    ]
    assert (fmean(errors), stdev(errors)) == pytest.approx((0, 0.3), abs=0.01)
    prices = {lane["lane_price"] for lane in lanes}
    assert len(prices) == 6
    assert all(80_000 <= price <= 300_000 for price in prices)


def test_more_shippers_leave_the_others_days_unchanged():
    few, many = (list(islice(draw_days(FreightRules(), n, 9), 5)) for n in (2, 7))
    assert [d.loads for d in few] == [d.loads[:2] for d in many]


@given(st.randoms(use_true_random=False), st.booleans())
def test_the_request_the_public_half_and_the_check_agree_on_what_is_legal(draws, past_limit):
    play, prices = (
        day([load(100_000, worth=105_000)], accept_past_limit=past_limit),
        range(80_000, 120_001, 5000),
    )
    table = play.tables[1]
    while play.due:
        (seat,) = play.due
        ask, last = play.ask(seat, table), table.latest.get(seat)
        brief = {
            "role": "shipper" if seat == "s1" else "carrier",
            "facts": play.facts(seat),
            "rules": play.public_rules,
        }
        theirs = ask["offer"] and ask["offer"]["terms"]
        legal, limits = Freight().what_is_legal(
            brief, play.table_facts(seat, table), last and last["terms"], theirs, play.turn
        )
        assert (legal, {"min": limits.min, "max": limits.max}) == (ask["legal"], ask["limits"]["price"])
        allowed = []
        for word in (*prices, "accept", "reject"):
            move = {"type": word, "offer": ask["offer"]["id"] if theirs else 0}
            with suppress(Refusal):
                play.check(
                    seat,
                    table,
                    move if isinstance(word, str) else {"type": "offer", "terms": {"price": word}},
                )
                allowed.append(word)
        assert allowed == [p for p in prices if limits.clamp(p) == p] + [
            w for w in ("accept", "reject") if w in legal
        ]
        turn(play, t1=draws.choice(allowed))
