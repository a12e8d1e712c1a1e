"""What a second reader is asked for each kind of terms, and how its answer is checked."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from dealhall.protocol.games import TALK, Public, form_of
from dealhall.protocol.quoting import as_json
from dealhall.protocol.shapes import Event, Terms

_LARGEST_NUMBER = 10**13
Label = dict[str, Any]  # `spoken`, and perhaps a `problem` with it.


class Dialogue(Protocol):
    @property
    def game(self) -> Public: ...

    @property
    def briefs(self) -> Mapping[str, Event]:
        """The model is shown only the seats, and the names of what is at stake."""

    @property
    def items(self) -> Mapping[str, int]: ...

    @property
    def issues(self) -> Mapping[str, Any]:
        """Each one's options, alone or under `options`, or else its range."""

    @property
    def talk(self) -> Sequence[tuple[str, str]]: ...


class Question(NamedTuple):
    form: dict[str, Any]
    read: Callable[[Terms], Label]  # From a filled form. It raises ValueError rather than guess.
    subject: str = ""  # It follows "Two people bargain".
    meaning: str = "the terms of"  # It comes before "the deal".


def question_for(dialogue: Dialogue) -> Question | None:
    game, brief = dialogue.game, next(iter(dialogue.briefs.values()))
    facts, seats = brief["facts"], list(dialogue.briefs)
    if items := dialogue.items:
        subject = f" over these items, with their counts: {json.dumps(items)}"
        return Question(
            _shares_form(seats, items), partial(_shares, seats, items), subject, "what each is to get by"
        )
    if game.name != TALK:
        return (
            Question(game.form(brief, "offer"), partial(_of_game, dialogue))
            if game.table_kind.deal_is_final
            else None
        )
    if held := facts.get("resources"):
        items = {
            item: sum(own.get(item, 0) for own in held.values()) for own in held.values() for item in own
        }
        subject = f" over a trade of these resources: {json.dumps(list(items))}"
        meaning = "what each is to get from the other by"
        return Question(_shares_form(seats, items), partial(_shares, seats, items), subject, meaning)
    if fields := {name: _field(issue) for name, issue in dialogue.issues.items()}:
        return Question(form_of(fields), partial(_options, fields), " over several issues")
    meaning = "the price, in whole units such as dollars, of"
    return Question(form_of({"price": {"type": "number"}}), _price, " over a price", meaning)


def _shares_form(seats: list[str], items: Mapping[str, int]) -> dict[str, Any]:
    return form_of(dict.fromkeys(seats, form_of({item: {"type": "integer"} for item in items})))


def _field(issue: Any) -> dict[str, Any]:
    if options := issue if isinstance(issue, list) else issue.get("options"):
        return {"type": "string", "enum": list(options)}
    return {"type": "number", "minimum": issue["min"], "maximum": issue["max"]}


def _is_number(value: Any, least: float, most: float) -> bool:
    return type(value) in (int, float) and bool(least <= value <= most)


def _price(filled: Terms) -> Label:
    if filled.keys() != {"price"} or not _is_number(filled["price"], 0, _LARGEST_NUMBER):
        raise ValueError("Its deal is not a price, as a plain number.")
    return {"spoken": {"price": round(100 * filled["price"])}}


def _options(fields: Mapping[str, dict[str, Any]], filled: Terms) -> Label:
    if filled.keys() != fields.keys():
        raise ValueError("Its deal does not name each of the case's issues.")
    for name, field in fields.items():
        value = filled[name]
        if not (
            value in field["enum"]
            if "enum" in field
            else _is_number(value, field["minimum"], field["maximum"])
        ):
            raise ValueError(f"Its deal gives {as_json(name)} a value that the case does not have.")
    return {"spoken": filled}


def _of_game(dialogue: Dialogue, filled: Terms) -> Label:
    terms = dialogue.game.read_terms(next(iter(dialogue.briefs.values())), filled, whole=True)
    return {"spoken": dict.fromkeys(dialogue.briefs, terms)}


def _shares(seats: list[str], items: Mapping[str, int], filled: Terms) -> Label:
    if not (
        filled.keys() == set(seats)
        and all(isinstance(share, dict) and share.keys() == items.keys() for share in filled.values())
        and all(type(n) is int and n >= 0 for share in filled.values() for n in share.values())
    ):
        raise ValueError("Its deal does not give each side a count of each item.")
    if any(sum(share[item] for share in filled.values()) > n for item, n in items.items()):
        return {"spoken": filled, "problem": "Its deal gives out more than there is."}
    return {"spoken": filled}
