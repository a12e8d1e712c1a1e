import itertools
from random import Random

import pytest

from dealhall.games.freight.agents.champion import Champion
from dealhall.games.freight.agents.champion.portfolio import Deal, best_portfolio
from dealhall.training.seating import NINE, OTHER_ROLE, PUBLISHED, makers, rules_with_defaults, seat


def moves_alone(role, **rules):
    """With no rival of its own, nothing but the champion's own brief and visits differs between the rules."""
    rosters = {role: [Champion()], OTHER_ROLE[role]: [make() for make in makers(NINE)]}
    local, moves = seat(rosters, rules_with_defaults(PUBLISHED | rules), 6, 8), []
    while not local.block.over:
        local.open_episode()
        moves += [table.history for table in local.views[f"{role}-1"].tables.values()]
    assert sum(event["type"] == "match" for history in moves for event in history) > 4
    return moves


def test_it_does_not_use_the_leak_of_the_lanes_price():
    assert moves_alone("shipper", shipper_spread="exact") == moves_alone(
        "shipper", shipper_spread="estimated"
    )


@pytest.mark.parametrize("role", OTHER_ROLE)
def test_it_does_not_use_the_order_of_its_visits(role):
    assert moves_alone(role, visiting_order="roster") == moves_alone(role, visiting_order="alias")


@pytest.mark.parametrize("role", OTHER_ROLE)
def test_it_keeps_to_the_papers_moves_and_never_closes_at_a_loss(role):
    moves = [event for history in moves_alone(role) for event in history if event.get("seat") == f"{role}-1"]
    assert {move["type"] for move in moves} <= {"offer", "accept", "leave"}
    local = seat(
        {r: [*(make() for make in makers(NINE[:4])), Champion()] for r in OTHER_ROLE},
        rules_with_defaults({}),
        2,
        8,
    )
    own = next(s for s, agent in local.agents.items() if isinstance(agent, Champion) and s.startswith(role))
    while not local.block.over:
        local.open_episode()
        assert all(table.payoff(table.deal) > 0 for table in local.views[own].tables.values() if table.deal)


def worth(deals):
    total = 0
    for deal in sorted(deals):
        total += deal.chance * (deal.payoff - total)
    return total


def test_a_deal_that_would_push_out_a_better_one_is_left():
    rich, poor_but_dearer = {0: Deal(1000, 9000, 0.9)}, {0: Deal(2000, 1000, 0.9)}
    assert best_portfolio([rich, poor_but_dearer]) == [0, None]
    assert best_portfolio([poor_but_dearer], held=[rich[0]]) == [None]
    assert best_portfolio([rich, {0: Deal(500, 1000, 0.9)}, {}]) == [0, 0, None]


def test_its_portfolios_are_nearly_the_best_there_are():
    draws, found, best = Random(1), 0, 0
    for _ in range(100):
        tables = []
        for lane in (draws.randrange(80_000, 300_000) for _ in range(4)):
            chances = sorted((draws.random() for _ in range(3)), reverse=True)
            tables.append(
                {n: Deal(lane + (n + 1) * lane // 40, (n + 1) * lane // 40, chances[n]) for n in range(3)}
            )
        found += worth(
            t[key] for t, key in zip(tables, best_portfolio(tables), strict=True) if key is not None
        )
        every = itertools.product(*([None, *table.values()] for table in tables))
        best += max(worth(filter(None, deals)) for deals in every)
    assert 0.99 * best < found <= best + 1e-6
