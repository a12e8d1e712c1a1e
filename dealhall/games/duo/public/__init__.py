"""The public half of the duo battle, in which two partners plan each turn of a Pokémon Showdown battle."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NotRequired

from annotated_types import Interval, MaxLen
from typing_extensions import TypedDict

from dealhall.protocol.games import Facts, Public, form_of, listed
from dealhall.protocol.shapes import Event, Terms, strict

HOME, AWAY = "home", "away"
ANYTHING = "anything"

Name = Annotated[str, MaxLen(40)]
Chart = Mapping[str, Mapping[str, float]]  # By the move's type, then the target's. What is left out is 1.


@strict
class Choice(TypedDict):
    """A move, with any target, or a switch. In a plan, a partner's part may be a target alone."""

    move: NotRequired[Name]
    target: NotRequired[Name]
    tera: NotRequired[bool]
    switch: NotRequired[Name]
    damage: NotRequired[dict[Name, Annotated[int, Interval(ge=0, le=100)]]]  # Expected, in percent, by seat.


DuoTerms = dict[str, Choice]  # By seat.


def deed(choice: Mapping[str, Any]) -> dict[str, Any]:
    """What a choice does, without what is expected of it."""
    return {key: choice[key] for key in ("move", "target", "tera", "switch") if choice.get(key)}


def follows(choice: Mapping[str, Any], planned: Mapping[str, Any]) -> bool:
    """Whether a choice does all that was planned. A move that takes no target is aimed at no one foe."""
    return deed(planned).items() <= deed(choice).items()


def effectiveness(chart: Chart, attack: str, types: Iterable[str]) -> float:
    product = 1.0
    for kind in types:
        product *= chart.get(attack, {}).get(kind, 1)
    return product


def show_choice(choice: Mapping[str, Any]) -> str:
    if "switch" in choice:
        return f"switch to {choice['switch']}"
    aim = f" at {choice['target']}" if "target" in choice else ""
    what = choice.get("move", "any move" if aim else ANYTHING)
    return f"{what}{aim}{' with tera' * bool(choice.get('tera'))}"


def read_choice(words: str) -> dict[str, Any]:
    """The inverse of `show_choice`."""
    if (words := words.strip()).startswith("switch to "):
        return {"switch": words.removeprefix("switch to ")}
    found = re.fullmatch(r"(?s)(?P<move>.*?)(?: at (?P<target>\w+-\d))?(?P<tera> with tera)?", words)
    assert found
    move = None if found["move"] in ("any move", ANYTHING) else found["move"]
    return deed({"move": move, "target": found["target"], "tera": bool(found["tera"])})


def _own(pokemon: dict[str, Any], moves: dict[str, Any]) -> str:
    known = (
        f"{name} ({moves[name]['type']}, {moves[name]['power'] or 'no'} power)" for name in pokemon["moves"]
    )
    state = (
        f"{pokemon['hp']}/{pokemon['max_hp']} HP {pokemon['status']}".strip() if pokemon["hp"] else "fainted"
    )
    about = f"{'/'.join(pokemon['types'])}, {state}{', active' * pokemon['active']}"
    return f"{pokemon['name']} ({about}) with {', '.join(known)}"


def _seen(seat: str, side: dict[str, Any]) -> str:
    if not (one := side["active"]):
        return f"{seat} has nothing on the field, and {side['left']} left."
    boosts = [f"{stat} {stages:+}" for stat, stages in one["boosts"].items() if stages]
    about = ", ".join(filter(None, ["/".join(one["types"]), f"{one['hp']}% HP", one["status"], *boosts]))
    return f"{seat} has {one['name']} ({about}), and {side['left']} left in all."


class Duo(Public):
    name = "duo"
    roles = (HOME, AWAY)
    terms = DuoTerms
    referee = "showdown"
    say_spends_turn = True
    acceptance = "agrees"
    matched_word = "won"
    values_terms = False

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        return 0  # Only the battle's end pays.

    def show_terms(self, terms: Terms) -> str:
        return "; ".join(f"{seat}: {show_choice(choice)}" for seat, choice in sorted(terms.items()))

    def show_part(self, seat: str, part: Any) -> str:
        return show_choice(part)

    def show_facts(self, facts: Facts) -> str:
        return f"partner {facts['partner']}, against {listed(facts['foes'])}"

    def show_event(self, event: Event) -> str | None:
        match event["type"]:
            case "chart":
                return f"The simulator is Pokémon Showdown {event['version']}."
            case "field":
                return " ".join(event["lines"]) or "The field is unchanged."
            case "team":
                states = (f"{one['name']} {one['hp']}/{one['max_hp']}" for one in event["pokemon"])
                return f"The team of {event['owner']}: {', '.join(states)}."
            case "blocked":
                return f"The simulator would not let {event['owner']} {show_choice(event['choice'])}."
        return None

    def rules_in_words(self, brief: Event) -> str:
        rules = brief["rules"]
        ways = {
            "plans": "offer a typed plan, or accept or reject your partner's. No words can be sent",
            "text": "say something",
            "both": "say something, offer a typed plan, or accept or reject your partner's",
        }
        talk = (
            f"Before each battle turn, you and your partner take up to {rules['exchanges']} turns each to "
            f"{ways[rules['talk']]}. Leave, or accept, ends the talk. Nothing in it binds anybody."
            if rules["talk"] != "none"
            else "You cannot talk to your partner."
        )
        sight = "and your partner's" if rules["shared"] else "but not your partner's"
        return "\n".join(
            [
                "Two teams of two fight a Pokémon multi battle. Each player has three Pokémon, one on the "
                "field at a time. You and your partner each earn 1 point if your foes' six faint first.",
                f"You see the field and your own Pokémon, {sight}. {talk}",
                "Then each of you commits one choice of its own, unseen. Some moves hit your partner too.",
            ]
        )

    def brief_in_words(self, brief: Event, table_facts: Facts) -> str:
        facts = brief["facts"]
        return f"You are {facts['you']}, with {facts['partner']} against {listed(facts['foes'])}."

    def moment_in_words(self, brief: Event, turn: int) -> str:
        step, talk = (turn - 1) % stride(brief["rules"]), 2 * brief["rules"]["exchanges"]
        return f"talk {step} of {talk}" if 0 < step <= talk else "the choice"

    def limits_in_words(self, limits: dict[str, Any]) -> str:
        field, moves = limits["field"], limits["moves"]
        words = [f"It is battle turn {field['turn']}.", *(_seen(*side) for side in field["sides"].items())]
        words += [f"In effect: {listed(field['effects'])}."] if field["effects"] else []
        for seat, team in limits["teams"].items():
            words.append(f"The team of {seat}: {'; '.join(_own(one, moves) for one in team)}.")
        return "\n".join(["", *words, f"Your choices: {'; '.join(map(show_choice, limits['choices']))}.\n"])

    def hears_text(self, brief: Event) -> bool:
        return brief["rules"]["talk"] in ("text", "both")

    def form_now(self, brief: Event, move: str, limits: dict[str, Any]) -> dict[str, Any]:
        facts, parts = brief["facts"], {brief["seat"]: limits["choices"]}
        if move != "commit":
            parts[facts["partner"]] = [
                {},
                *({"target": foe} for foe in facts["foes"]),
                *limits["partner_choices"],
            ]
        return form_of(
            {s: {"type": "string", "enum": list(map(show_choice, part))} for s, part in parts.items()}
        )

    def read_form(self, filled: Terms) -> Terms:
        if not all(isinstance(words, str) for words in filled.values()):
            raise ValueError("Each seat's part must be one of the listed choices, as a string.")
        return {seat: choice for seat, words in filled.items() if (choice := read_choice(words))}

    def first_turn_in_view(self, brief: Event, turn: int) -> int:
        """The talk before the last choice, and all since."""
        return turn - (turn - 1) % stride(brief["rules"]) - stride(brief["rules"]) + 1


def stride(rules: Mapping[str, Any]) -> int:
    """The turns set aside for each choice: the referee's, the talk, and the commits.

    They are numbered alike however short the talk, so that neither team learns how long the other's was.
    """
    return 2 * int(rules["exchanges"]) + 2
