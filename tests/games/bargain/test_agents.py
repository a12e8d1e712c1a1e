"""The built-in bargainers: what each does by its formula, and what none does in an awkward case."""

import pytest

from dealhall import Agent
from dealhall.agents.loading import load_agent
from dealhall.games.bargain.agents.frequency import liking
from dealhall.games.bargain.public.issues import Steps
from dealhall.games.bargain.rules.case import Case
from dealhall.games.bargain.rules.generator import draw_case
from dealhall.games.bargain.rules.settings import BargainRules
from dealhall.journal.plan import Place, Plan
from dealhall.runtime.local import LocalBlock

WATCHFUL = ("tit_for_tat", "micro", "frequency", "champion")


def price(most=10, shift=0, no_deal=0, **more):
    """The seller gains the price, and the buyer the rest of `most`."""
    ends = {"seller": (0, most), "buyer": (most, 0)}
    sides = [
        {"name": name, "points": {"price": [[0, low + shift], [most, high + shift]]}, "no_deal": no_deal}
        for name, (low, high) in ends.items()
    ]
    issues = {"price": {"min": 0, "max": most}}
    return Case.model_validate({"id": "price", "issues": issues, "sides": [side | more for side in sides]})


def play(case, agents, turns):
    """The seats' views at the end. The agents take the sides by turns, and an illegal move raises."""
    roles = [side.name for side in case.sides]
    rules = BargainRules(turns=turns, scenarios=[case], roles=roles).model_dump()
    places = tuple(Place(f"seat-{n}", roles[n % len(roles)], "agent", n) for n in range(len(agents)))
    made = [load_agent(f"bargain.{one}")() if isinstance(one, str) else one for one in agents]
    block = LocalBlock("bargain", Plan("test", 1, 1, 1, 5, rules, places), made)
    block.open_episode()
    return [block.views[place.seat] for place in places]


class Scripted(Agent):
    """It offers its prices and never accepts. With none left, it rejects or says nothing."""

    def __init__(self, *prices):
        self.prices = list(prices)

    def decide(self, table):
        if self.prices:
            return table.propose(price=self.prices.pop(0))
        return table.reject() if table.offer else table.say("")


def asked(view):
    return [offer.price for offer in view.tables[1].my_offers]


AWKWARD = {
    "three parties": (draw_case("abc", 3, 3, 1), 3),
    "market": (draw_case("ab", 2, 3, 2), 4),
    "huge": (draw_case("ab", 9, 5, 3), 2),
    "negative": (price(shift=-50, no_deal=-47, discount=0.5), 2),
    "costly delay": (price(1000, no_deal=300, delay_cost=40), 2),
    "one worthwhile deal": (price(no_deal=10), 2),
    "none worthwhile": (price(no_deal=11), 2),
}


@pytest.mark.parametrize("name", WATCHFUL)
@pytest.mark.parametrize(("case", "seats"), AWKWARD.values(), ids=AWKWARD)
def test_it_never_offers_or_accepts_less_than_no_deal(name, case, seats):
    for view in play(case, [name, "conceder", name, "linear"][:seats], 5)[::2]:
        for table in view.tables.values():
            signed = [*table.my_offers, *filter(None, [table.deal])]
            assert signed or view.points.highest < view.points.no_deal or table.status == "left"
            assert all(view.points.of(offer) >= view.points.no_deal for offer in signed)


@pytest.mark.parametrize("name", WATCHFUL)
def test_it_goes_on_offering_to_one_who_never_does(name):
    assert len(asked(play(price(), [Scripted(), name], 4)[1])) == 4


def test_micro_concedes_one_step_for_each_new_offer():
    prices = asked(play(price(), ["micro", Scripted(0, 1, 1, 1, 2)], 6)[0])
    assert (prices[:3], prices[5]) == ([10, 9, 8], 7)
    assert set(prices[3:5]) <= {10, 9, 8}


def test_tit_for_tat_returns_what_it_is_given_and_a_little_more():
    assert asked(play(price(100), ["tit_for_tat", Scripted(0, 20, 20)], 3)[0]) == [100, 95, 70]


def test_a_frequency_model_weighs_most_the_issue_that_never_varies():
    issues = {"firm": ["a", "b"], "loose": ["x", "y"], "price": Steps(0, 10, 1)}
    offers = [{"firm": "a", "loose": loose, "price": 0} for loose in "xy"]
    deals = [offers[0], offers[0] | {"firm": "b"}, offers[0] | {"price": 5}]
    assert liking(issues, offers, deals) == pytest.approx([2.5 / 3, 1.5 / 3, 2 / 3])


def test_the_champion_outwaits_one_who_concedes_with_time():
    assert play(price(100), ["champion", "linear"], 20)[0].payoff >= 80


def test_the_champion_takes_the_last_offer_rather_than_nothing():
    assert play(price(), ["champion", Scripted(1, 1, 1)], 3)[0].payoff == 1


def test_the_champion_settles_early_when_delay_is_dear():
    patient, hurried = (
        play(price(discount=discount), ["champion", Scripted(*[4] * 20)], 20)[0] for discount in (1, 0.3)
    )
    assert len(asked(hurried)) < 10 < len(asked(patient))
    assert hurried.matched
