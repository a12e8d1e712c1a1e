"""Sits one agent at a lone table, against a list of prices."""

from dealhall.agents.loading import load_agent
from dealhall.agents.view import Episode
from dealhall.protocol.games import public_half


def haggle(agent, role, theirs, worth=300_000):
    """The moves of an agent, or of a built-in by name, with μ = m = $2,000 and σ = $300."""
    facts = {"sale_price": worth, "goods_cost": 0, "estimate": 200_000, "spread": 30_000}
    lane = {"lane_price": 200_000, "spread": 30_000, "floor": 185_000, "ceiling": 215_000}
    brief = {
        "seat": "me",
        "role": role,
        "seed": 1,
        "turns": 12,
        "rules": {"accept_past_limit": False, "carriers_rank_by": "price"},
        "facts": facts,
        "tables": [{"table": 1, "seats": ["me", "them"], "facts": lane}],
    }
    agent = load_agent(agent)() if isinstance(agent, str) else agent
    agent.begin(episode := Episode(public_half("freight"), 1, brief))
    moves, prices = [], iter(theirs)
    for turn in range(1, 13):
        event = {"type": "offer", "table": 1, "offer": turn}
        if (turn % 2 == 0) != (role == "carrier"):
            episode.see([event | {"seat": "them", "terms": {"price": next(prices, theirs[-1])}}])
            continue
        move = agent.decide(episode.visit(turn, {"table": 1}))
        if move["type"] != "offer":
            return [*moves, move["type"]]
        moves.append(move["terms"]["price"])
        episode.see([event | {"seat": "me", "terms": move["terms"]}])
    return moves
