"""The starters and studies of `new`, `check` and `benchmark`, for any game."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource
from dealhall.market.game import Rules, rules_half
from dealhall.protocol.games import Public, public_half
from dealhall.protocol.registry import find_game, game_names, manifest_of, short_name
from dealhall.study.agents import own_agents

Tables = dict[str, Any]  # A study, as its file would give it.

_ANY_GAMES_STARTER = Path(__file__).with_name("starter")
_MOST_SEATS_TRIED = 10
_ARGUMENTS = ArgumentSource(Path())


@dataclass(frozen=True)
class Authoring:
    """A manifest's `authoring` names an instance, or one of a subclass that has studies of its own.

    The studies leave out the author's agent, which `with_newcomer` adds. In a condition's `agents` it is
    called NEWCOMER.
    """

    game: str
    starter: str | None = None  # A folder of the game's package, with an agent.py and a strategy.mjs.
    roles: tuple[str, ...] = ()  # That an agent is tried in, unless --role says. Empty means all.
    seats: Mapping[str, int] = field(default_factory=dict)  # By default, the fewest that the rules take.
    opponents: tuple[str, ...] = ()  # Who fills the other roles. By default, all of the game's agents.
    rules: Mapping[str, Any] = field(default_factory=dict)  # In place of the game's defaults.
    blocks: int = 30  # Of the benchmark.
    episodes: int = 4

    NEWCOMER = "*"

    @property
    def public(self) -> Public:
        return public_half(self.game)

    def roles_for(self, word: str | None) -> list[str]:
        if word is None:
            return list(self.roles or self.public.roles)
        return [_ARGUMENTS.choose((), word, self.public.roles, f"{self.game} role")]

    def starter_text(self, file: str) -> str:
        """Of agent.py or agent.mjs. The second is the game's strategy, and then every game's protocol."""
        if file.endswith(".py"):
            return (self._starter_folder / file).read_text(encoding="utf-8")
        halves = self._starter_folder / "strategy.mjs", _ANY_GAMES_STARTER / "protocol.mjs"
        text = "\n".join(half.read_text(encoding="utf-8") for half in halves)
        schema = json.dumps(TypeAdapter(self.public.terms).json_schema(), indent=2)
        return text.replace("const TERMS = {};", f"const TERMS = {schema};")

    def first_study(self, roles: Sequence[str]) -> Tables:
        """A short one, which is written beside the starter."""
        return self._comparison(roles, max(1, self.blocks // 3))

    def benchmark_study(self, roles: Sequence[str]) -> Tables:
        return self._comparison(roles, self.blocks)

    def check_study(self, role: str) -> Tables:
        """It has one condition, in whose every block the newcomer has one seat."""
        free = {one: count - (one == role) for one, count in self._seats().items()}
        agents = [entry for one, count in free.items() for entry in self._entries(one, (), count)[:count]]
        return {"rules": dict(self.rules), "agents": agents, "conditions": [{"episodes": 2}]}

    def with_newcomer(self, tables: Tables, entry: dict[str, Any], roles: Sequence[str]) -> Tables:
        """The whole study, with this [[agents]] entry first. It takes the place of NEWCOMER in `tables`."""
        for names in (names for one in tables["conditions"] for names in one.get("agents", {}).values()):
            names[:] = [entry["name"] if name == self.NEWCOMER else name for name in names]
        entry = entry if tuple(roles) == self.public.roles else entry | {"roles": list(roles)}
        return {"game": self.game, **tables, "agents": [entry, *tables["agents"]]}

    @property
    def _starter_folder(self) -> Path:
        return manifest_of(self.game).folder / self.starter if self.starter else _ANY_GAMES_STARTER

    def _comparison(self, roles: Sequence[str], blocks: int) -> Tables:
        """A condition for each role, so the newcomer never meets itself. All line-ups play each block."""
        seats, agents, conditions = self._seats(), [], []
        shared = {"lineups": "all", "blocks": blocks, "episodes": self.episodes, "seats": seats}
        for role in roles:
            names = {one: [self.NEWCOMER] * (one == role) for one in seats}
            for one, count in seats.items():
                for entry in self._entries(one, () if one == role else self.opponents, count):
                    names[one].append(entry["name"])
                    agents += [entry] * (entry not in agents)
            conditions.append({"name": f"as_{role}", **shared, "agents": names})
        return {"rules": dict(self.rules), "agents": agents, "conditions": conditions}

    def _entries(self, role: str, uses: Sequence[str], seats: int) -> list[dict[str, Any]]:
        """The agents for a role, with copies if they are too few for its seats."""
        able = {short_name(use): use for use in uses or own_agents(self.public, role)}
        able = able or {f"{role}-starter": f"{self._starter_folder / 'agent.py'}:Negotiator"}
        copies = [(f"{name}-{number}", use) for number in range(2, seats + 1) for name, use in able.items()]
        chosen = [*able.items(), *copies][: max(seats, len(able))]
        return [{"name": name, "use": use, "roles": [role]} for name, use in chosen]

    def _seats(self) -> dict[str, int]:
        return self.seats_for(None, self.public.roles)

    def seats_for(self, rules: Rules | None, roles: Sequence[str]) -> dict[str, int]:
        """Its own `seats` where the rules take those, and otherwise the fewest. None means its own rules."""
        game = rules_half(self.game)
        for count in range(not self.seats, _MOST_SEATS_TRIED + 1):
            try:
                rules = rules or game.rules_type(**self.rules)
                seats = game.default_seats(rules, dict.fromkeys(roles, count)) if count else dict(self.seats)
                game.check_seats(rules, seats)
                return seats
            except ValueError as error:
                cause = str(error)
        raise UserError(f"The {self.game} game needs `authoring` in its manifest. By its defaults: {cause}")


def authoring_of(word: str) -> Authoring:
    manifest = manifest_of(game := find_game(word) or _ARGUMENTS.choose((), word, game_names(), "game"))
    found: Authoring = manifest.load(manifest.authoring) if manifest.authoring else Authoring(game)
    return found
