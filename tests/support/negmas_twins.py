"""Plays NegMAS negotiators through the example's adapter, and again in NegMAS's own loop, and compares.

It runs in NegMAS's environment. Its arguments name negotiators, and it prints what it found as JSON.
"""

import json
import random
import sys
from itertools import product
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from negmas import ResponseType, SAOResponse
from negmas.sao import SAONegotiator

from dealhall.agents.loading import load_agent
from dealhall.games.bargain.public.points import Points
from dealhall.games.bargain.rules.generator import draw_case
from tests.support.cases import study
from tests.support.simulation import Simulation

ADAPTER = f"{Path(__file__).parents[2]}/examples/negmas_agent.py:NegMAS"
TURNS = 12
load_agent(ADAPTER)  # That puts its neighbour on the path.
Domain, Untimed = map(resolve_name, ("negmas_bargain:Domain", "negmas_bargain:Untimed"))


class Boulware(SAONegotiator):
    """dealhall's `boulware`, inside NegMAS. It draws no random numbers, which would disturb the other's."""

    def __init__(self, domain, name):
        super().__init__(id=name, name=name)
        self.domain = domain

    def __call__(self, state, dest=None):
        points, offer = self.domain.points, state.current_offer
        floor = max(points.no_deal, points.lowest)
        aim = points.highest - (points.highest - floor) * (state.step / (TURNS - 1)) ** 4
        if offer and points.of(self.domain.terms(offer)) >= aim - 1e-11:
            return SAOResponse(ResponseType.ACCEPT_OFFER, offer)
        return SAOResponse(ResponseType.REJECT_OFFER, self.domain.outcome(points.at_least(aim)))


class Silent(SAONegotiator):
    def __call__(self, state, dest=None):
        return SAOResponse(ResponseType.NO_RESPONSE, None)


def seated(name, case, role, rules=None, **condition):
    agents = [{"name": "it", "use": ADAPTER, "roles": [role], "options": {"negotiator": name}}]
    others = [side["name"] for side in case["sides"] if side["name"] != role]
    agents.append({"name": "boulware", "roles": others, "copies": 2 if "seats" in condition else 1})
    rules = {"turns": TURNS} | (rules or {})
    return Simulation(study([case], agents, rules, conditions=[{"blocks": 1} | condition])).run()


def plays_the_same(name, sides, role):
    """The same offers, and the same end, but for a deal in the closing round, which NegMAS has not."""
    case = draw_case(sides, issues=3, options=4, seed=len(sides))
    run = seated(name, case.model_dump(), role)
    place, brief = sides.index(role), next(one for one in run.events("brief") if one["role"] == role)
    seed = random.Random((brief["seed"] << 64) + (1 << 32) + place + 1).getrandbits(32)
    domains = [Domain(Points(facts), 100) for facts in case.facts()]
    mechanism = Untimed(outcome_space=domains[place].space, n_steps=TURNS)
    random.seed(seed), np.random.seed(seed)
    negotiator = resolve_name(name)()
    random.seed(seed), np.random.seed(seed)
    for side, domain in zip(sides, domains, strict=True):
        if side == role:
            mechanism.add(negotiator, ufun=domain.utility())
        else:  # With no utility function, since making one draws a random name.
            mechanism.add(Boulware(domain, side))
    agreement = mechanism.run().agreement
    in_time = [e for e in run.events("accept") if "waiting" not in e and e["turn"] <= TURNS * len(sides)]
    ours = [tuple(event["terms"].values()) for event in run.events("offer")]
    theirs = [offer for _, offer in mechanism.trace if offer]
    return (
        ours == theirs != [] and (ours[-1] if in_time else None) == agreement and not run.events("defaulted")
    )


def awkward_case(bonuses):
    prices = [[0, -50], [333, 400], [1000, 500]], [[0, 900], [1000, 100]]
    sides = [
        {"name": name, "points": {"Price": price, "Day": {"Mon": 30, "Fri": -20}}, "no_deal": 150}
        | {"bonuses": bonuses, "discount": 0.5}
        for name, price in zip("AB", prices, strict=True)
    ]
    issues = {"Price": {"min": 0, "max": 1000, "step": 0.5}, "Day": {"options": ["Mon", "Fri"]}}
    return {"id": "awkward", "issues": issues, "sides": sides}


def check_awkward_cases():
    """Ranges, bonuses, a market and an open floor: the utilities are the payoffs, and there is a deal."""
    for bonuses in ([], [{"points": 90, "when": {"Price": [[100, 600]], "Day": ["Fri"]}}]):
        for more in ({}, {"seats": {"A": 1, "B": 2}}, {"rules": {"pacing": "open"}}):
            run = seated("negmas.sao:ConcederTBNegotiator", awkward_case(bonuses), "A", **more)
            assert len(run.events("match")) == 1, more
            assert not run.events("refused", "defaulted"), more
        points = Points(run.events("brief")[0]["facts"])
        utility = (domain := Domain(points, 20)).utility()
        for outcome in [None, *domain.space.enumerate()]:
            payoff = points.of(domain.terms(outcome)) if outcome else points.no_deal
            assert np.isclose(utility(outcome), (payoff - points.lowest) / (points.highest - points.lowest))
        assert utility.discount_factor == 0.5
        assert bonuses or np.allclose(utility.weights, [550 / 600, 50 / 600])
        assert domain.terms(domain.outcome({"Price": 99.5, "Day": "Mon"}))["Price"] == 50


if __name__ == "__main__":
    check_awkward_cases()
    assert not seated("__main__:Silent", awkward_case([]), "B").events("match", "defaulted")
    seatings = [("AB", "A"), ("AB", "B"), ("ABC", "B")]
    for name, (sides, role) in product(sys.argv[1:], seatings):
        print(json.dumps([name, sides, role, plays_the_same(name, sides, role)]), flush=True)
