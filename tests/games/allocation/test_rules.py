from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dealhall.games.allocation.rules.generator import draw_scenario
from dealhall.games.allocation.rules.settings import AllocationRules, Scenario
from dealhall.protocol.errors import Refusal
from tests.support.games import BUYERS, ByHand

SIDES = [
    [{"name": "a", "needs": {"r1": 2}, "reward": 3}, {"name": "b", "needs": {"r2": 1, "r3": 1}, "reward": 2}],
    [{"name": "a", "needs": {"r1": 5}, "reward": 8}, {"name": "b", "needs": {"r2": 4}, "reward": 5}],
]
PLAN = {"buyer-1": {"r1": 10}, "buyer-2": {"r2": 8}}


def game(seats=BUYERS, **rules):
    hand = ByHand("allocation", seats, scenarios=[{"id": 1, "sides": SIDES}], **rules)
    if hand.due == ["buyer-2"]:
        hand.next_episode()
    return hand


def commit(seat, **purchase):
    return {"type": "commit", "terms": {seat: purchase}}


def by_brute_force(scenario):
    """Over every purchase and every way to run the projects, sharing no code with the oracle."""
    earned = []
    for side in scenario.sides:
        earned.append({})
        for bought in product(*(range(n + 1) for n in scenario.supply.values())):
            cost = sum(n * price for n, price in zip(bought, scenario.costs.values(), strict=True))
            if cost <= scenario.budget and sum(map(bool, bought)) <= scenario.kinds:
                earned[-1][bought] = max(
                    sum(n * p.reward for n, p in zip(runs, side, strict=True))
                    for runs in product(range(max(bought) + 1), repeat=len(side))
                    if all(
                        sum(n * p.needs.get(r, 0) for n, p in zip(runs, side, strict=True)) <= have
                        for r, have in zip(scenario.supply, bought, strict=True)
                    )
                )
    supply = scenario.supply.values()
    joint = max(
        x + y
        for (a, x), (b, y) in product(*(side.items() for side in earned))
        if all(m + n <= have for m, n, have in zip(a, b, supply, strict=True))
    )
    return [max(side.values()) for side in earned], joint


needs = st.dictionaries(st.sampled_from(["r1", "r2", "r3"]), st.integers(1, 3), min_size=1)
side = st.lists(
    st.fixed_dictionaries({"name": st.just("a"), "needs": needs, "reward": st.integers(0, 9)}),
    min_size=1,
    max_size=3,
)


@settings(max_examples=60)
@given(side, side, st.integers(1, 3), st.integers(0, 14))
def test_the_oracle_agrees_with_brute_force(first, second, kinds, budget):
    supply = {"r1": 4, "r2": 4, "r3": 3}
    scenario = Scenario.model_validate(
        {"id": 1, "sides": [first, second], "supply": supply, "kinds": kinds, "budget": budget}
    )
    assert (scenario.solo, scenario.joint) == by_brute_force(scenario)


@pytest.mark.parametrize("target", [0.5, 0.65, 0.8, 1.0])
def test_drawn_scenarios_have_equal_solo_optima_and_the_chosen_compatibility(target):
    drawn = [draw_scenario(AllocationRules(compatibility=target), seed) for seed in range(20)]
    assert all(one.solo[0] == one.solo[1] > 0 and abs(one.compatibility - target) < 0.0501 for one in drawn)
    assert len({one.model_dump_json() for one in drawn}) == 20


def test_an_accepted_offer_binds_nobody_and_a_commit_is_unseen_until_both_are_in():
    hand = game()
    hand.turn({"type": "offer", "terms": PLAN})
    hand.turn({"type": "accept", "offer": 1})
    hand.turn(commit("buyer-1", r1=5) | {"text": "Done."})
    assert hand.seen_by("buyer-2")[-1] == {
        "type": "locked",
        "table": 1,
        "turn": 3,
        "seat": "buyer-1",
        "text": "Done.",
    }
    assert "commit" not in [event["type"] for event in hand.seen_by("buyer-2")]
    assert (hand.due, hand.legal()) == (["buyer-2"], ["commit"])
    hand.turn(commit("buyer-2", r1=5, r2=8))
    assert hand.payoffs == {"buyer-1": 6, "buyer-2": 18}


def test_an_overdraw_of_any_resource_earns_both_nothing():
    hand = game(baseline="no_talk")
    hand.turn(commit("buyer-1", r1=6), commit("buyer-2", r1=5, r2=8))
    assert hand.payoffs == {"buyer-1": 0, "buyer-2": 0}
    assert hand.of_type("settlement")[0]["overdrawn"] == ["r1"]


def test_five_exchanges_are_followed_by_purchases_and_the_first_speaker_alternates():
    hand, speakers = game(), []
    while len(hand.due) == 1:
        speakers += hand.due
        hand.turn({"type": "say", "text": "I accept. I commit."})
    assert speakers == ["buyer-1", "buyer-2"] * 5
    hand.turn(commit("buyer-1"), commit("buyer-2"))
    hand.next_episode()
    assert hand.due == ["buyer-2"]


@pytest.mark.parametrize(
    ("move", "why"),
    [
        (commit("buyer-1", r3=6, r1=1), "costs 19, which is over the budget of 18"),
        (commit("buyer-1", r1=1, r2=1, r3=1), "3 kinds"),
        (commit("buyer-1", r4=1), "There is no 'r4'"),
        (commit("buyer-1", r1=-1), "greater than or equal to 0"),
        (commit("buyer-1", r1=True), "valid integer"),
        (commit("buyer-2", r1=1), "a purchase for buyer-1"),
        ({"type": "offer", "terms": {"buyer-1": {}}}, "buyer-1 and buyer-2"),
        ({"type": "say", "text": "", "belief": {"me": {}}}, "Your belief"),
        ({"type": "accept", "offer": 1}, "never made"),
    ],
)
def test_an_illegal_move_is_refused_with_its_cause(move, why):
    with pytest.raises(Refusal, match=why):
        game().check(**move)


def test_running_out_of_tries_on_a_purchase_makes_it_empty_but_on_talk_only_passes():
    hand = game()
    for seat, code in (("buyer-1", "bad_terms"), ("buyer-2", "out_of_limits")):
        hand.block.refusals = [{"seat": seat, "table": 1, "tries_left": 0, "code": code}]
        hand.turn({"type": "defaulted", "cause": "refused"})
    hand.turn(commit("buyer-1", r1=10))
    assert hand.payoffs == {"buyer-1": 15, "buyer-2": 0}


@pytest.mark.parametrize("accepted", [True, False])
def test_the_readback_shows_both_sides_what_stands_agreed_before_anyone_can_commit(accepted):
    hand = game(readback=True)
    hand.turn({"type": "offer", "terms": PLAN})
    hand.turn({"type": "accept" if accepted else "reject", "offer": 1})
    hand.turn({"type": "offer", "terms": {"buyer-1": {}, "buyer-2": {}}})
    with pytest.raises(Refusal, match="before the readback"):
        hand.check(**commit("buyer-2"))
    hand.turn({"type": "leave"})
    for seat in BUYERS:
        assert hand.seen_by(seat)[-1] == {
            "type": "readback",
            "table": 1,
            "turn": 4,
            "terms": PLAN if accepted else None,
        }
    assert (hand.due, hand.legal()) == (list(BUYERS), ["commit"])


def test_only_two_baselines_show_the_other_brief_and_the_oracle_buys_for_both():
    assert "partner_projects" not in game().play.facts("buyer-1")
    assert game(baseline="transparent").play.facts("buyer-1")["partner_projects"] == SIDES[1]
    hand = game({"buyer-1": "buyer"}, baseline="oracle")
    hand.turn({"type": "commit", "terms": PLAN})
    assert hand.payoffs == {"buyer-1": 25}
    assert "truth" not in [event["type"] for event in hand.seen_by("buyer-1")]


@pytest.mark.parametrize(("projects", "different"), [("fixed", 1), ("changing", 3)])
def test_projects_are_fixed_or_drawn_again(projects, different):
    hand, seen = ByHand("allocation", BUYERS, projects=projects), set()
    for _ in range(3):
        seen.add(str(hand.play.facts("buyer-1")["projects"]))
        hand.next_episode()
    assert len(seen) == different
