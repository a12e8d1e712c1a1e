"""What the SDK tells an author of a side's points."""

from itertools import product
from random import Random

import pytest

from dealhall.games.bargain.public.issues import Steps
from dealhall.games.bargain.public.points import Points
from dealhall.games.bargain.rules.case import Range


def sheet(draws, issues, options, bonuses=0):
    names = [f"o{number}" for number in range(options)]
    facts = {"issues": {f"i{n}": {"options": names} for n in range(issues)}, "no_deal": 0}
    facts["points"] = {issue: {name: draws.uniform(-1, 3) for name in names} for issue in facts["issues"]}
    facts["issues"]["price"] = {"min": -1, "max": 1, "step": 0.2}
    facts["points"]["price"] = [[-1, 0], [0.1, draws.uniform(1, 2)], [1, -1]]
    when = ({"i0": draws.sample(names, 2), "price": [[-0.4, 0.2]]} for _ in range(bonuses))
    return Points(facts | {"bonuses": [{"points": draws.uniform(-2, 2), "when": one} for one in when]})


@pytest.mark.parametrize("seed", range(4))
def test_in_a_small_case_every_answer_is_that_of_listing_all_deals(seed):
    points = sheet(draws := Random(seed), 2, 4, bonuses=seed)
    deals = [dict(zip(points.issues, values, strict=True)) for values in product(*points.issues.values())]
    payoffs = sorted(map(points.of, deals))
    assert (points.size, points.lowest, points.highest) == (len(deals), payoffs[0], payoffs[-1])
    for target in (draws.uniform(payoffs[0] - 1, payoffs[-1] + 1) for _ in range(20)):
        assert points.of(points.near(target)) == min(payoffs, key=lambda payoff: abs(payoff - target))
        assert points.of(points.at_least(target)) == next((p for p in payoffs if p >= target), payoffs[-1])
    assert list(map(points.of, points.between(payoffs[20], payoffs[40]))) == payoffs[40:19:-1]
    assert len(points.between(payoffs[0], payoffs[-1], most=7)) == 7 and not points.between(99, 100)


def test_a_huge_case_has_its_exact_best_and_worst_and_terms_close_to_any_target():
    points = sheet(Random(1), 14, 10)
    rows = [row.values() for row in points.facts["points"].values() if isinstance(row, dict)]
    assert points.size == 11 * 10**14 and len(points.ranking.payoffs) < 50_000
    peak = max(points.of(points.best | {"price": price}) for price in points.issues["price"])
    assert points.highest == peak > sum(map(max, rows))
    assert points.lowest == pytest.approx(sum(map(min, rows)) - 1)
    span = points.highest - points.lowest
    for target in (points.lowest + span * step / 20 for step in range(1, 21)):
        assert abs(points.of(points.near(target)) - target) < span / 1000


def test_a_range_has_exact_decimal_values_and_refuses_those_between():
    steps = Steps(0.1, 1.3, 0.1)
    assert list(steps)[:3] == [0.1, 0.2, 0.3] and steps[9] == 1 and len(steps) == 13
    assert 0.7 in steps and 1.0 in steps and steps.nearest(99) == 1.3
    assert not any(value in steps for value in (0.75, 1.4, True, "0.7", None))


@pytest.mark.parametrize(
    ("given", "words"),
    [((5, 1, 1), "above max"), ((0, 10, 3), "do not reach"), ((0, 10**9, 1), "larger step")],
)
def test_a_range_that_cannot_be_played_says_why(given, words):
    with pytest.raises(ValueError, match=words):
        Range(min=given[0], max=given[1], step=given[2])


def test_terms_that_are_no_deal_raise_and_terms_that_are_handed_out_can_be_changed():
    points = sheet(Random(1), 1, 2)
    with pytest.raises(ValueError, match="leave out 'price'"):
        points.of({"i0": "o0"})
    points.best.clear()
    assert points.best.keys() == {"i0", "price"}
