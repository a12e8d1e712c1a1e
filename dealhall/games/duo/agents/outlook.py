"""What a player expects its choices to do. It is a rule of thumb, and knows no ability, item or weather."""

from collections.abc import Mapping
from typing import Any

from dealhall.agents.view import Table
from dealhall.games.duo.public import Chart, effectiveness

Choice = dict[str, Any]

_SPREAD = {"allAdjacentFoes": False, "allAdjacent": True}  # Whether it hits the partner too.
_KNOCK_OUT = 60  # What one is worth beyond the damage, in percent of a Pokémon's health.
# These work only on some turns, or cost their user the next one or its life.
_SHUNNED = {
    "Fake Out",
    "First Impression",
    "Focus Punch",
    "Solar Beam",
    "Hyper Beam",
    "Giga Impact",
    "Explosion",
}


def _staged(stat: float, stages: int) -> float:
    return stat * (2 + max(stages, 0)) / (2 - min(stages, 0))


class Outlook:
    def __init__(self, table: Table, chart: Chart) -> None:
        facts, limits = table.episode.facts, table.limits
        self.you, self.partner, self.foes = facts["you"], facts["partner"], facts["foes"]
        self.field, self.moves, self.chart = limits["field"], limits["moves"], chart
        self.active = {seat: side["active"] for seat, side in self.field["sides"].items() if side["active"]}
        self.teams = limits["teams"]
        self.mistaken: dict[tuple[str, str], float] = {}  # What it wrongly believes, by move type and seat.

    def times(self, attack: str, seat: str) -> float:
        return self.mistaken.get(
            (attack, seat), effectiveness(self.chart, attack, self.active[seat]["types"])
        )

    def attacks(self, seat: str, choices: list[Choice]) -> list[Choice]:
        """The choices worth weighing, each with the `damage` that it is expected to do."""
        user = next(pokemon for pokemon in self.teams[seat] if pokemon["active"])
        moves = [one for one in choices if "move" in one and "tera" not in one]
        moves = [one for one in moves if one.get("target", self.foes[0]) in self.foes] or moves
        return [choice | {"damage": self._damage(seat, user, choice)} for choice in moves]

    def _damage(self, seat: str, user: dict[str, Any], choice: Choice) -> dict[str, int]:
        move, friend = self.moves[choice["move"]], self.partner if seat == self.you else self.you
        if move["target"] in _SPREAD:
            hit = [*self.foes, *[friend] * _SPREAD[move["target"]]]
        else:
            hit = [choice.get("target") or next((foe for foe in self.foes if foe in self.active), "")]
        hit = [other for other in hit if other in self.active and choice["move"] not in _SHUNNED]
        share = 0.75 if len(hit) > 1 else 1
        hurts = {other: min(100, round(share * self._percent(seat, user, move, other))) for other in hit}
        return {other: percent for other, percent in hurts.items() if percent}

    def _percent(self, seat: str, user: dict[str, Any], move: Mapping[str, Any], other: str) -> float:
        target, physical = self.active[other], move["category"] == "Physical"
        attack, defence = ("atk", "def") if physical else ("spa", "spd")
        # Random battles give every stat 31 individual and 85 effort points.
        health, guard = ((2 * target["stats"][s] + 52) * target["level"] / 100 for s in ("hp", defence))
        boosts = self.active[seat]["boosts"] if user["active"] and seat in self.active else {}
        force = _staged(user["stats"][attack], boosts.get(attack, 0))
        force *= 0.5 if physical and user["status"] == "brn" else 1
        ratio = force / _staged(guard + 5, target["boosts"].get(defence, 0))
        points = (0.4 * user["level"] + 2) * move["power"] * move["hits"] * ratio / 50 * 0.925
        points *= (1.5 if move["type"] in user["types"] else 1) * self.times(move["type"], other)
        return float(points * move["accuracy"] / (health + target["level"] + 10))

    def worth(self, *choices: Choice, friends: bool = True) -> float:
        """Of these choices together. Damage past a knock-out is wasted, and with `friends`, theirs costs."""
        total = 0.0
        for seat, pokemon in self.active.items():
            dealt = sum(choice.get("damage", {}).get(seat, 0) for choice in choices)
            gain = min(dealt, pokemon["hp"]) + _KNOCK_OUT * (dealt >= pokemon["hp"])
            total += gain + dealt / 1000 if seat in self.foes else -gain * friends
        return total

    def best_switch(self, choices: list[Choice]) -> Choice:
        """The Pokémon that could hit a foe hardest."""

        def threat(choice: Choice) -> float:
            user = next(one for one in self.teams[self.you] if one["name"] == choice["switch"])
            foes = [foe for foe in self.foes if foe in self.active]
            hits = (
                self._percent(self.you, user, self.moves[name], foe) for name in user["moves"] for foe in foes
            )
            return max(hits, default=0)

        return max(choices, key=threat)
