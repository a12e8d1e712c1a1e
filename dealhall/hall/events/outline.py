"""What an event's pages need of its study, so that showing one never reads a case."""

from typing import Any, Self

from pydantic import BaseModel

from dealhall.hall.events.fields import controls, name_of
from dealhall.hosted.markets import seats_for_people
from dealhall.hosted.pay import Payroll
from dealhall.hosted.pay_words import EPISODE, rule_in_words
from dealhall.hosted.progress import Progress
from dealhall.journal.pay import Pay, exact
from dealhall.journal.people import People
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import short_name
from dealhall.study.agents import own_agents
from dealhall.study.loading import LoadedStudy
from dealhall.study.pay import labels_of


class Side(BaseModel):
    """One role's seats in a market."""

    role: str
    name: str  # As rates of pay know it.
    people: int
    bot_seats: int
    bots: list[str]
    stand_in: str
    able: list[str]  # The house bots that can play it.


class Outline(BaseModel):
    values: dict[str, str]  # Of the form's fields, with every default filled in.
    sides: list[Side]
    cases: list[str]
    people: People
    pay_words: list[str]
    notes: list[str]

    @classmethod
    def of(cls, loaded: LoadedStudy, roles: list[str], agents: list[dict[str, Any]]) -> Self:
        """`agents` are the file's, which name a bot once however many copies it has."""
        study, first = loaded.study, loaded.study.conditions[0]
        assert study.people
        pay = study.people.pay or Pay.model_construct(currency="")
        tables = {"": {"title": loaded.title}, "conditions.0": vars(first), "rules": first.rules}
        tables |= {"hub": vars(study.hub), "people": vars(study.people), "people.pay": vars(pay)}
        values = {}
        for control in controls(study.game):
            value = tables[control.field.table][control.field.name]
            chosen = (word for word, meant in control.choices.items() if meant == value)
            values[name_of(control.field)] = next(chosen, _typed(value))
        sides = []
        for index, role in enumerate(roles):
            widest = max(study.conditions, key=lambda one: one.seats.get(role, 0))
            people = sum(theirs == role for _, theirs in seats_for_people(study, widest))
            bots = (one for one in agents if not one.get("human") and role in one.get("roles", roles))
            side = Side(
                role=role,
                name=role if study.conditions[1:] else labels_of(study).side(first.name, role),
                people=people,
                bot_seats=widest.seats.get(role, 0) - people,
                bots=[one["name"] for one in bots],
                stand_in=short_name(study.people.stand_in[role]),
                able=list(map(short_name, own_agents(public_half(study.game), role))),
            )
            sides.append(side)
            values |= {f"people_{index}": str(people), f"bot_seats_{index}": str(side.bot_seats)}
            values[f"stand_in_{index}"] = side.stand_in
            values[f"rate_{index}"] = _typed(pay.rate.get(side.name) if isinstance(pay.rate, dict) else None)
        words = rule_in_words(Payroll(study, Progress(study))) if study.people.pay else []
        return cls(
            values=values,
            sides=sides,
            cases=[one.name for one in study.conditions] if first.rules.get("scenarios") else [],
            people=study.people,
            pay_words=[line.replace(EPISODE, "round") for line in words],
            notes=list(loaded.notes),
        )


def _typed(value: object) -> str:
    """As a person would type it."""
    if isinstance(value, float):
        return f"{exact(value).normalize():f}"
    return str(value) if isinstance(value, str | int) else ""
