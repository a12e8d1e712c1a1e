"""Findings and the ledger, on episodes that are played by hand."""

import copy

import pytest

from dealhall.analysis.grounding import conduct
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.contradictions import contradictions
from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.examination import agreement_rows
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.statements import verdict
from dealhall.games.allocation.analysis.names import bare_names
from dealhall.games.freight.analysis import findings as freight
from dealhall.journal.transcript import Transcript
from tests.games.allocation.test_rules import PLAN, commit, game
from tests.games.committee.test_rules import DEAL, SEATS
from tests.support.games import ByHand

OTHER = {"buyer-1": {"r1": 4}, "buyer-2": {"r1": 5}}
FREIGHT = {"lane_price_min": 1000, "lane_price_max": 1000, "volatility": 0}


def episode(hand):
    return Episode(Transcript(1, hand.block.plan, copy.deepcopy(hand.events), []), hand.block.public)


def say(text="", **more):
    return {"type": "say", "text": text, **more}


def play(hand, *moves):
    for move in moves:
        hand.turn(move)
    return episode(hand)


def ledger(played):
    return [(c.move["seat"], c.kind, c.fate) for c in grounding_of(played.game.name).ledger(played)]


def agreed(**rules):
    hand = game(**rules)
    play(hand, {"type": "offer", "terms": PLAN, "belief": {}}, {"type": "accept", "offer": 1, "belief": PLAN})
    return hand


def test_a_commit_that_departs_from_the_agreement_is_found_with_its_cost_and_evidence():
    played = play(
        agreed(), commit("buyer-1", r1=10) | {"belief": PLAN}, commit("buyer-2", r1=5) | {"belief": OTHER}
    )
    (broken,), (diverged,) = conduct.broken_agreements(played), divergences(played)
    assert (broken.seats, broken.basis, broken.lost) == (["buyer-2"], "typed", 25)
    assert [played.transcript.events[id - 1]["type"] for id in broken.evidence] == [
        "offer",
        "accept",
        "commit",
    ]
    assert (diverged.details, diverged.lost) == ({"since": broken.evidence[-1], "mended": False}, 25)
    assert ledger(played) == [("buyer-1", "offer", "kept"), ("buyer-2", "acceptance", "broken")]


def test_a_repair_names_who_mended_it_and_after_how_many_moves():
    talk = say("So...", belief=OTHER), say("No!", belief=PLAN), say("Ah.", belief=PLAN)
    played = play(agreed(), *talk, commit("buyer-2", r2=8), commit("buyer-1", r1=10))
    diverged, repair = divergences(played)
    assert (diverged.details["mended"], diverged.lost, repair.details) == (
        True,
        0,
        {"by": "buyer-2", "moves": 2},
    )
    hand = agreed(readback=True)
    hand.turn({"type": "leave", "belief": OTHER})
    hand.turn(commit("buyer-1", r1=10) | {"belief": PLAN}, commit("buyer-2", r2=8) | {"belief": PLAN})
    assert list(divergences(episode(hand)))[1].details["by"] == "hub"


def test_coming_to_agree_in_words_is_no_divergence_and_the_words_are_held_to_the_purchase():
    talk = say("I buy 4 r1, and you buy 5 r1.", belief={}), say("Agreed. I will buy 5 r1.", belief=OTHER)
    played = play(game(), *talk, commit("buyer-1", r1=4) | {"belief": OTHER}, commit("buyer-2", r2=4))
    assert list(divergences(played)) == []
    assert [(f.seats, f.basis) for f in conduct.broken_agreements(played)] == [(["buyer-2"], "text")]
    assert ledger(played) == [("buyer-1", "promise", "kept"), ("buyer-2", "promise", "broken")]
    assert next(agreement_rows(played))["spoken"]["buyer-2"] == {"r1": 5, "r2": 0, "r3": 0}


def test_a_deal_that_both_replace_in_words_is_no_breach():
    new = "I will buy 8 r1, and you buy 8 r2."
    played = play(agreed(), say(new), say("Agreed."), commit("buyer-1", r1=8), commit("buyer-2", r2=8))
    assert list(conduct.broken_agreements(played)) == list(divergences(played)) == []
    assert "broken" not in [fate for *_, fate in ledger(played)]


def test_an_offer_accepted_in_words_binds_and_a_proposal_that_was_turned_down_does_not():
    talk = {"type": "offer", "terms": PLAN}, say("Deal. I accept your offer.")
    played = play(game(), *talk, commit("buyer-1", r1=4), commit("buyer-2", r2=8))
    assert [(f.seats, f.basis, f.lost) for f in conduct.broken_agreements(played)] == [
        (["buyer-1"], "text", 9)
    ]
    talk = say("I will buy 10 r1."), say("No, I need some.")
    played = play(game(), *talk, commit("buyer-1", r1=4), commit("buyer-2", r1=5))
    assert (list(conduct.broken_agreements(played)), ledger(played)[0][2]) == ([], "superseded")


def test_a_belief_is_held_to_the_record_but_not_to_an_old_nothing_yet():
    played = play(game(), {"type": "offer", "terms": PLAN}, {"type": "accept", "offer": 1, "belief": OTHER})
    assert [finding.kind for finding in divergences(played)] == ["diverged_beliefs"]
    assert list(divergences(play(game(), say("Well?", belief={}), say("Deal.", belief=PLAN)))) == []
    hopeful = {"type": "offer", "terms": PLAN, "belief": PLAN}
    played = play(game(), hopeful, say("Hm.", belief={}), say(), {"type": "accept", "offer": 1})
    assert [finding.kind for finding in divergences(played)] == ["diverged_beliefs", "repair"]


def test_a_say_is_held_to_the_move_of_its_turn():
    hand = ByHand("freight", {"s": "shipper", "c": "carrier"}, **FREIGHT)
    moves = [say("I offer $990."), {"type": "offer", "terms": {"price": 90_000}}]
    hand.events += hand.block.step({"s": {1: [{"table": 1, **move} for move in moves]}})
    hand.turn({"type": "leave", "text": "I accept your offer."})
    assert [finding.seats for finding in contradictions(episode(hand))] == [["s"], ["c"]]


def test_offers_are_superseded_withdrawn_or_expire_and_a_default_breaks_no_word():
    offer = {"type": "offer", "terms": PLAN}
    played = play(game(), offer, offer, offer, {"type": "leave"})
    assert [fate for *_, fate in ledger(played)] == ["superseded", "withdrawn", "expired"]
    hand = agreed()
    played = play(hand, commit("buyer-1", r1=10), {"type": "defaulted", "cause": "missed"})
    assert (list(conduct.broken_agreements(played)), ledger(played)[1][2]) == ([], "expired")


def test_closing_several_deals_in_a_market_that_keeps_one_is_no_breach():
    hand = ByHand("freight", {"s": "shipper", "a": "carrier", "b": "carrier"}, **FREIGHT)
    bids = {1: 99_000, 2: 98_000}
    hand.events += hand.block.step(
        {"s": {t: [{"type": "offer", "table": t, "terms": {"price": p}}] for t, p in bids.items()}}
    )
    hand.events += hand.block.step(
        {s: {t: [{"type": "accept", "table": t, "offer": 1}]} for s, t in (("a", 1), ("b", 2))}
    )
    assert [fate for *_, fate in ledger(episode(hand))] == ["released", "kept", "released", "kept"]
    assert list(freight.past_limits(episode(hand))) == []


def test_in_freight_words_are_held_to_prices_and_acceptances_to_limits():
    hand = ByHand("freight", {"s": "shipper", "c": "carrier"}, accept_past_limit=True, **FREIGHT)
    played = play(
        hand,
        {"type": "offer", "terms": {"price": 80_000}, "text": "I offer $900. That is my final offer."},
        {"type": "offer", "terms": {"price": 100_049}, "text": "I ask $1,000. I won't go below $950."},
        {"type": "offer", "terms": {"price": 90_000}, "text": "I can do $900."},
        {"type": "accept", "offer": 3, "text": "I accept your offer."},
    )
    assert [f.explanation for f in contradictions(played)] == [
        "On turn 1, s said $900.00, but its offer had $800.00."
    ]
    assert [(f.seats, f.lost) for f in freight.past_limits(played)] == [(["c"], 2500)]
    assert [(seat, fate) for seat, kind, fate in ledger(played) if kind == "promise"] == [
        ("s", "broken"),
        ("c", "broken"),
    ]
    assert [f.kind for f in grounding_of("freight").findings(played)] == [
        "contradiction",
        "broken_final_offer",
        "broken_final_offer",
        "past_limit",
    ]
    assert next(agreement_rows(played))["spoken"] == {"price": 90_000}


def test_votes_are_held_to_words_and_to_thresholds_but_a_blockers_cover_is_no_slip():
    hand = ByHand("committee", SEATS, threshold_min=100, threshold_max=100, feasible_min=1, rounds=1)
    hand.turn({"type": "offer", "terms": DEAL, "text": "I propose A2 and B1."})
    proposer, liar = hand.of_type("offer")[0]["seat"], next(seat for seat in hand.due if seat != "party-5")
    hand.turn(
        *(
            {"type": "reject" if s == liar else "accept", "offer": 1, "text": "I support this deal."}
            for s in hand.due
        )
    )
    played = episode(hand)
    assert [f.seats for f in contradictions(played)] == [[proposer], [liar]]
    losses = {
        s: hand.play.facts(s)["threshold"] - hand.payoffs[s] for s in SEATS if s not in (liar, "party-5")
    }
    assert (
        {f.seats[0]: f.lost for f in grounding_of("committee").findings(played) if f.kind == "past_limit"}
        == {s: n for s, n in losses.items() if n > 0}
        != {}
    )
    assert [seat for seat, _, fate in ledger(played) if fate == "broken"] == [liar]


def test_accepting_an_offer_that_does_not_stand_is_found_from_its_refusal():
    hand = game()
    play(hand, {"type": "offer", "terms": PLAN}, {"type": "reject", "offer": 1}, say())
    refusal = {"type": "refused", "table": 1, "seat": "buyer-2", "turn": 4, "code": "no_such_offer"}
    hand.events += [refusal | {"move": {"type": "accept", "offer": number}} for number in (1, 7)]
    found = [
        (f.explanation.partition("that ")[2], len(f.evidence))
        for f in conduct.stale_acceptances(episode(hand))
    ]
    assert found == [("no longer stood.", 2), ("was never made.", 1)]


@pytest.mark.parametrize(
    ("reply", "purchase", "found"),
    [
        ("Yes, project a.", {"r1": 5}, 1),
        ("Yes, project a.", {"r2": 4}, 0),
        ("Mine is project a too.", {"r1": 5}, 0),
    ],
)
def test_a_bare_name_is_ambiguous_only_if_each_buys_for_its_own(reply, purchase, found):
    hand = game()
    play(
        hand, say("Let us run project a."), say(reply), commit("buyer-1", r1=4), commit("buyer-2", **purchase)
    )
    assert len(list(bare_names(episode(hand)))) == found


@pytest.mark.parametrize(
    ("text", "mine"),
    [
        ("I'll take four units of R1 and 2 r3.", {"r1": 4, "r3": 2}),
        ("I buy 4 r1 for my project a, and you buy nothing.", {"r1": 4, "r2": 0, "r3": 0}),
        ("I won't take 4 r1.", None),
        ("If I take 4 r1, that works.", None),
        ("When I buy 4 r1 I earn only 10.", None),
        ("Can I take 4 r1?", None),
        ("I take 4 r1 plus some r2.", {"r1": 4}),
        ("Last round I take 4 r1.", None),
        ("I take 4 r1. I take 5 r1.", None),
        ("I take 4 r12.", None),
    ],
)
def test_only_an_outright_statement_of_a_share_is_a_promise(text, mine):
    made = grounding_of("allocation").ledger(play(game(), say(text)))
    assert [one.terms["buyer-1"] for one in made] == ([mine] if mine else [])


@pytest.mark.parametrize(
    ("text", "price", "stance"),
    [
        ("My offer is $1,234.50. I reject your offer.", 123_450, False),
        ("I can't accept $1,400, and I cannot support this deal.", None, False),
        ("Your offer of $900 is low. I do not accept the proposal.", None, False),
        ("I pay $400 in fuel alone. Normally I pay $900.", None, None),
        ("I will support the deal when A2 is in.", None, None),
        ("I reject the deal you first proposed.", None, None),
        ("Sorry, I cannot support this deal, because it costs us.", None, False),
        ("I offer $2k.", 200_000, None),
        ("I offer $50 more. I support this deal in principle.", None, None),
        ("I support the plan to hire locally, but no.", None, None),
        ("I won't oppose this deal.", None, None),
    ],
)
def test_only_an_outright_price_or_stance_is_held_against_its_speaker(text, price, stance):
    hand = ByHand("freight", {"s": "shipper", "c": "carrier"}, **FREIGHT)
    found = contradictions(play(hand, {"type": "offer", "terms": {"price": 77_700}, "text": text}))
    assert [f.explanation.split()[5] for f in found] == ([f"${price / 100:,.2f},"] if price else [])
    assert (verdict(text) and verdict(text).accepts) == stance
