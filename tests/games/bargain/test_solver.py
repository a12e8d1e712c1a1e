"""The solver against listing every deal in exact arithmetic, and on cases too large to list."""

import json
import math
from fractions import Fraction
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest

from dealhall.games.bargain.analysis.frontier import Frontier, frontier_of
from dealhall.games.bargain.analysis.solution import solve_case
from dealhall.games.bargain.analysis.solver import nonlinear, sums
from dealhall.games.bargain.analysis.solver.dominance import Sieve
from dealhall.games.bargain.public.issues import values_of
from dealhall.games.bargain.public.points import earns, score
from dealhall.games.bargain.rules.case import Case
from dealhall.games.bargain.rules.generator import draw_case
from tests.support.commands import dealhall

FULL = pytest.mark.full_size


def drawn(seed, sides=2, bonuses=0, unit=Fraction(1), ranged=True, issues=3):
    """In fractions, with few different points, so that ties are common."""
    draws = Random(seed)
    issues = {f"i{n}": {"options": list("abcd"[: draws.randint(1 + (issues > 3), 4)])} for n in range(issues)}
    if ranged and seed % 2:
        issues = {"i0": issues["i0"], "price": {"min": 10, "max": draws.choice([10, 13, 50, 90]), "step": 1}}

    def points(issue):
        if "options" in issue:
            return {option: draws.randint(-2, 9) * unit for option in issue["options"]}
        bends = sorted({10, issue["max"], min(issue["max"], draws.choice([10, 11.5, 44]))})
        return [[Fraction(value), draws.randint(0, 12) * unit] for value in bends]

    def allowed(issue):
        if "options" in issue:
            return draws.sample(issue["options"], draws.randint(1, len(issue["options"])))
        return [sorted([draws.randint(5, 60), draws.randint(20, 99) / 2])]

    def bonus():
        names = draws.sample(list(issues), draws.randint(0, 2))
        return {
            "points": draws.randint(-4, 8) * unit,
            "when": {name: allowed(issues[name]) for name in names},
        }

    return [
        {
            "issues": issues,
            "points": {name: points(issue) for name, issue in issues.items()},
            "bonuses": [bonus() for _ in range(draws.randint(bonuses // 2, bonuses))],
            "no_deal": draws.randint(0, 12) * unit,
        }
        for _ in range(sides)
    ]


def in_floats(sides):
    return json.loads(json.dumps(sides, default=float))


def paid(side, terms):
    total = sum(bonus["points"] for bonus in side["bonuses"] if earns(bonus, terms))
    for issue, points in side["points"].items():
        if isinstance(points, dict):
            total += points[terms[issue]]
        else:
            at = terms[issue]
            lines = (y + (w - y) * (at - x) / (v - x) for (x, y), (v, w) in pairwise(points) if at <= v)
            total += next(lines, points[0][1])
    return total


def by_listing(sides):
    values = values_of(sides[0]["issues"])
    deals = (dict(zip(values, deal, strict=True)) for deal in product(*values.values()))
    points, front = {tuple(paid(side, terms) for side in sides) for terms in deals}, []
    for point in sorted(points, reverse=True):
        if not any(all(a >= b for a, b in zip(kept, point, strict=True)) for kept in reversed(front)):
            front.append(point)
    gains = {p: [one - side["no_deal"] for one, side in zip(p, sides, strict=True)] for p in front}
    good = [p for p in front if min(gains[p]) > 0]
    ideal = [max(side) for side in zip(*(g for g in gains.values() if min(g) >= 0), strict=True)]

    def evenness(point):
        shares = [gain / best for gain, best in zip(gains[point], ideal, strict=True)]
        return min(shares) - max(shares)

    def ties(point):
        return ((math.prod(gains[point]), evenness(point)) if point in good else (0, 0), sum(point), point)

    return {
        "front": front[::-1],
        "lowest": [min(side) for side in zip(*points, strict=True)],
        "nash": max(good, key=ties, default=None),
        "kalai": max(good, key=lambda point: (evenness(point), ties(point)), default=None),
        "welfare": max(front, key=lambda point: (sum(point), ties(point))),
    }


def exactly(frontier, sides, row):
    return None if row is None else tuple(paid(side, frontier.terms(row)) for side in sides)


def check_landmarks(frontier, sides, listed):
    for name in ("nash", "kalai", "welfare"):
        assert exactly(frontier, sides, getattr(frontier, name)) == listed[name], name


def check(sides, unit=1):
    frontier, listed = Frontier(in_floats(sides)), by_listing(sides)
    assert frontier.exact and frontier.landmarks_exact
    assert [exactly(frontier, sides, row) for row in range(len(frontier.payoffs))] == listed["front"]
    for found, true in ((frontier.payoffs, listed["front"]), (frontier.lowest, listed["lowest"])):
        assert np.allclose(found, np.array(true, float), rtol=0, atol=float(unit) * 1e-11 + 1e-10)
    check_landmarks(frontier, sides, listed)


@pytest.mark.parametrize("unit", [1, "1/10", "1/3", "1/70000000", "100000000001/100"])
def test_a_frontier_is_that_of_exact_listing_at_any_scale(unit):
    for seed in range(10):
        check(drawn(seed, unit=Fraction(unit)), Fraction(unit))


@pytest.mark.parametrize(
    ("sides", "bonuses"), [(3, 0), (2, 6), pytest.param(6, 0, marks=FULL), pytest.param(3, 4, marks=FULL)]
)
def test_so_is_that_of_more_sides_and_of_bonuses(sides, bonuses):
    for seed in range(14):
        check(drawn(seed, sides, bonuses, Fraction(1, 10)))


@FULL
@pytest.mark.parametrize("sides", [2, 3])
def test_pruning_by_searched_deals_loses_no_point(monkeypatch, sides):
    branch = nonlinear._branch

    def only_after_a_search(tied, known, sieve):
        if not len(known.deals):
            raise nonlinear.TooLarge
        return branch(tied, known.at(np.arange(0, len(known.deals), 2)), Sieve(sieve.noise))

    monkeypatch.setattr(nonlinear, "_branch", only_after_a_search)
    for seed in range(8):
        case = drawn(seed, sides, 8, Fraction(1, 10))
        frontier = Frontier(in_floats(case), work=200_000)
        assert [exactly(frontier, case, row) for row in range(len(frontier.payoffs))] == by_listing(case)[
            "front"
        ]


@FULL
def test_landmarks_stay_exact_when_the_frontier_is_too_large_to_hold(monkeypatch):
    monkeypatch.setattr(sums, "MOST_PAYOFFS", 32)
    monkeypatch.setattr(sums, "_ROUGH_POINTS", 3)
    rough = 0
    for seed in range(20):
        sides, draws = drawn(seed, ranged=False, issues=4), Random(seed)
        for issue, points in sides[0]["points"].items():
            points |= {option: Fraction(draws.randrange(100), 10) for option in points}
            slope = 1 if seed % 2 else Fraction(draws.randint(5, 15), 10)
            sides[1]["points"][issue] = {option: 10 - slope * one for option, one in points.items()}
        frontier = Frontier(in_floats(sides))
        rough += not frontier.exact
        assert frontier.landmarks_exact
        check_landmarks(frontier, sides, by_listing(sides))
    assert rough > 10


def test_sifting_many_sides_works_across_blocks():
    points = np.random.default_rng(0).dirichlet([1, 1, 1], 2500) + np.linspace(0, 0.02, 2500)[:, None]
    beaten = (points[:, None] < points).all(axis=2).any(axis=1)
    assert sorted(Sieve(np.zeros(3)).undominated(points)) == np.flatnonzero(~beaten).tolist()
    assert 1024 < (~beaten).sum() < 2500


def test_a_billion_deals_are_solved_exactly_and_once():
    case = draw_case(["a", "b"], 9, 10, seed=1)
    first, second = case.facts()
    frontier = frontier_of([first, second])
    assert frontier.deals == 10**9 and frontier.exact and frontier is frontier_of(case.facts())
    best = [max(own[o] + second["points"][issue][o] for o in own) for issue, own in first["points"].items()]
    assert frontier.payoffs[frontier.welfare].sum() == sum(best)


def case_of(issues, *points, **more):
    sides = [{"name": name, "points": own, **more} for name, own in zip("AB", points, strict=True)]
    return Case.model_validate({"id": "case", "issues": issues, "sides": sides})


@FULL
def test_a_price_of_a_million_steps_has_every_point():
    price = {"min": 0, "max": 10_000, "step": 0.01}
    case = case_of({"price": price}, {"price": [[0, 0], [10_000, 1]]}, {"price": [[0, 3], [10_000, 0]]})
    figures, _ = solve_case(case)
    assert (figures["pareto"], figures["exact"], len(figures["frontier"])) == (1_000_001, True, 1000)
    assert figures["nash"] == figures["kalai"] == {"terms": {"price": 5000}, "payoffs": [0.5, 1.5]}


@FULL
def test_a_billion_points_are_not_counted_and_the_words_say_so():
    points = {f"i{n}": {str(digit): digit * 10**n for digit in range(10)} for n in range(9)}
    opposed = {issue: {option: own["9"] - own[option] for option in own} for issue, own in points.items()}
    figures, words = solve_case(
        case_of({i: {"options": list(own)} for i, own in points.items()}, points, opposed)
    )
    assert (figures["exact"], figures["landmarks_exact"]) == (False, True) and "not exact" in words
    assert figures["nash"]["payoffs"] == figures["kalai"]["payoffs"] == [500_000_000, 499_999_999]


def test_a_search_gives_real_deals_and_says_that_it_is_not_exact():
    sides = in_floats(drawn(2, bonuses=80, issues=30))
    frontier = Frontier(sides, work=100_000)
    assert not frontier.exact and not frontier.landmarks_exact
    for row, payoffs in enumerate(frontier.payoffs.tolist()):
        assert [score(side, frontier.terms(row)) for side in sides] == payoffs


def test_where_no_deal_suits_all_there_is_no_nash_point_and_names_cannot_steer_a_terminal():
    name = "x\n\x1b[2J"
    points = {name: {"a": 2, "b": 0}}, {name: {"a": 0, "b": 3}}
    figures, words = solve_case(case_of({name: {"options": ["a", "b"]}}, *points, no_deal=1))
    assert (figures["nash"], figures["kalai"], figures["welfare"]["payoffs"]) == (None, None, [0, 3])
    assert "no Nash" in words and "\x1b" not in words and "x\n" not in words


def test_the_command_solves_a_spreadsheet(tmp_path):
    rows = (
        "issue,option,A,B\nPay,low,0,3000\n,high,2000,1500\nStart,June,800,0\n,July,0,400\nNo deal,,1000,1200"
    )
    (tmp_path / "job.csv").write_text(rows)
    figures = json.loads(dealhall("solve", tmp_path / "job.csv", "--json").stdout)
    assert (figures["deals"], figures["pareto"], figures["sides"]) == (4, 4, ["A", "B"])
    assert figures["nash"] == {"terms": {"Pay": "high", "Start": "July"}, "payoffs": [2000, 1900]}
    assert (
        "\n  Nash: 2,000 / 1,900  (Pay: high, Start: July)\n"
        in dealhall("solve", tmp_path / "job.csv").stdout
    )
