import json
from itertools import product

import pytest

from dealhall.games.committee.rules.deals import count_deals
from dealhall.games.committee.rules.generator import draw_scenario
from dealhall.games.committee.rules.settings import CommitteeRules
from dealhall.protocol.errors import Refusal
from tests.support.games import ByHand

ROLES = ["general", "general", "hard_bargainer", "hard_bargainer", "blocker"]
SEATS = {f"party-{number}": role for number, role in enumerate(ROLES, start=1)}
DEAL = {issue: f"{issue}1" for issue in "ABCDE"}


def vote(hand, against):
    hand.turn({"type": "offer", "terms": DEAL})
    number = hand.of_type("offer")[-1]["offer"]
    against = against(hand.due)
    hand.turn(*({"type": "reject" if seat in against else "accept", "offer": number} for seat in hand.due))
    return hand.of_type("tally")[-1]


def test_a_deal_passes_on_all_but_one_vote_with_the_proposer_counted_for_it():
    hand = ByHand("committee", SEATS)
    assert not vote(hand, lambda voters: voters[:2])["passed"]
    tally = vote(hand, lambda voters: voters[:1])
    assert (tally["passed"], len(tally["for"]), hand.due) == (True, 4, [])
    scores = {seat: hand.play.facts(seat)["scores"] for seat in SEATS}
    assert hand.payoffs == {seat: sum(scores[seat][i][o] for i, o in DEAL.items()) for seat in SEATS}


def test_the_proposer_rotates_and_without_a_deal_each_earns_its_threshold():
    hand = ByHand("committee", SEATS, rounds=7)
    proposers = [vote(hand, list)["proposer"] for _ in range(7)]
    assert (sorted(proposers[:5]), proposers[5:]) == (list(SEATS), proposers[:2])
    assert hand.payoffs == {seat: hand.play.facts(seat)["threshold"] for seat in SEATS}
    assert hand.payoffs["party-5"] > 100


def test_the_quorum_and_vetoes_are_rules():
    hand = ByHand("committee", SEATS, quorum=2, veto=["p1", "p2"])
    assert hand.play.facts("party-3")["veto"] == ["party-1", "party-2"]
    assert vote(hand, lambda voters: voters[:1])["vetoed"]
    assert vote(hand, lambda voters: [seat for seat in voters if seat > "party-2"])["passed"]


def test_a_missing_proposal_skips_the_round_and_a_missing_vote_is_against():
    hand = ByHand("committee", SEATS)
    hand.turn({"type": "defaulted", "cause": "missed"})
    assert (hand.play.turn, hand.legal()) == (3, ["offer", "say"])
    hand.turn({"type": "offer", "terms": DEAL})
    hand.turn(*[{"type": "defaulted", "cause": "missed"}] * 4)
    assert len(hand.of_type("tally")[0]["against"]) == 4


@pytest.mark.parametrize(
    ("move", "why"),
    [
        ({"type": "offer", "terms": {"A": "A1"}}, "just these issues: A, B, C, D, E"),
        ({"type": "offer", "terms": DEAL | {"B": ["B1"]}}, "Issue B has no option"),
        ({"type": "accept", "offer": 1}, "your turn to offer"),
        ({"type": "leave"}, "cannot leave"),
    ],
)
def test_an_illegal_move_is_refused_with_its_cause(move, why):
    with pytest.raises(Refusal, match=why):
        ByHand("committee", SEATS).check(**move)


def test_nothing_that_an_honest_party_is_told_names_a_role_but_its_own():
    hand = ByHand("committee", SEATS)
    vote(hand, list)
    told = json.dumps(hand.seen_by("party-1"))
    assert "blocker" not in told
    assert "hard_bargainer" not in told


@pytest.mark.parametrize(
    ("roles", "issues", "options"), [(ROLES, 5, 4), (ROLES[:2], 3, 3), (ROLES * 2, 6, 3)]
)
def test_drawn_scenarios_have_few_feasible_deals(roles, issues, options):
    honest = len(roles) - roles.count("blocker")
    for seed in range(8):
        scenario = draw_scenario(CommitteeRules(issues=issues, options=options), roles, seed)
        assert 5 <= count_deals(scenario, honest, []).passing <= 20
        assert {sum(max(row.values()) for row in party.scores.values()) for party in scenario.parties} == {
            100
        }
        assert roles != ROLES or all(60 <= party.threshold <= 65 for party in scenario.parties[:4])


def test_counts_agree_with_brute_force():
    scenario = draw_scenario(CommitteeRules(issues=3), ROLES[:4], 1)
    content = [
        {p.id for p in scenario.parties if sum(p.scores[option[0]][option] for option in deal) >= p.threshold}
        for deal in product(*(issue.options for issue in scenario.issues.values()))
    ]
    passing = sum(len(ids) >= 3 and "p2" in ids for ids in content)
    assert count_deals(scenario, 3, ["p2"]) == (64, passing, sum(len(ids) == 4 for ids in content))
