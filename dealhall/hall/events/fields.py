"""The words of an event's form, for each key of a study that it sets.

Types, bounds, choices and defaults are not here: they come from the study's own models.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel

from dealhall.journal.pay import Pay
from dealhall.journal.people import People
from dealhall.journal.settings import HubSettings
from dealhall.market.game import rules_half
from dealhall.study.file_format import ConditionTable, StudyTable

ABOUT, ROUNDS, CLOCKS, JOINING, PAY = "Title", "Rounds", "Pacing and clocks", "Joining", "Pay"
_LONG_TEXT = 10_000


class Field(NamedTuple):
    section: str
    table: str  # Dotted. Empty is the top of the file.
    name: str  # In the study, and in the form.
    label: str
    help: str = ""

    @property
    def path(self) -> tuple[str | int, ...]:
        parts = [int(part) if part.isdecimal() else part for part in self.table.split(".") if part]
        return *parts, self.name


class Control(NamedTuple):
    """A field, as its model has it."""

    field: Field
    kind: str  # text, prose, integer, number or choice.
    choices: dict[str, Any]  # By what the form sends.
    least: float | None
    most: float | None  # Of a text, its length.


_ONE = "conditions.0"
FIELDS = (
    Field(ABOUT, "", "title", "Title", "People see it on every page."),
    Field(ROUNDS, _ONE, "blocks", "Parts", "Each part starts afresh, with new aliases."),
    Field(ROUNDS, _ONE, "episodes", "Rounds in each part"),
    Field(ROUNDS, "people", "rotate", "People change roles between parts"),
    Field(CLOCKS, "rules", "pacing", "Pacing"),
    Field(CLOCKS, "rules", "turns", "Turns in a round", "On an open floor, they set the bots' pace."),
    Field(CLOCKS, "rules", "rounds", "Proposals in a meeting"),
    Field(CLOCKS, "rules", "exchanges", "Exchanges of talk before choosing"),
    Field(CLOCKS, "hub", "move_seconds", "Seconds for a move", "When people take turns."),
    Field(CLOCKS, "hub", "floor_seconds", "Seconds for an open floor"),
    Field(
        CLOCKS,
        "people",
        "reading_seconds",
        "Seconds to read the brief",
        "At most. With 0, play starts at once.",
    ),
    Field(CLOCKS, "hub", "break_seconds", "Seconds between rounds"),
    Field(CLOCKS, "people", "fallback", "When somebody has gone"),
    Field(JOINING, "people", "start", "A market starts"),
    Field(JOINING, "people", "alone", "A person may start alone"),
    Field(JOINING, "people", "practice", "People may practise first"),
    Field(JOINING, "people", "consent", "Consent text", "People must agree to it before they join."),
    Field(JOINING, "people", "instructions", "Instructions", "They are shown with the game's rules."),
    Field(PAY, "people.pay", "currency", "Currency"),
    Field(PAY, "people.pay", "show_up", "Fee for taking part"),
    Field(PAY, "people.pay", "rate", "Rate", "Money for each point of payoff, or each dollar of play money."),
    Field(PAY, "people.pay", "floor", "Least pay for results"),
    Field(PAY, "people.pay", "cap", "Most pay for results"),
    Field(PAY, "people.pay", "episodes", "Rounds that are paid"),
    Field(PAY, "people.pay", "waiting_per_minute", "Pay for a minute in the lobby"),
    Field(PAY, "people", "id_parameters", "Paid people are known by"),
    Field(PAY, "people", "completion_code", "Completion code", "If it is blank, each person gets their own."),
    Field(PAY, "people", "timeout_code", "Code for those who get no seat"),
)
CHOICE_WORDS = {
    "turns": "Taking turns",
    "open": "Open floor: move at any time",
    "stand_in": "A stand-in plays for them",
    "defaults": "Default moves are made for them",
    "wait": "Their market waits",
    "host": "When I press Start",
    "full": "As soon as it is full",
    "all": "All",
    "one": "One, drawn by lot",
    "yes": "Yes",
    "no": "No",
    "id": "An id in their link, as from Prolific",
    "name": "The name that they type",
    "": "No pay",
}


def name_of(field: Field) -> str:
    """In the form. Two tables have a key named `episodes`."""
    return f"pay_{field.name}" if field.table == "people.pay" else field.name


def controls(game: str) -> Iterator[Control]:
    """Those that the game has a use for."""
    rules = rules_half(game).rules_type
    models: dict[str, type[BaseModel]] = {"": StudyTable, _ONE: ConditionTable, "rules": rules}
    models |= {"hub": HubSettings, "people": People, "people.pay": Pay}
    for field in FIELDS:
        table, key = ("rules", "pacing") if field.name == "floor_seconds" else (field.table, field.name)
        if key in models[table].model_fields:
            yield _control(field, models[field.table])


def _control(field: Field, model: type[BaseModel]) -> Control:
    info = model.model_fields[field.name]
    if field.name == "id_parameters":
        return Control(field, "choice", {"id": info.default, "name": []}, None, None)
    schema = _schema(model)[field.name]
    schema = schema.get("anyOf", [schema])[0]
    if schema.get("type") == "boolean":
        return Control(field, "choice", {"yes": True, "no": False}, None, None)
    if "enum" in schema:
        blank = {"": None} if info.is_required() else {}
        return Control(
            field, "choice", blank | {word: word for word in get_args(info.annotation)}, None, None
        )
    if schema.get("type") == "string":
        most = schema.get("maxLength")
        return Control(field, "prose" if (most or 0) > _LONG_TEXT else "text", {}, None, most)
    least = schema.get("minimum", schema.get("exclusiveMinimum"))
    return Control(field, schema.get("type", "number"), {}, least, schema.get("maximum"))


@cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    properties: dict[str, Any] = model.model_json_schema(by_alias=False)["properties"]
    return properties
