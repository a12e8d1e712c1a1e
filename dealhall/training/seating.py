"""Seats agents for a block of freight days in this process."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dealhall.agents.agent import Agent
from dealhall.agents.loading import load_agent
from dealhall.base.errors import UserError, suggest
from dealhall.base.sources import DictSource
from dealhall.games.freight.public import CARRIER, SHIPPER
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.journal.plan import Place, Plan
from dealhall.market.seeds import Draws
from dealhall.runtime.local import LocalBlock

HAND_BUILT = ("r", "rv", "is", "opt", "opt2")
NINE = (*HAND_BUILT, "ml", "ml2", "rl", "rl2")
PUBLISHED = {"preset": "published"}
OTHER_ROLE = {SHIPPER: CARRIER, CARRIER: SHIPPER}

Maker = Callable[[], Agent]


def makers(agents: Sequence[str | Maker]) -> list[Maker]:
    """Each agent is a study's `use`, or else a class or function that makes one."""
    if not isinstance(agents, list | tuple) or not all(isinstance(a, str) or callable(a) for a in agents):
        raise UserError(f"Give a list of agents, each by its name or its class, not {agents!r:.80}.")
    return [load_agent(agent) if isinstance(agent, str) else agent for agent in agents]


def known_role(role: str) -> str:
    if not isinstance(role, str) or role not in OTHER_ROLE:
        raise UserError(f"There is no role {role!r}. {suggest(str(role), OTHER_ROLE)}")
    return role


def rules_with_defaults(rules: Mapping[str, Any] | None) -> dict[str, Any]:
    given = dict(rules) if isinstance(rules, Mapping) else rules
    return DictSource(Path("rules")).validate(FreightRules, {} if given is None else given).model_dump()


def seat(rosters: Mapping[str, Sequence[Agent]], rules: dict[str, Any], seed: int, days: int) -> LocalBlock:
    """As a run does it: each role's agents are given in roster order, and their aliases are shuffled."""
    places, agents = [], []
    for role in (SHIPPER, CARRIER):
        order = Draws(seed, "aliases", role).shuffled(range(len(rosters[role])))
        for number, listed in enumerate(order, start=1):
            agents.append(agent := rosters[role][listed])
            places.append(Place(f"{role}-{number}", role, type(agent).__name__, listed))
    return LocalBlock("freight", Plan("training", 1, 1, days, seed, rules, tuple(places)), agents)
