"""Reads how a study pays people, and checks its rates against the sides that they play."""

from typing import Any

from dealhall.analysis.labels import Labels
from dealhall.analysis.parts import part_of
from dealhall.base.sources import Source
from dealhall.journal.pay import Pay
from dealhall.journal.study import Study
from dealhall.protocol.games import public_half

_RATE = ("people", "pay", "rate")


def read_pay(source: Source, given: Any) -> Pay:
    rate = given.get("rate", 0) if isinstance(given, dict) else 0
    for one in rate.values() if isinstance(rate, dict) else [rate]:
        if type(one) not in (int, float) or one < 0:
            raise source.error(_RATE, f"A rate is a number from 0 up, such as 0.02, not {one!r:.40}.")
    return source.validate(Pay, given, _RATE[:-1])


def labels_of(study: Study) -> Labels:
    return Labels(study, public_half(study.game), part_of(study.game, "scale"))


def with_rates_by_side(source: Source, study: Study) -> Study:
    """A table of rates must name just the sides that people play. It gets their own spelling."""
    if not (study.people and (pay := study.people.pay) and isinstance(pay.rate, dict)):
        return study
    labels, humans = labels_of(study), [entrant for entrant in study.agents if entrant.human]
    sides = dict.fromkeys(
        labels.side(one.name, human.role) for one in study.conditions for human in humans if one.has(human)
    )
    rates = {source.choose(_RATE, side, sides, "side for people"): rate for side, rate in pay.rate.items()}
    if len(rates) < len(pay.rate):
        raise source.error(_RATE, "It gives one side two rates.")
    for side in (side for side in sides if side not in rates):
        raise source.error(_RATE, f"It has no rate for {side!r}.")
    people = study.people.model_copy(update={"pay": pay.model_copy(update={"rate": rates})})
    return study.model_copy(update={"people": people})
