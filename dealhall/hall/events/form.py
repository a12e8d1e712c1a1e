"""Turns an event's form into the tables of a study file, and a study's mistakes into the form's words.

It judges only what a study cannot: that a choice was on offer, and that one hall can bear the event.
"""

import copy
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath, Source
from dealhall.hall.events.fields import FIELDS, Control, controls, name_of
from dealhall.hall.events.outline import Outline, Side
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.study.authoring import Tables

Form = Mapping[str, Sequence[str]]  # A field that is left out keeps its value.

MOST_SEATS = 24  # In a market.
MOST_BOTS = 16  # Each is a process.
MOST_ROUNDS = 200
MOST_DEALS = 500_000  # They take a tenth of a second to rank, and every event waits.
TITLE_CHARS = 100
SEATING = "Who sits where"

_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)", re.ASCII)
_KEY_IN_A_SENTENCE = re.compile(r"\b(?:[a-z]+_[a-z_]+|cap|floor)\b")
_SENTENCES = {
    "It has no 'currency', which is required.": "Choose a currency.",
    " Add one, as in rate = 0.02.": "",
}


class FormSource(Source):
    def error(self, key_path: KeyPath, message: str) -> UserError:
        if key_path[:1] == ("people",):
            labels = {field.name: f"“{field.label}”" for field in FIELDS}
            message = _KEY_IN_A_SENTENCE.sub(lambda key: labels.get(key[0], key[0]), message)
        for theirs, ours in _SENTENCES.items():
            message = message.replace(theirs, ours)
        return super().error(key_path, message)

    def _place(self, key_path: KeyPath) -> str:
        places = {field.path: field.label for field in FIELDS}
        places |= {("rules", "scenarios"): "The case", ("rules",): "The rules", ("people", "pay"): "Pay"}
        places |= dict.fromkeys([("agents",), ("conditions", 0, "seats"), ("people", "stand_in")], SEATING)
        return next((places[key_path[:n]] for n in range(len(key_path), 0, -1) if key_path[:n] in places), "")


def with_form(tables: Tables, outline: Outline, form: Form) -> Tables:
    """Only what was changed is written, so the study stays as short as one from an editor."""
    tables, typed = copy.deepcopy(tables), outline.values | {k: _clean(v[-1]) for k, v in form.items() if v}
    for control in controls(tables["game"]):
        if (text := typed[name := name_of(control.field)]) != outline.values[name]:
            _put(tables, control.field.path, _value(control, text))
    if len(title := " ".join(tables.get("title", "").split())) > TITLE_CHARS or not title:
        raise UserError(f"Title: It must have 1 to {TITLE_CHARS} characters.")
    tables["title"] = title
    sides = [_side(index, side, typed, form) for index, side in enumerate(outline.sides)]
    if sides != outline.sides:
        seat(tables, sides)
    for side, before in zip(sides, outline.sides, strict=True):
        if side.stand_in != before.stand_in:
            _put(tables, ("people", "stand_in", side.role), side.stand_in)
    own = {side.name: typed[f"rate_{index}"] for index, side in enumerate(sides) if side.people}
    if typed["pay_currency"]:
        _check_rates_are_used(sides, typed, outline.values)
    if any(own.values()):
        rates = {name: _number(rate or typed["pay_rate"]) for name, rate in own.items()}
        _put(tables, ("people", "pay", "rate"), {name: rate for name, rate in rates.items() if rate != ""})
    elif outline.people.pay and isinstance(outline.people.pay.rate, dict):
        _put(tables, ("people", "pay", "rate"), _number(typed["pay_rate"]) or None)
    if outline.people.pay and not typed["pay_currency"]:
        _put(tables, ("people", "pay"), None)
    return tables


def seat(tables: Tables, sides: Sequence[Side]) -> None:
    """Bots' seats with no bot chosen go to the stand-in's kind."""
    if not any(side.people for side in sides):
        raise UserError(f"{SEATING}: At least one seat must be for people.")
    seats = {side.role: side.people + side.bot_seats for side in sides}
    roles: dict[tuple[str, int], list[str]] = {}
    people = next((one["name"] for one in tables["agents"] if one.get("human")), "people")
    for side in (side for side in sides if side.people):
        roles.setdefault((people, side.people), []).append(side.role)
    for side in (side for side in sides if side.bots or side.bot_seats):
        for bot in (bots := side.bots or [side.stand_in]):
            roles.setdefault((bot, max(1, math.ceil(side.bot_seats / len(bots)))), []).append(side.role)
    tables["agents"] = [
        {"name": name}
        | ({"human": True} if name == people else {})
        | ({"copies": copies} if copies > 1 else {})
        | ({"roles": played} if len(played) < len(sides) else {})
        for (name, copies), played in roles.items()
    ]
    if rules_half(tables["game"]).round_robin:  # Each case has one seat for each of its own sides.
        seats = {role: count for role, count in seats.items() if count != 1}
    if seats != tables.get("conditions", [{}])[0].get("seats"):  # A name such as "balanced" would now lie.
        _put(tables, ("conditions", 0, "name"), None)
    _put(tables, ("conditions", 0, "seats"), seats or None)


def check_size(seats: int, bots: int, rounds: int) -> None:
    if seats > MOST_SEATS:
        raise UserError(f"{SEATING}: A market here has at most {MOST_SEATS} seats, not {seats:,}.")
    if bots > MOST_BOTS:
        raise UserError(
            f"{SEATING}: An event here has at most {MOST_BOTS} bots in all its roles, not {bots}."
        )
    if rounds > MOST_ROUNDS:
        raise UserError(f"Rounds: An event here has at most {MOST_ROUNDS} in all its parts, not {rounds:,}.")


def check_deals(study: Study) -> None:
    game = rules_half(study.game)
    for one in study.conditions:
        if game.deals_ranked(game.rules_type.model_validate(one.rules), one.seats) > MOST_DEALS:
            raise UserError(
                f"The case: {one.name!r} is too large for people to play in a hall, whose limit is "
                f"{MOST_DEALS:,} deals. Where a side has several seats, they count once for each seat. "
                "Make it smaller, or play it with `dealhall serve`."
            )


def _check_rates_are_used(sides: Sequence[Side], typed: Mapping[str, str], before: Mapping[str, str]) -> None:
    """A study keeps a rate only for each side that has people, so any other would vanish without a word."""
    changed = {name for name, text in before.items() if typed[name] not in ("", text)}
    rates = {f"rate_{index}": side for index, side in enumerate(sides)}
    for side in (side for name, side in rates.items() if name in changed and not side.people):
        raise UserError(f"Rate for {side.name}: No seat of that side is for people. Leave it blank.")
    own = {name: _number(typed[name]) for name, side in rates.items() if side.people}
    as_before = {rate for name, rate in own.items() if name not in changed}
    if "pay_rate" in changed and "" not in as_before and as_before - {_number(typed["pay_rate"])}:
        raise UserError(
            "Rate: It would pay nobody, since each side has a rate of its own. Clear either it or those."
        )


def _side(index: int, side: Side, typed: Mapping[str, str], form: Form) -> Side:
    counts = {key: _number(typed[f"{key}_{index}"] or "0") for key in ("people", "bot_seats")}
    if not all(type(count) is int and 0 <= count <= MOST_SEATS for count in counts.values()):
        raise UserError(f"{SEATING}: The seats for {side.name} must be whole numbers from 0 to {MOST_SEATS}.")
    ticked, stand_in = set(form.get(f"bots_{index}", side.bots)) - {""}, typed[f"stand_in_{index}"]
    for bot in (ticked | {stand_in}) - {*side.able, side.stand_in}:
        raise UserError(f"{SEATING}: There is no house bot {bot!r:.40} for {side.name}.")
    bots = [bot for bot in dict.fromkeys([*side.bots, *side.able]) if bot in ticked]
    return side.model_copy(update=counts | {"bots": bots, "stand_in": stand_in})


def _value(control: Control, text: str) -> Any:
    """None leaves it to its default."""
    if control.kind == "choice" and text not in control.choices:
        raise UserError(f"{control.field.label}: {text!r:.40} is not one of the choices.")
    if control.kind == "choice":
        return control.choices[text]
    return None if not text else text if control.kind in ("text", "prose") else _number(text)


def _number(text: str) -> int | float | str:
    """What is none stays text, and the study's model says so."""
    if len(text) > 30 or not _NUMBER.fullmatch(text):
        return text
    return int(number) if (number := float(text)).is_integer() else number


def _clean(text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return "".join(c for c in lines if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs")).strip()


def _put(tables: Any, path: KeyPath, value: object) -> None:
    """None takes the key out, and any table that is then empty."""
    key, *rest = path
    if rest and isinstance(key, str):
        tables.setdefault(key, [{}] if rest[0] == 0 else {})
    if rest:
        _put(tables[key], tuple(rest), value)
    else:
        tables[key] = value
    if isinstance(key, str) and tables[key] in (None, {}, [{}]):
        del tables[key]
