"""The study behind `dealhall benchmark`: one agent among those of its game."""

import shlex
import shutil
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from dealhall.agents.loading import split_file
from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource
from dealhall.market.game import rules_half
from dealhall.protocol.registry import find_agent, short_name
from dealhall.study.authoring import Authoring, Tables
from dealhall.study.loading import LoadedStudy, resolve_study


def load_benchmark(
    authoring: Authoring,
    words: Sequence[str],
    name: str | None,
    roles: Sequence[str],
    grants: dict[str, Any],
    against: str | None = None,
    **overrides: Any,
) -> LoadedStudy:
    """The newcomer is the study's first agent. `words` is a `use`, or else a command.

    `against` is its earlier version, likewise but in one string. It takes the keywords of `resolve_study`.
    """
    tables = authoring.benchmark_study(roles)
    if against is not None:
        tables = _one_role_at_a_time(authoring, tables, roles)
    newcomer, label = _entry(authoring, words)
    taken = {agent["name"].casefold() for agent in tables["agents"]}
    label = name or (f"{label}-again" if label.casefold() in taken else label)
    shared = {"roles": list(roles), **grants}
    study = authoring.with_newcomer(deepcopy(tables), {"name": label, **newcomer, **shared}, roles)
    study["title"] = f"{label} against the reference field"
    if against is not None:
        earlier, other = _entry(authoring, _split(against))
        while other.casefold() in {*taken, label.casefold()}:
            other += "-old"
        _add_twins(study, authoring.with_newcomer(tables, {"name": other, **earlier, **shared}, roles))
    loaded = resolve_study(ArgumentSource(Path("benchmark"), study), Path.cwd(), **overrides)
    return replace(loaded, study=loaded.study.model_copy(update={"focus": label}))


def _one_role_at_a_time(authoring: Authoring, tables: Tables, roles: Sequence[str]) -> Tables:
    """Otherwise a change to one role changes the market that another meets, and is credited to that one.

    A round robin seats an agent once at a table, and a condition with its own `agents` is for one role.
    """
    is_apart = all(isinstance(one.get("agents"), dict) for one in tables["conditions"])
    if len(roles) == 1 or is_apart or rules_half(authoring.game).round_robin:
        return tables
    conditions = []
    for role in roles:
        for condition in authoring.benchmark_study([role])["conditions"]:
            agents = {
                one: [authoring.NEWCOMER] * (one == role)
                + [agent["name"] for agent in tables["agents"] if one in agent.get("roles", [one])]
                for one in authoring.public.roles
            }
            conditions.append({"agents": agents} | condition | {"name": f"{condition['name']}_as_{role}"})
    return tables | {"conditions": conditions}


def _entry(authoring: Authoring, words: Sequence[str]) -> tuple[dict[str, Any], str]:
    """How to start it, and the name that suggests itself."""
    if len(words) > 1 or (shutil.which(words[0]) and not find_agent(words[0])):
        files = [word for word in words[1:] if Path(word).is_file()]
        return {"command": list(words)}, Path((files or words)[0]).stem
    found = find_agent(words[0], authoring.game)
    return {"use": words[0]}, short_name(found or (split_file(words[0]) or words)[-1])


def _split(against: str) -> list[str]:
    if (parts := split_file(against)) and Path(parts[0]).is_file():  # Its path may have spaces.
        return [against]
    try:
        words = shlex.split(against)
    except ValueError as error:
        raise UserError(f"Cannot read --against: {error}.") from None
    if not words:
        raise UserError('--against needs a built-in agent, "file.py:Class", or a command in quotes.')
    return words


def _add_twins(study: Tables, twin: Tables) -> None:
    """Each condition is played again with the earlier version in the newcomer's place, so they never meet.

    They have one owner, so if the network would let one tell the other of a market, they get different ones.
    """
    new, old = study["agents"][0], twin["agents"][0]
    for one in (study, twin):
        for condition in one["conditions"]:
            condition.setdefault("agents", list(dict.fromkeys(agent["name"] for agent in one["agents"])))
    study["conditions"] += [one | {"name": f"{one['name']}_old"} for one in twin["conditions"]]
    study["agents"][:1] = [new | {"owner": new["name"]}, old | {"owner": new["name"]}]
    study["title"] = f"{new['name']} against {old['name']}, on the same markets"
