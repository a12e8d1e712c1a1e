"""Finds games, agents and studies by name: in dealhall's own `games` folder, and in other packages.

Names are found in any letter case. Reading other packages' entry points is slow, so ours are tried first.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeGuard

from dealhall.protocol.manifest import Manifest

_OF_ANY_GAME = {"llm": "dealhall.agents.llm.negotiator:LanguageModel"}


@cache
def own_games() -> dict[str, Manifest]:
    files = sorted(Path(__file__).parents[1].glob("games/*/manifest.py"))
    return {f.parent.name: resolve_name(f"dealhall.games.{f.parent.name}.manifest:MANIFEST") for f in files}


@cache
def _entry_points(group: str) -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=group)}


def _spelling(word: str, names: list[str]) -> str | None:
    return next((name for name in names if name.casefold() == word.strip().casefold()), None)


def game_names() -> list[str]:
    return list({**own_games(), **_entry_points("dealhall.games")})


def find_game(word: str) -> str | None:
    return _spelling(word, list(own_games())) or _spelling(word, game_names())


@cache
def manifest_of(game: str) -> Manifest:
    """A game with nothing but its two halves may register its public half, which names the other."""
    if game in own_games():
        return own_games()[game]
    found = resolve_name(target := _entry_points("dealhall.games")[game])
    return found if isinstance(found, Manifest) else Manifest("", target, found.rules_half)


def manifests() -> dict[str, Manifest]:
    """Of every game that can be imported. A broken package stops only the studies that name its game."""
    found = {}
    for name in game_names():
        with suppress(Exception):
            found[name] = manifest_of(name)
    return found


def _agents_in(games: dict[str, Manifest]) -> dict[str, str]:
    return {name: game.target(part) for game in games.values() for name, part in game.agents.items()}


@cache
def _own_agents() -> dict[str, str]:
    return _agents_in(own_games()) | _OF_ANY_GAME


@cache
def built_in_agents() -> dict[str, str]:
    """Those that come with a game. They are as trusted as its rules, which run in the hub."""
    return _agents_in(manifests()) | _own_agents()


def is_own(use: str | None) -> bool:
    """Whether the agent is dealhall's own, and not another package's."""
    return use in _own_agents()


def is_built_in(use: str | None) -> TypeGuard[str]:
    return use is not None and (is_own(use) or (":" not in use and use in built_in_agents()))


def agent_names() -> list[str]:
    return list(built_in_agents() | _entry_points("dealhall.agents"))


def short_name(agent: str) -> str:
    """A game may register an agent as "game.name", and so leave the name free for other games' agents."""
    game, dot, name = agent.partition(".")
    return name if dot and is_built_in(agent) and find_game(game) == game else agent


def find_agent(word: str, game: str | None = None) -> str | None:
    """A short name means the given game's agent, or else one registered as just that, or else any game's."""
    known = game and find_game(game)
    if known and (own := _spelling(f"{known}.{word.strip()}", list(manifest_of(known).agents))):
        return own
    if found := _spelling(word, list(_own_agents())) or _spelling(word, agent_names()):
        return found
    return next((name for name in built_in_agents() if _spelling(word, [short_name(name)])), None)


def agent_target(name: str) -> str:
    """As "module:name"."""
    return _own_agents().get(name) or built_in_agents().get(name) or _entry_points("dealhall.agents")[name]


def built_in_studies() -> dict[str, Path]:
    games = [*manifests().values(), *own_games().values()]  # Ours are last, and so keep their names.
    folders = (game.folder / game.studies for game in games if game.studies)
    return dict(sorted({path.stem: path for folder in folders for path in folder.glob("*.toml")}.items()))
