"""Has built-in agents check their own options, and what they will need, before a run begins."""

from itertools import product
from pathlib import Path

from dealhall.agents.loading import load_agent
from dealhall.agents.preflight import Options, Prepared, Setting
from dealhall.base.errors import UserError
from dealhall.base.sources import Source
from dealhall.journal.study import Condition, Entrant, Study
from dealhall.protocol import REFEREE
from dealhall.protocol.registry import is_built_in, is_own


def prepared(use: str | None) -> type[Prepared] | None:
    """A user's own code never runs in the hub's process, so only built-in agents are asked."""
    kind = load_agent(use) if is_built_in(use) else None
    return kind if kind and issubclass(kind, Prepared) else None


def is_own_script(entrant: Entrant) -> bool:
    """It is one of dealhall's own agents, and calls no model."""
    return is_own(entrant.use) and (entrant.scripted or not prepared(entrant.use))


def prepare(
    source: Source, entrant: Entrant, game: str, conditions: dict[str, Condition], folder: Path
) -> Entrant:
    """Resolve the agent's options in each condition's roster, and return it with what follows from them."""
    if not (kind := prepared(entrant.use)):
        return entrant
    capacities, replicates = set(), [dict(replicate) for replicate in entrant.replicates]
    for condition in (condition for condition in conditions.values() if condition.has(entrant)):
        given = dict(options := condition.options_of(entrant))
        setting = Setting(game, folder, _earlier(entrant, condition, conditions))
        for replicate, kept in zip(entrant.replicates or [{}], replicates or [{}], strict=True):
            try:
                resolved = kind.resolve_options(given | replicate, setting)
            except UserError as mistake:
                where = f" in the condition {condition.name!r}" if len(conditions) > 1 else ""
                raise UserError(
                    f"{source.path}: the agent {entrant.name!r} cannot play{where}. {mistake}"
                ) from None
            kept |= {key: resolved[key] for key in replicate}
            options |= {key: value for key, value in resolved.items() if key not in replicate}
            capacities.add(kind.capacity_for(resolved))
    capacity = None if capacities == {kind.capacity} else min(capacities)
    return entrant.model_copy(
        update={"capacity": capacity, "replicates": replicates, "scripted": kind.scripted}
    )


def _earlier(entrant: Entrant, condition: Condition, conditions: dict[str, Condition]) -> Options | None:
    def design(one: Condition) -> object:
        return one.seed, one.episodes, one.seats, {role: list(names) for role, names in one.roster.items()}

    other = conditions.get(condition.after or "")
    return other.options_of(entrant) if other and design(other) == design(condition) else None


def preflight(study: Study) -> None:
    for stand_in in study.stand_ins:
        try:
            (prepared(stand_in.agent.use) or Prepared).preflight(stand_in.options)
        except UserError as mistake:
            raise UserError(f"The agent {stand_in.agent.name!r} cannot stand in. {mistake}") from None
    for entrant in study.agents:
        if not (kind := prepared(entrant.use)):
            continue
        if entrant.role == REFEREE:
            kind.preflight({})
        for condition, replicate in product(study.conditions, entrant.replicates or [{}]):
            try:
                if condition.has(entrant):
                    kind.preflight(condition.options_of(entrant) | replicate)
            except UserError as mistake:
                raise UserError(f"The agent {entrant.name!r} cannot play. {mistake}") from None
