"""The starters and studies of `new`, `check` and `benchmark`, for any game."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from dealhall.base.errors import UserError, suggest
from dealhall.market.game import rules_half
from dealhall.protocol.games import Public, public_half
from dealhall.protocol.registry import find_game, game_names, manifest_of
from dealhall.study.agents import own_agents

Tables = dict[str, Any]  # A study, as its file would give it.

_ANY_GAMES_STARTER = Path(__file__).with_name("starter")
_MOST_SEATS_TRIED = 10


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
    rules: Mapping[str, Any] = field(
        default_factory=dict
    )  # Where the defaults would tell agents apart poorly.
    blocks: int = 30  # Of the benchmark.
    episodes: int = 4

    NEWCOMER = "*"

    @property
    def public(self) -> Public:
        return public_half(self.game)

    def roles_for(self, word: str | None) -> list[str]:
        if word is None:
            return list(self.roles or self.public.roles)
        if found := [role for role in self.public.roles if role.casefold() == word.casefold()]:
            return found
        raise UserError(f"The {self.game} game has no role {word!r}. {suggest(word, self.public.roles)}")

    def python_starter(self) -> str:
        return (self._starter_folder / "agent.py").read_text(encoding="utf-8")

    def javascript_starter(self) -> str:
        files = self._starter_folder / "strategy.mjs", _ANY_GAMES_STARTER / "protocol.mjs"
        text = "\n".join(file.read_text(encoding="utf-8") for file in files)
        schema = json.dumps(TypeAdapter(self.public.terms).json_schema(), indent=2)
        return text.replace("const TERMS = {};", f"const TERMS = {schema};")

    def first_study(self, roles: Sequence[str]) -> Tables:
        """A short one, which is written beside the starter."""
        return self._comparison(roles, max(1, self.blocks // 3))

    def benchmark_study(self, roles: Sequence[str]) -> Tables:
        return self._comparison(roles, self.blocks)

    def check_study(self, role: str) -> Tables:
        """It has one condition, in whose every block the newcomer has one seat."""
        seats = self._seats()
        others = {
            one: self._filled(one, (), n - (one == role))[: n - (one == role)] for one, n in seats.items()
        }
        return {
            "rules": dict(self.rules),
            "agents": _entries([others]),
            "conditions": [{"seats": seats, "episodes": 2}],
        }

    def with_newcomer(self, tables: Tables, entry: dict[str, Any], roles: Sequence[str]) -> Tables:
        """The whole study, with this [[agents]] entry first."""
        conditions = [dict(condition) for condition in tables["conditions"]]
        for condition in (condition for condition in conditions if "agents" in condition):
            condition["agents"] = {
                role: [entry["name"] if name == self.NEWCOMER else name for name in names]
                for role, names in condition["agents"].items()
            }
        entry = entry if tuple(roles) == self.public.roles else entry | {"roles": list(roles)}
        return {"game": self.game, **tables, "agents": [entry, *tables["agents"]], "conditions": conditions}

    @property
    def _starter_folder(self) -> Path:
        return manifest_of(self.game).folder / self.starter if self.starter else _ANY_GAMES_STARTER

    def _comparison(self, roles: Sequence[str], blocks: int) -> Tables:
        """A condition for each role, so the newcomer never meets itself. All line-ups play each block."""
        seats, lineups, conditions = self._seats(), [], []
        for role in roles:
            others = {one: self._filled(one, self.opponents * (one != role), n) for one, n in seats.items()}
            names = {
                one: [self.NEWCOMER] * (one == role) + [name for name, _ in others[one]] for one in seats
            }
            size = {"blocks": blocks, "episodes": self.episodes}
            conditions.append(
                {"name": f"as_{role}", "lineups": "all", **size, "seats": seats, "agents": names}
            )
            lineups.append(others)
        rules = {"rules": dict(self.rules)} if self.rules else {}
        return {**rules, "agents": _entries(lineups), "conditions": conditions}

    def _filled(self, role: str, uses: Sequence[str], seats: int) -> list[tuple[str, str]]:
        """The name and `use` of each agent for a role, with copies if there are too few for its seats."""
        able = {use: use for use in uses or own_agents(self.public, role)}
        able = able or {f"{role}-starter": f"{self._starter_folder / 'agent.py'}:Negotiator"}
        return [
            (name if index < len(able) else f"{name}-{index // len(able) + 1}", able[name])
            for index, name in enumerate(islice(cycle(able), max(seats, len(able))))
        ]

    def _seats(self) -> dict[str, int]:
        if self.seats:
            return dict(self.seats)
        game = rules_half(self.game)
        for count in range(1, _MOST_SEATS_TRIED + 1):
            try:
                seats = game.default_seats(
                    rules := game.rules_type(**self.rules), dict.fromkeys(self.public.roles, count)
                )
                game.check_seats(rules, seats)
                return seats
            except ValueError as error:
                cause = str(error)
        raise UserError(f"The {self.game} game needs `authoring` in its manifest. By its defaults: {cause}")


def _entries(lineups: list[dict[str, list[tuple[str, str]]]]) -> list[dict[str, Any]]:
    roles: dict[tuple[str, str], dict[str, None]] = {}
    for role, agents in (pair for lineup in lineups for pair in lineup.items()):
        for agent in agents:
            roles.setdefault(agent, {})[role] = None
    return [
        {"name": name, **({} if use == name else {"use": use}), "roles": list(played)}
        for (name, use), played in roles.items()
    ]


def authoring_of(word: str) -> Authoring:
    if not (game := find_game(word)):
        raise UserError(f"There is no game {word!r}. {suggest(word, game_names())}")
    manifest = manifest_of(game)
    found: Authoring = manifest.load(manifest.authoring) if manifest.authoring else Authoring(game)
    return found
