"""The study behind `dealhall benchmark`: one agent among those of its game."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dealhall.agents.loading import split_file
from dealhall.base.sources import ArgumentSource
from dealhall.protocol.registry import find_agent, short_name
from dealhall.study.authoring import Authoring
from dealhall.study.loading import LoadedStudy, resolve_study


def load_benchmark(
    authoring: Authoring,
    words: Sequence[str],
    name: str | None,
    roles: Sequence[str],
    grants: dict[str, Any],
    **overrides: Any,
) -> LoadedStudy:
    """The newcomer is the study's first agent. `words` is a `use`, or else a command.

    It takes the keywords of `resolve_study`.
    """
    tables = authoring.benchmark_study(roles)
    newcomer: dict[str, Any]
    if len(words) > 1 or (shutil.which(words[0]) and not find_agent(words[0])):
        files = [word for word in words[1:] if Path(word).is_file()]
        newcomer, label = {"command": list(words)}, Path((files or words)[0]).stem
    else:
        found = find_agent(words[0], authoring.game)
        newcomer, label = {"use": words[0]}, short_name(found or (split_file(words[0]) or words)[-1])
    taken = any(agent["name"].casefold() == label.casefold() for agent in tables["agents"])
    label = name or (f"{label}-again" if taken else label)
    study = authoring.with_newcomer(
        tables, {"name": label, "roles": list(roles), **newcomer, **grants}, roles
    )
    study["title"] = f"{label} against the reference field"
    loaded = resolve_study(ArgumentSource(Path("benchmark"), study), Path.cwd(), **overrides)
    return replace(loaded, study=loaded.study.model_copy(update={"focus": label}))
