"""What a study with factors keeps of them, and of the measures that it plans to test."""

import math
from collections.abc import Sequence
from typing import Any

from dealhall.analysis.experiments.names import MATCH_RATE, find, subjects
from dealhall.analysis.parts import part_of
from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath, Source
from dealhall.journal.study import Study
from dealhall.study.factors import Declared

_MEASURES = 'It must be a list of names, or a table of the effects worth finding: { "payoff" = 10 }.'


def with_experiment(source: Source, study: Study, factors: Sequence[Declared], measures: Any) -> Study:
    """A study with no factors is left as it is."""
    if not factors:
        if measures is not None:
            raise source.error(("measures",), "They are what [factors] are tested on, and there are none.")
        return study
    for factor in factors:
        _check_played(source, study, factor)
    stored = {"factors": [one.factor for one in factors], "measures": _measures(source, study, measures)}
    return study.model_copy(update=stored)


def _check_played(source: Source, study: Study, factor: Declared) -> None:
    """An option of an agent that has no seat would look like an option that does not matter."""
    if all(sets and all(one.key[0] == "options" for one in sets) for _, sets in factor.levels):
        options = {one.key[-1] for _, sets in factor.levels for one in sets}
        given = (own for one in study.conditions for agents in one.roster.values() for own in agents.values())
        if not any(options & own.keys() for own in given):
            raise source.error(factor.key_path, "It would change nothing, since its agent has no seat.")


def _measures(source: Source, study: Study, given: Any) -> dict[str, float | None]:
    here: KeyPath = ("measures",)
    if given is None:
        return {}
    if isinstance(given, list) and all(isinstance(name, str) for name in given):
        given = dict.fromkeys(given)
    if not (given and isinstance(given, dict)):
        raise source.error(here, _MEASURES)
    known, own, found = subjects(study), part_of(study.game, "measures"), {}
    for word, effect in _flat(given):
        try:
            name = find(word, known)
        except UserError as mistake:
            raise source.error(here, str(mistake)) from None
        if effect is not None and not (type(effect) in (int, float) and 0 < effect < math.inf):
            raise source.error(here, f"The effect on {name} must be a number above 0, not {effect!r:.80}.")
        if effect and effect > 1 and known[name][0].what in (MATCH_RATE, *(own.shares if own else ())):
            raise source.error(here, f"{name} is a share, so write 0.05 for five points, not {effect}.")
        found[name] = effect and float(effect)
    return found


def _flat(table: dict[str, Any]) -> list[tuple[str, Any]]:
    """TOML reads a name with dots, and without quotes, as tables within tables."""
    return [
        (f"{key}{'.' * bool(rest)}{rest}", effect)
        for key, value in table.items()
        for rest, effect in (_flat(value) if isinstance(value, dict) and value else [("", value)])
    ]
