"""Reads which agent plays for a person who is missing."""

from collections.abc import Sequence

from dealhall.base.sources import Source
from dealhall.market.game import Game
from dealhall.protocol.registry import short_name
from dealhall.study.agents import own_agents


def read_stand_ins(source: Source, given: object, game: type[Game], roles: Sequence[str]) -> dict[str, str]:
    """They play inside the hub's process, so they must be the game's own, and quick."""
    key_path, public = ("people", "stand_in"), game.public
    chosen = dict(game.stand_ins)
    for role in (role for role in roles if role not in chosen):
        if not (able := own_agents(public, role)):
            raise source.error(("agents",), f"The {public.name} game has no agent to stand in for a {role}.")
        chosen[role] = able[0]
    for role, use in given.items() if isinstance(given, dict) else ((role, given) for role in roles):
        by_name = {short_name(name): name for name in own_agents(public)}
        role = source.choose(key_path, role, roles, "role")
        chosen[role] = by_name[source.choose(key_path, use, by_name, "stand-in")]
    return chosen
