"""Finds in a study the conditions that differ only in which version of an agent plays."""

from typing import NamedTuple

from dealhall.analysis.diagnosis.contrast import Match
from dealhall.journal.study import Condition, Study


class Versions(NamedTuple):
    agent: str
    earlier: str
    matches: list[Match]


def _names(condition: Condition) -> set[str]:
    return {name for names in condition.roster.values() for name in names}


def _design(condition: Condition, agent: str) -> object:
    roster = {role: [name != agent and name for name in names] for role, names in condition.roster.items()}
    return roster, condition.model_dump(exclude={"name", "roster"})


def earlier_version(study: Study) -> Versions | None:
    """Of the study's focus: the agent that holds its places in a twin of each of its conditions."""
    if not (agent := study.focus):
        return None
    own = [one for one in study.conditions if agent in _names(one)]
    twins = [one for one in study.conditions if agent not in _names(one)]
    earlier, matches = set[str](), []
    for condition, twin in zip(own, twins, strict=False):
        earlier |= _names(twin) - _names(condition)
        if len(earlier) != 1 or _design(condition, agent) != _design(twin, *earlier):
            return None
        roles = [role for role, names in condition.roster.items() if agent in names and condition.seats[role]]
        matches += [Match(role, condition.name, twin.name) for role in roles]
    return Versions(agent, earlier.pop(), matches) if matches else None
