"""Turns, agreement, delay and clearing in the bargain game."""

import pytest

from dealhall.agents.view import Episode
from dealhall.games.bargain.public.points import Points
from dealhall.protocol.errors import Refusal
from dealhall.protocol.games import public_half
from tests.support.cases import case
from tests.support.games import ByHand

HIGH = {"Salary": "90k", "Start": "June"}
FAIR = {"Salary": "90k", "Start": "August"}
LOW = {"Salary": "80k", "Start": "August"}
PAIR = {"a": "first", "b": "second"}
THREE = PAIR | {"c": "third"}
MISSED = {"type": "defaulted", "cause": "missed"}


def offer(terms):
    return {"type": "offer", "terms": dict(terms)}


def accept(number):
    return {"type": "accept", "offer": number}


def table(seats=PAIR, turns=3, rules=None, **each):
    names = ("Candidate", "Recruiter", "Partner")[: len(set(seats.values()))]
    return ByHand("bargain", seats, scenarios=[case(sides=names, **each)], turns=turns, **rules or {})


def view_of(game, seat):
    brief, *events = game.seen_by(seat)
    episode = Episode(public_half("bargain"), 1, brief)
    episode.see(events)
    return episode.visit(game.play.turn, {"table": 1})


def test_an_accepted_offer_pays_each_side_its_own_points():
    game = table()
    game.turn(offer(HIGH))
    assert game.play.ask("b", game.play.tables[1])["offer"] == {"id": 1, "terms": HIGH, "payoff": 1500}
    game.turn(accept(1))
    assert game.payoffs == {"a": 2800, "b": 1500}
    assert [event["terms"] for event in game.of_type("match")] == [HIGH]


@pytest.mark.parametrize(("last", "payoffs"), [(accept(6), [0, 3400]), (offer(HIGH), [1000, 1000])])
def test_each_side_makes_so_many_offers_and_the_last_can_be_answered_but_not_countered(last, payoffs):
    game = table()
    for terms in (HIGH, LOW) * 3:
        game.turn(offer(terms))
    assert game.legal() == view_of(game, "a").legal == ["accept", "reject", "leave", "say"]
    game.turn(last)
    assert [event["seat"] for event in game.of_type("offer")] == ["a", "b"] * 3
    assert list(game.payoffs.values()) == payoffs


def test_a_missed_move_costs_the_turn_and_not_the_deal():
    game = table()
    for move in (MISSED, offer(LOW), MISSED, offer(FAIR), accept(2)):
        game.turn(move)
    assert game.payoffs == {"a": 2000, "b": 1900}


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ({"Salary": "90k"}, "leave out 'Start'"),
        (HIGH | {"Car": "yes"}, "no issue 'Car'"),
        (HIGH | {"Salary": 90}, "Salary cannot be 90. Choose '80k' or '90k'"),
        (HIGH | {"Salary": ["90k"]}, "Salary cannot be"),
    ],
)
def test_terms_that_are_no_deal_of_the_case_are_refused_by_name(terms, words):
    with pytest.raises(Refusal, match=words):
        table().check(**offer(terms))


@pytest.mark.parametrize(
    ("delay", "deal", "walked", "timed_out"),
    [({"delay_cost": 100}, 2700, 900, 800), ({"discount": 0.25}, 1400, 500, 250)],
)
def test_delay_costs_a_deal_and_no_deal_alike_and_the_sdk_shows_it(delay, deal, walked, timed_out):
    endings = {deal: [accept(3)], walked: [{"type": "leave"}], timed_out: [offer(LOW), offer(HIGH)]}
    for payoff, ending in endings.items():
        game = table(turns=2, **delay)
        for terms in (HIGH, LOW):
            game.turn(offer(terms))
        seen = view_of(game, "a")
        assert (seen.payoff(HIGH), seen.points.of(HIGH), seen.limits) == (deal, 2800, (1.0, 1, walked))
        for move in (offer(HIGH), *ending):
            game.turn(move)
        assert game.payoffs["a"] == payoff


def test_three_parties_agree_only_when_all_accept_one_offer():
    game = table(THREE)
    for move in (offer(HIGH), accept(1), offer(FAIR), accept(2)):
        game.turn(move)
    assert [event["waiting"] for event in game.of_type("accept")] == [["c"], ["b"]]
    assert not game.payoffs and {view_of(game, seat).status for seat in THREE} == {"open"}
    assert view_of(game, "b").offer.terms == FAIR
    game.turn(accept(2))
    assert game.payoffs == {"a": 2000, "b": 1900, "c": 2000}
    assert all(view_of(game, seat).deal.terms == FAIR for seat in THREE)


def test_one_rejection_ends_an_offer_and_one_leaving_ends_the_table():
    game = table(THREE)
    game.turn(offer(HIGH))
    game.turn({"type": "reject", "offer": 1})
    assert "accept" not in game.legal()
    with pytest.raises(Refusal, match="no longer stands"):
        game.check(**accept(1))
    game.turn({"type": "leave"})
    assert game.payoffs == dict.fromkeys(THREE, 1000)


MARKET = {"a1": "first", "a2": "first", "b1": "second", "b2": "second"}


def test_a_market_keeps_the_deals_that_no_pair_would_break():
    game = table(MARKET, rules={"variation": 0})
    terms = {("a1", "b1"): LOW, ("a1", "b2"): FAIR, ("a2", "b1"): FAIR, ("a2", "b2"): HIGH}
    for move in (lambda one: offer(terms[one.seats]), lambda one: accept(1)):
        due = game.play.due.items()
        game.events += game.block.step({s: {t.id: [move(t) | {"table": t.id}] for t in ts} for s, ts in due})
    # a2 likes b2 best, but b2 would rather have a1, who would rather have b2.
    assert game.payoffs == {"a1": 2000, "a2": 2000, "b1": 1900, "b2": 1900}
    assert [event["released"] for event in game.of_type("result")] == [[1], [4], [1], [4]]


def test_each_seat_of_a_market_has_its_own_points_within_the_range_of_the_case():
    game = table(MARKET)
    sheets = [Points(game.play.facts(seat)) for seat in ("a1", "a2")]
    assert sheets[0].of(FAIR) != sheets[1].of(FAIR) and sheets[0].no_deal != sheets[1].no_deal
    assert {(sheet.lowest, sheet.highest) for sheet in sheets} == {(0, 2800)}
    assert table().play.facts("a")["points"] == case()["sides"][0]["points"]


def test_points_are_sent_once_and_nothing_of_the_other_sides():
    game = table()
    assert game.block.request("a", game.play.due["a"])["facts"] == {}
    told = str(game.seen_by("a"))
    assert "only the Candidate" in told and "only the Recruiter" not in told and "3000" not in told
