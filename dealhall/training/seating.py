"""Seats agents for a block of freight days in this process."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from pydantic import ValidationError

from dealhall.agents.agent import Agent
from dealhall.agents.loading import load_agent
from dealhall.base.errors import UserError, suggest
from dealhall.games.freight.public import CARRIER, SHIPPER
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.journal.plan import Place, Plan
from dealhall.market.seeds import Draws
from dealhall.training.local import LocalBlock

HAND_BUILT = ("r", "rv", "is", "opt", "opt2")
NINE = (*HAND_BUILT, "ml", "ml2", "rl", "rl2")
PUBLISHED = {"preset": "published"}
OTHER_ROLE = {SHIPPER: CARRIER, CARRIER: SHIPPER}
_MOST_IDLE_DAYS = 1000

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


def whole(name: str, value: int, least: int) -> int:
    if not isinstance(value, Integral) or value < least:
        raise UserError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def no_rendering(render_mode: str | None) -> None:
    if render_mode is not None:
        raise UserError(f"The market has no picture, so render_mode must be None, not {render_mode!r:.80}.")


def settled_rules(rules: Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(rules, Mapping | None):
        raise UserError(f"rules must be a dictionary, such as {PUBLISHED}, not {rules!r:.80}.")
    for key in rules or ():
        if key not in FreightRules.model_fields:
            raise UserError(f"There is no rule {key!r}. {suggest(key, FreightRules.model_fields)}")
    try:
        return FreightRules.model_validate(dict(rules or {})).model_dump()
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"Bad rule {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


def seat(rosters: Mapping[str, Sequence[Agent]], rules: dict[str, Any], seed: int, days: int) -> LocalBlock:
    """As a run does it: each role's agents are given in roster order, and their aliases are shuffled."""
    places, agents = [], []
    for role in (SHIPPER, CARRIER):
        order = Draws(seed, "aliases", role).shuffled(range(len(rosters[role])))
        for number, listed in enumerate(order, start=1):
            agents.append(agent := rosters[role][listed])
            places.append(Place(f"{role}-{number}", role, type(agent).__name__, listed))
    return LocalBlock("freight", Plan("training", 1, 1, days, seed, rules, tuple(places)), agents)


def next_choice(local: LocalBlock | None, new_block: Callable[[], LocalBlock]) -> LocalBlock:
    """Play on to a day on which some seat waits. A block that was left in mid-day is given up."""
    for _ in range(_MOST_IDLE_DAYS):
        if local is None or local.block.in_episode or local.block.over:
            local = new_block()
        local.open_episode()
        if local.waiting:
            return local
    raise UserError(f"Under these rules, no learner had anything to choose in {_MOST_IDLE_DAYS} days.")
