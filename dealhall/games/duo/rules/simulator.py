"""What the simulator answers, and the choices that follow from a request of its."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Player = Literal["p1", "p2", "p3", "p4"]
PLAYERS: tuple[Player, ...] = ("p1", "p2", "p3", "p4")  # The first and third are one team.

_AIMED = {  # Whom a move of each kind may be aimed at. Other kinds take no target.
    "normal": ("foe", "partner"),
    "any": ("foe", "partner"),
    "adjacentFoe": ("foe",),
    "adjacentAlly": ("partner",),
    "adjacentAllyOrSelf": ("self", "partner"),
}


class _Answered(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Slot(_Answered):
    name: str
    target: str
    usable: bool


class ChoiceRequest(_Answered):
    moves: list[Slot]  # Empty where only a switch will do.
    switches: list[int]  # Places in the team, from 1.
    tera: bool


class Answer(_Answered):
    log: list[str]  # As a spectator sees it.
    requests: dict[Player, ChoiceRequest]
    teams: dict[Player, list[dict[str, Any]]]  # Those that have changed.
    species: dict[str, dict[str, Any]]  # Those that the log names.
    moves: dict[str, dict[str, Any]]  # Those that are new to the battle.
    refused: list[Player]
    winner: Literal[0, 1, "tie"] | None  # The team of p1, or of p2.
    chart: dict[str, dict[str, float | int]] | None = None  # These two come with the first answer.
    version: str | None = None


Option = tuple[dict[str, Any], list[int]]  # A choice, and the numbers that the simulator is sent for it.


def options(
    player: Player,
    request: ChoiceRequest,
    team: list[dict[str, Any]],
    seats: dict[Player, str],
    standing: set[Player],
) -> list[Option]:
    """The numbers are a move's slot, its target and its tera, or else 0 and a place to switch to."""
    own = PLAYERS.index(player)
    places = {
        other: (index // 2 + 1) * (-1 if (index - own) % 2 == 0 else 1) for index, other in enumerate(PLAYERS)
    }
    whom = {p: "self" if p == player else "foe" if place > 0 else "partner" for p, place in places.items()}
    found: list[Option] = []
    for slot, move in enumerate(request.moves, start=1):
        aims = [other for kind in _AIMED.get(move.target, ()) for other in PLAYERS if whom[other] == kind]
        targets = [({"target": seats[p]}, places[p]) for p in [p for p in aims if p in standing] or aims[:1]]
        for target, place in (targets or [({}, 0)]) if move.usable else ():
            found.append(({"move": move.name, **target}, [slot, place, 0]))
    found += [(choice | {"tera": True}, [*numbers[:2], 1]) for choice, numbers in found if request.tera]
    return found + [({"switch": team[place - 1]["name"]}, [0, place, 0]) for place in request.switches]
