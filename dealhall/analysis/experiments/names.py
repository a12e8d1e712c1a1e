"""The measures that a study can name, and those that it is taken to mean if it names none."""

from typing import NamedTuple

from dealhall.analysis.parts import part_of
from dealhall.base.errors import UserError, suggest
from dealhall.journal.study import Study

PAYOFF, MATCH_RATE = "payoff", "match_rate"


class Subject(NamedTuple):
    """What is measured, and of whom. A game's own measure has no role."""

    what: str
    role: str = ""
    agent: str = ""  # Empty for the whole role.

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.agent, self.role, self.what)))


def subjects(study: Study) -> dict[str, list[Subject]]:
    """By every name that can be given. One that leaves the role out means each role by itself."""
    own = part_of(study.game, "measures")
    named: dict[str, list[Subject]] = {}
    seated = dict.fromkeys((role, a) for c in study.conditions for role in c.roster for a in c.roster[role])
    for what in (PAYOFF, MATCH_RATE):
        for role, agent in seated:
            named.setdefault(f"{agent}.{what}", []).append(one := Subject(what, role, agent))
            named[one.name] = [one]
        named[what] = [Subject(what, role) for role in study.roles]
        named |= {one.name: [one] for one in named[what]}
    return named | {name: [Subject(name)] for name in ((*own.shares, *own.means) if own else ())}


def find(name: str, known: dict[str, list[Subject]]) -> str:
    """As it is spelt in `known`."""
    spelt = {one.casefold(): one for one in known}
    if (found := name if name in known else spelt.get(name.strip().casefold())) is None:
        raise UserError(f"There is no measure {name!r}. {suggest(name, sorted(known, key=len))}")
    return found


def planned(study: Study) -> dict[Subject, float | None]:
    """Each with the effect that the study says is worth finding."""
    own, known = part_of(study.game, "measures"), subjects(study)
    usual = [*(own.headline or (*own.shares, *own.means))][:1] if own and own.of_teams else []
    names = study.measures or dict.fromkeys(usual or (PAYOFF, MATCH_RATE))
    return {one: effect for name, effect in names.items() for one in known.get(name, ())}
